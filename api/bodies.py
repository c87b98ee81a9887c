"""Read request bodies.

Routes do this themselves, because FastAPI would hold an entire upload in memory, parse it on the event loop, accept
NaN, and refuse JSON that came without its Content-Type.
"""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any

import xxhash
from fastapi import Depends, Header, Request
from starlette.datastructures import UploadFile
from starlette.types import Message

from ..services.errors import InvalidError, Shape, validate_request
from ..services.limits import Limits
from ..services.pools.uploads import NewPoolOptions
from ..services.settings import Settings
from ..services.store.engine.idempotency import Attempt
from ..services.tables.decoding import decoded, inflated
from ..services.tables.json_items import require_fits_in_memory
from ..services.tables.json_text import parse_json
from ..services.tables.reader import TABLE_TYPES, Upload
from .access import Caller
from .context import Running
from .repeats import form_options

IN_MEMORY_BYTES = 2**20
FORM_OPTIONS = NewPoolOptions.model_json_schema()["properties"]


@dataclass(frozen=True)
class Body:
    upload: Upload
    form: dict[str, Any]  # a multipart body's other fields
    settings: Settings
    target: str
    idempotency_key: str | None

    def json(self) -> dict[str, Any]:
        if self.upload.has_type((*TABLE_TYPES, ".xlsx", ".parquet")):
            raise InvalidError("invalid_request", "This route takes JSON, as /docs shows. Tables go to POST /v1/pools.")
        self.upload.file.seek(0)
        with inflated(self.upload.file, self.settings) as file, decoded(file, "utf-8", []) as text:
            content = require_fits_in_memory(text.read(self.settings.max_json_bytes + 1), self.settings)
        document = parse_json(content or "{}")
        if not isinstance(document, dict):
            raise InvalidError("invalid_request", "The body must be a JSON object.")
        return document

    def parsed(self, shape: type[Shape]) -> Shape:
        return validate_request(shape, self.json())

    def with_form_fields(self, query: Shape) -> Shape:
        """A multipart body may hold the same options as the query."""
        return validate_request(type(query), query.model_dump() | self.form)

    def attempt(self) -> Attempt | None:
        """Identify this request, if it has an Idempotency-Key."""
        if self.idempotency_key is None:
            return None
        digest = xxhash.xxh3_128(repr((self.target, self.form)).encode())
        self.upload.file.seek(0)
        while block := self.upload.file.read(IN_MEMORY_BYTES):
            digest.update(block)
        self.upload.file.seek(0)
        return Attempt(self.idempotency_key, digest.hexdigest())


def _size_limited(request: Request, limits: Limits) -> Request:
    received = 0

    def check(size: int) -> None:
        if size > limits.max_body_bytes:
            raise limits.refusal("max_body_bytes", "The body is too large", "Send the items in parts.")

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return Request(request.scope, receive)


async def _receive(
    request: Request,
    service: Running,
    member: Caller,
    idempotency_key: Annotated[
        str | None, Header(max_length=200, description="Makes a repeat of this request return the first answer.")
    ] = None,
) -> AsyncIterator[Body]:
    settings = service.store.settings
    request = _size_limited(request, settings)
    if member and idempotency_key is not None:  # Nobody may get the answer to someone else's request.
        idempotency_key = f"{member.id} {idempotency_key}"
    target = f"{request.url.path}?{request.url.remove_query_params('wait').query}"
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "multipart/form-data":
        async with request.form(max_files=1) as form:
            part = form.get("file")
            if not isinstance(part, UploadFile):
                raise InvalidError("no_file", "Send the table as a file in the multipart field named 'file'.")
            fields = form_options(request, form, FORM_OPTIONS)
            upload = Upload(part.file, part.filename or "", part.content_type or "")
            yield Body(upload, fields, settings, target, idempotency_key)
        return
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
        async for chunk in request.stream():
            file.write(chunk)
        file.seek(0)
        yield Body(Upload(file, media_type=media_type), {}, settings, target, idempotency_key)


Received = Annotated[Body, Depends(_receive)]
