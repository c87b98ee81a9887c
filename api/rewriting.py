"""Rewrite a request before it is routed: HEAD becomes GET, and a proxy's path prefix comes off."""

import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..services.settings import PATH_PREFIX

ORIGIN = re.compile(r"https?://[A-Za-z0-9_.:\[\]-]+")


class _HeadersSentError(Exception):
    """This ends a download or an event stream that nobody will read."""


class HeadAsGet:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "HEAD":
            await self._app(scope, receive, send)
            return

        async def send_without_body(message: Message) -> None:
            if message["type"] == "http.response.start":
                await send(message)
                await send({"type": "http.response.body"})
            elif message.get("more_body"):
                raise _HeadersSentError

        try:
            await self._app({**scope, "method": "GET"}, receive, send_without_body)
        except* _HeadersSentError:
            pass


class PathPrefix:
    """The pages' own links are relative, and so are redirects. Only `Location` and invitations need the prefix."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app, self._prefix = app, prefix.rstrip("/")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        forwarded = Headers(scope=scope).get("x-forwarded-prefix", "")
        prefix = self._prefix or (forwarded.rstrip("/") if re.fullmatch(PATH_PREFIX, forwarded) else "")
        if prefix and scope["path"] == prefix:
            await RedirectResponse(f"{prefix}/")(scope, receive, send)
            return
        if prefix and scope["path"].startswith(f"{prefix}/"):  # The proxy has left it on.
            scope = {**scope, "path": scope["path"].removeprefix(prefix)}
        scope["public_prefix"] = prefix

        async def send_with_prefix(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if location := headers.get("location"):
                    is_path = location.startswith("/")
                    headers["location"] = prefix + location if is_path else _relative(location, scope["path"])
            await send(message)

        await self._app(scope, receive, send_with_prefix)


def public_url(request: Request) -> str:
    """Return the service's address as this caller knows it. It rests on their own headers, so it is only for them."""
    headers = request.headers
    scheme = headers.get("x-forwarded-proto", request.url.scheme).partition(",")[0].strip()
    host = headers.get("x-forwarded-host", request.url.netloc).partition(",")[0].strip()
    # A browser names the page's origin, which is right even behind a proxy that says nothing.
    origins = (headers.get("origin", ""), f"{scheme}://{host}")
    origin = next(filter(ORIGIN.fullmatch, origins), f"{request.url.scheme}://{request.url.netloc}")
    return origin + request.scope["public_prefix"]


def _relative(url: str, from_path: str) -> str:
    """A redirect names the scheme and the host as we see them, which may not be the client's."""
    target = urlsplit(url)
    to_root = "../" * (from_path.count("/") - 1) or "./"
    return to_root + target.path.lstrip("/") + (f"?{target.query}" if target.query else "")
