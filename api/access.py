"""Who may call."""

import secrets
from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from entropick.api.context import Running
from entropick.services.errors import UnauthorizedError

_bearer = HTTPBearer(auto_error=False, description="One of ENTROPICK_API_KEYS, if the operator set any.")


async def require_key(
    service: Running, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> None:
    keys = service.store.settings.keys
    given = (bearer.credentials if bearer else "").encode()
    if keys and not sum(secrets.compare_digest(given, key.encode()) for key in keys):
        raise UnauthorizedError("unauthorized", "The API key is missing or wrong. Send Authorization: Bearer KEY.")
