"""Every error leaves as an RFC 9457 problem."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from ..services.errors import DiskFullError, EntropickError, Notice, UnavailableError, invalid_request, quoted
from ..services.runtime.logs import subject
from ..services.store.engine.database import WriteRefusedError
from ..services.store.engine.outages import DATABASE_ERRORS, cause_of, is_disk_full

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "2"}, 503: {"Retry-After": "2"}}


class Problem(BaseModel):
    """RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="The cause and the remedy.")
    params: dict[str, Any] = Field(
        default_factory=dict,
        description="The values that the detail is made of, unquoted. A list is cut after 100 entries, and a text "
        "after 1,000 characters. A request that passes one of the operator's limits has `setting` and `limit`. "
        "An `invalid_request` about fields has `faults`: up to five of `{field, type, message}`.",
    )


def problem(status: int, notice: Notice, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, **vars(notice))
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def _problem_of(error: EntropickError) -> Response:
    return problem(error.status, error.as_notice(), HEADERS.get(error.status))


def unexpected_problem(error: Exception) -> Response:
    """Answer an error that no route raised on purpose."""
    if isinstance(error, ClientDisconnect):
        return problem(400, Notice("body_cut_short", "The connection closed before the body had come."))
    if is_disk_full(error):
        log.error("The disk is full: %s", cause_of(error))
        return _problem_of(DiskFullError())
    if isinstance(error, WriteRefusedError):
        log.warning("The write was refused: %s", error.answer.code)
        return _problem_of(error.answer)
    if isinstance(error, DATABASE_ERRORS):
        log.error("The database failed: %s", cause_of(error))
        return _problem_of(UnavailableError("database_unavailable", "The database does not answer. Try again."))
    log.error("The request failed", exc_info=error)
    detail = f"The service hit a {type(error).__name__}. Its log tells more, under {subject.get()}."
    return problem(500, Notice("internal_error", detail, error=type(error).__name__, request=subject.get()))


def answer_errors_as_problems(app: FastAPI) -> None:
    @app.exception_handler(EntropickError)
    async def ours(_request: Request, error: EntropickError) -> Response:
        return _problem_of(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> Response:
        return _problem_of(invalid_request(error.errors()))

    @app.exception_handler(HTTPException)
    async def routing(request: Request, error: HTTPException) -> Response:
        if error.status_code == HTTPStatus.NO_CONTENT:
            return Response(status_code=error.status_code)
        headers = {"Allow": _allowed_methods(request)} if "Allow" in (error.headers or {}) else error.headers
        code = HTTPStatus(error.status_code).name.lower()
        detail = f"{request.method} {quoted(request.url.path)}: {error.detail}. /docs lists the routes."
        notice = Notice(code, detail, method=request.method, path=request.url.path, cause=error.detail)
        return problem(error.status_code, notice, headers)


def _allowed_methods(request: Request) -> str:
    """The router names only the methods of the first route that has the path."""
    routes = request.app.router.routes
    scope = {name: request.scope[name] for name in ("type", "path", "root_path", "headers")}
    methods = [
        name for name in METHODS if any(route.matches(scope | {"method": name})[0] == Match.FULL for route in routes)
    ]
    return ", ".join([*methods, "HEAD"] if "GET" in methods else methods)
