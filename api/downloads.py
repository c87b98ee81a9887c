"""Answer with a file, as a stream."""

from collections.abc import AsyncIterator, Iterator
from typing import Any
from urllib.parse import quote

from fastapi.responses import StreamingResponse

from ..services.tables.writing import Download
from . import lanes

MEDIA_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}
BLOCK_BYTES = 2**18


def downloads(*suffixes: str) -> dict[str, Any]:
    """Return the arguments of a route's decorator that describe these kinds of file."""
    content: dict[str, Any] = {MEDIA_TYPES[suffix]: {} for suffix in suffixes}
    return {"response_class": StreamingResponse, "responses": {200: {"content": content}}}


def stream(file: Download) -> StreamingResponse:
    async def blocks() -> AsyncIterator[bytes]:
        while block := await lanes.DOWNLOADS.run(lambda: _next_block(file.chunks)):
            yield block

    headers = {"Content-Disposition": _saved_as(file)}
    return StreamingResponse(blocks(), media_type=MEDIA_TYPES.get(file.suffix, "text/plain"), headers=headers)


def _next_block(chunks: Iterator[bytes]) -> bytes:
    block = bytearray()
    for chunk in chunks:
        block += chunk
        if len(block) >= BLOCK_BYTES:
            break
    return bytes(block)


def _saved_as(file: Download) -> str:
    """RFC 6266 has the two forms. `Download.named` has left only harmless characters in the name."""
    name = f"{file.stem}.{file.suffix}"
    in_ascii = f'attachment; filename="{name.encode("ascii", "replace").decode().replace("?", "_")}"'
    return in_ascii if name.isascii() else f"{in_ascii}; filename*=UTF-8''{quote(name)}"
