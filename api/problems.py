"""Every error leaves as an RFC 9457 problem."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from entropick.api.schemas.answers import Problem
from entropick.services.errors import EntropickError, describe_faults, quoted

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def answer_errors_as_problems(app: FastAPI) -> None:
    @app.exception_handler(EntropickError)
    async def ours(_request: Request, error: EntropickError) -> Response:
        headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
        return problem(error.status, error.code, error.detail, headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> Response:
        return problem(422, "invalid_request", f"{describe_faults(error.errors())}.")

    @app.exception_handler(HTTPException)
    async def routing(request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        detail = f"{request.method} {quoted(request.url.path)}: {error.detail}. /docs lists the routes."
        return problem(error.status_code, code, detail, error.headers)

    @app.exception_handler(OperationalError)
    async def database_away(_request: Request, error: OperationalError) -> Response:
        log.error("The database failed: %s", error.orig)
        return problem(503, "database_unavailable", "The database does not answer. Try again.", {"Retry-After": "2"})

    @app.exception_handler(Exception)
    async def unforeseen(_request: Request, error: Exception) -> Response:
        return problem(500, "internal_error", f"The service hit a {type(error).__name__}. Its log has the details.")
