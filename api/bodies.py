"""Read request bodies.

Routes do this themselves, because FastAPI would hold a whole upload in memory, parse it on the event loop, accept
NaN, and refuse JSON that came without its Content-Type.
"""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any, TypeVar

import xxhash
from fastapi import Depends, Header, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.types import Message

from entropick.api.context import Running
from entropick.services.errors import InvalidError, describe_faults
from entropick.services.limits import Limits
from entropick.services.settings import Settings
from entropick.services.store.idempotency import Attempt
from entropick.services.tables.decoding import decoded, inflated
from entropick.services.tables.json_items import held_whole
from entropick.services.tables.json_text import parse_json
from entropick.services.tables.reader import TABLE_TYPES, Upload

Shape = TypeVar("Shape", bound=BaseModel)

IN_MEMORY_BYTES = 2**20


@dataclass(frozen=True)
class Body:
    upload: Upload
    form: dict[str, Any]  # a multipart body's other fields
    settings: Settings
    target: str
    idempotency_key: str | None

    def json(self) -> dict[str, Any]:
        if self.upload.says((*TABLE_TYPES, ".xlsx", ".parquet")):
            raise InvalidError("invalid_request", "This route takes JSON, as /docs shows. Tables go to POST /v1/pools.")
        with inflated(self.upload.file, self.settings) as file, decoded(file, "utf-8", []) as text:
            document = parse_json(held_whole(text.read(self.settings.max_json_bytes + 1), self.settings) or "{}")
        if not isinstance(document, dict):
            raise InvalidError("invalid_request", "The body must be a JSON object.")
        return document

    def parsed(self, shape: type[Shape]) -> Shape:
        return validate(shape, self.json())

    def attempt(self) -> Attempt | None:
        """Call this before reading the upload."""
        if self.idempotency_key is None:
            return None
        digest = xxhash.xxh3_128(repr((self.target, self.form)).encode())
        while block := self.upload.file.read(IN_MEMORY_BYTES):
            digest.update(block)
        self.upload.file.seek(0)
        return Attempt(self.idempotency_key, digest.hexdigest())


def validate(shape: type[Shape], fields: dict[str, Any]) -> Shape:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise InvalidError("invalid_request", f"{describe_faults(error.errors())}.") from None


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
    idempotency_key: Annotated[
        str | None, Header(max_length=200, description="Makes a repeat of a POST return the first answer.")
    ] = None,
) -> AsyncIterator[Body]:
    settings = service.store.settings
    request = _size_limited(request, settings)
    target = f"{request.url.path}?{request.url.remove_query_params('wait').query}"
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "multipart/form-data":
        async with request.form(max_files=1) as form:
            part = form.get("file")
            if not isinstance(part, UploadFile):
                raise InvalidError("no_file", "Send the table as a file in the multipart field named 'file'.")
            lists = ("classes", "text_column")
            fields = {name: form.getlist(name) if name in lists else form[name] for name in form if name != "file"}
            upload = Upload(part.file, part.filename or "", part.content_type or "")
            yield Body(upload, fields, settings, target, idempotency_key)
        return
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
        async for chunk in request.stream():
            file.write(chunk)
        file.seek(0)
        yield Body(Upload(file, media_type=media_type), {}, settings, target, idempotency_key)


Received = Annotated[Body, Depends(_receive)]
