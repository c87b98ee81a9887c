"""Answer HEAD wherever there is GET, and say which methods a path has."""

from fastapi import Request
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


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


def allowed_methods(request: Request) -> str:
    """The router names only the methods of the first route that has the path."""
    routes = request.app.router.routes
    scope = {name: request.scope[name] for name in ("type", "path", "root_path", "headers")}
    methods = [
        name for name in METHODS if any(route.matches(scope | {"method": name})[0] == Match.FULL for route in routes)
    ]
    return ", ".join([*methods, "HEAD"] if "GET" in methods else methods)
