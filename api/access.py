"""Who is calling, and whether they may. This is settled once for each request, before its route runs."""

import base64
import hashlib
import inspect
import ipaddress
import secrets
import socket
from collections.abc import Callable
from typing import Annotated, TypeVar
from urllib.parse import urlsplit

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ..services.errors import ForbiddenError, UnauthorizedError, quoted
from ..services.members import own_jobs, rights, team
from ..services.settings import Settings
from ..services.store.contents.members import MemberRecord, Role
from ..services.store.engine.database import Store
from .context import Running, searchable

Route = TypeVar("Route", bound=Callable)

_bearer = HTTPBearer(
    auto_error=False, description="One of ENTROPICK_API_KEYS, if the operator set any, or a member's key."
)


def open_to(*roles: Role) -> Callable[[Route], Route]:
    """Let members with these roles call a route, in their own pool. Without this, it is the operator's alone."""

    def opened(route: Route) -> Route:
        vars(route)["roles"] = roles
        if roles:
            route.__doc__ = f"{inspect.getdoc(route) or ''}\n\nOpen to members: {', '.join(roles)}.".strip()
        return route

    return opened


open_to_members = open_to("annotator", "reviewer")


async def admit(
    request: Request, service: Running, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> MemberRecord | None:
    """Return the member who is calling, or None for the operator."""
    settings = service.store.settings
    key = bearer.credentials.encode("latin-1") if bearer else _basic_password(request)
    member = None
    if not settings.keys:
        _require_own_host(request, settings)
    if not _is_an_operators_key(key, settings):
        if team.is_a_members_key(key):
            member = await run_in_threadpool(team.member_with_key, service.store, key)
        elif settings.keys:
            raise UnauthorizedError("unauthorized", "The API key is missing or wrong. Send Authorization: Bearer KEY.")
    # A browser repeats a Basic password by itself, for any page. It never does that with a bearer key.
    if not (settings.keys and bearer):
        _require_own_page(request, settings)
    if member:
        await _require_open_route(request, service.store, member)
    return member


# FastAPI calls a dependency once for each request, so this is what the door found.
Caller = Annotated[MemberRecord | None, Depends(admit)]


async def _require_open_route(request: Request, store: Store, member: MemberRecord) -> None:
    """The route must be open to their role, and the pool or the job in its path must be their own."""
    rights.require_own_pool(member, request.path_params.get("pool_id"))
    rights.require_role(member, getattr(request.scope["route"].endpoint, "roles", ()))
    if job_id := request.path_params.get("job_id"):
        await run_in_threadpool(own_jobs.require_own_job, store, member, searchable(job_id))


def _is_an_operators_key(given: bytes, settings: Settings) -> bool:
    """Digests are compared, all of them, so the time shows neither a key's letters nor its length."""
    digest = hashlib.sha256(given).digest()
    return sum(secrets.compare_digest(digest, hashlib.sha256(key.encode()).digest()) for key in settings.keys) > 0


def _basic_password(request: Request) -> bytes:
    """Label Studio can call a backend with Basic authentication only. The user name is ignored."""
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    try:
        return base64.b64decode(encoded).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _host_name(address: str) -> str:
    try:
        return urlsplit(f"//{address}").hostname or ""
    except ValueError:
        return ""


def _require_own_host(request: Request, settings: Settings) -> None:
    """Guard against DNS rebinding, in which another site points its own name at this machine. An IP address is safe."""
    name = _host_name(request.headers.get("host", "localhost"))
    if name in ("localhost", socket.gethostname().lower(), *map(_host_name, settings.host_names)):
        return
    try:
        ipaddress.ip_address(name)
    except ValueError:
        detail = f"With no API key, this service does not answer to the host name {quoted(name)}."
        remedy = "Add it to ENTROPICK_ALLOWED_HOSTS, or set keys."
        raise ForbiddenError("host_not_allowed", f"{detail} {remedy}", host=name) from None


def _require_own_page(request: Request, settings: Settings) -> None:
    """Browsers say which site a request is from. A link that the user follows shows its answer only to the user."""
    headers = request.headers
    # Under our referrer policy, some browsers give even our own page's origin as null.
    if headers.get("sec-fetch-site") == "same-origin" and headers.get("origin") == "null":
        return
    if "origin" in headers:
        foreign = headers["origin"].partition("://")[2].lower() not in (
            headers.get("host", "?").lower(),
            *settings.host_names,
        )
    else:
        foreign = "site" in headers.get("sec-fetch-site", "") and headers.get("sec-fetch-dest") != "document"
    if foreign:
        detail = "Another site's page may not call this service without a bearer key."
        raise ForbiddenError("origin_not_allowed", f"{detail} Behind a proxy, add its name to ENTROPICK_ALLOWED_HOSTS.")
