"""Answer with a file, as a stream."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from fastapi.responses import StreamingResponse

MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson", "json": "application/json"}
BLOCK_LINES = 200


def downloads(*suffixes: str) -> dict[str, Any]:
    """For a route's decorator."""
    content: dict[str, Any] = {MEDIA_TYPES[suffix]: {} for suffix in suffixes}
    return {"response_class": StreamingResponse, "responses": {200: {"content": content}}}


def download(our_id: str, suffix: str, lines: Iterator[str]) -> StreamingResponse:
    """The file is named by an id of ours, so no user's text gets into a header."""
    headers = {"Content-Disposition": f'attachment; filename="{our_id}.{suffix}"'}
    blocks = iter(lambda: "".join(islice(lines, BLOCK_LINES)), "")
    return StreamingResponse(blocks, media_type=MEDIA_TYPES[suffix], headers=headers)
