"""Who may call."""

import base64
import secrets
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from entropick.api.context import Running
from entropick.services.errors import UnauthorizedError

_bearer = HTTPBearer(auto_error=False, description="One of ENTROPICK_API_KEYS, if the operator set any.")


async def require_key(
    request: Request, service: Running, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> None:
    keys = service.store.settings.keys
    given = bearer.credentials.encode() if bearer else _basic_password(request.headers.get("authorization", ""))
    if keys and not sum(secrets.compare_digest(given, key.encode()) for key in keys):
        raise UnauthorizedError("unauthorized", "The API key is missing or wrong. Send Authorization: Bearer KEY.")


def _basic_password(header: str) -> bytes:
    """Label Studio can call a backend with Basic authentication only. The user name is ignored."""
    scheme, _, encoded = header.partition(" ")
    try:
        return base64.b64decode(encoded).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
