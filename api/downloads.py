"""Answer with a file, as a stream."""

import json
import weakref
from collections.abc import AsyncIterator, Iterator
from dataclasses import asdict
from tempfile import SpooledTemporaryFile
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
    "ris": "application/x-research-info-systems",
    "zip": "application/zip",
}
BLOCK_BYTES = 2**18
AHEAD_BYTES = 2**22  # Writing this much takes well under a second.
WARNINGS_HEADER = "Entropick-Warnings"


def downloads(*suffixes: str) -> dict[str, Any]:
    """Return the arguments of a route's decorator that describe these kinds of file."""
    content: dict[str, Any] = {MEDIA_TYPES[suffix]: {} for suffix in suffixes}
    return {"response_class": StreamingResponse, "responses": {200: {"content": content}}}


def stream(file: Download, *, count_escapes: bool = False) -> StreamingResponse:
    """Headers go first, so what they say of a file's cells must be read ahead."""
    chunks, warnings = file.chunks, []
    if file.guard:
        chunks, is_complete = _read_ahead(chunks, whole=count_escapes)
        warnings = file.guard.warnings(is_complete=is_complete)

    async def blocks() -> AsyncIterator[bytes]:
        while block := await lanes.DOWNLOADS.run(lambda: _next_block(chunks)):
            yield block

    headers = {"Content-Disposition": _saved_as(file)}
    if warnings:
        headers[WARNINGS_HEADER] = json.dumps([asdict(warning) for warning in warnings])
    return StreamingResponse(blocks(), media_type=MEDIA_TYPES.get(file.suffix, "text/plain"), headers=headers)


def _read_ahead(chunks: Iterator[bytes], *, whole: bool) -> tuple[Iterator[bytes], bool]:
    """Return the same bytes, and whether all of them have been made by now."""
    kept = SpooledTemporaryFile(2 * AHEAD_BYTES)  # noqa: SIM115

    def again() -> Iterator[bytes]:
        kept.seek(0)
        yield from iter(lambda: kept.read(BLOCK_BYTES), b"")
        yield from chunks

    same_bytes = again()
    weakref.finalize(same_bytes, kept.close)  # A client may hang up before the first block.
    while whole or kept.tell() < AHEAD_BYTES:
        if not kept.write(_next_block(chunks)):
            return same_bytes, True
    return same_bytes, False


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
