"""Answer with a file, as a stream."""

from itertools import islice
from typing import Any

from fastapi.responses import StreamingResponse

from ..services.tables.writing import Download

MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson", "json": "application/json"}
BLOCK_LINES = 200


def downloads(*suffixes: str) -> dict[str, Any]:
    """Give the arguments of a route's decorator that describe these kinds of file."""
    content: dict[str, Any] = {MEDIA_TYPES[suffix]: {} for suffix in suffixes}
    return {"response_class": StreamingResponse, "responses": {200: {"content": content}}}


def stream(file: Download) -> StreamingResponse:
    """A file's stem is an id of ours, so no user's text gets into the header."""
    headers = {"Content-Disposition": f'attachment; filename="{file.stem}.{file.suffix}"'}
    blocks = iter(lambda: "".join(islice(file.lines, BLOCK_LINES)), "")
    return StreamingResponse(blocks, media_type=MEDIA_TYPES[file.suffix], headers=headers)
