"""Who may call."""

import base64
import hashlib
import ipaddress
import secrets
import socket
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ..services.errors import ForbiddenError, UnauthorizedError, quoted
from ..services.settings import Settings
from .context import Running

_bearer = HTTPBearer(auto_error=False, description="One of ENTROPICK_API_KEYS, if the operator set any.")


async def require_access(
    request: Request, service: Running, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> None:
    settings = service.store.settings
    if not settings.keys:
        _require_own_host(request, settings)
    elif not _is_a_key(bearer.credentials.encode("latin-1") if bearer else _basic_password(request), settings):
        raise UnauthorizedError("unauthorized", "The API key is missing or wrong. Send Authorization: Bearer KEY.")
    # A browser repeats a Basic password by itself, for any page. It never does that with a bearer key.
    if not (settings.keys and bearer):
        _require_own_page(request, settings)


def _is_a_key(given: bytes, settings: Settings) -> bool:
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
