"""Read a server's reply, which may have any shape."""

import json
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any

from .budget import Tokens
from .failures import Cause, Failure, cause_of

COMPLAINT_CHARACTERS = 4000
# A gateway gives these when the model behind it may have done the work.
MAY_BE_BILLED = frozenset(range(500, 600)) - {501, 503, 529} | {408}


@dataclass(frozen=True)
class Reply:
    content: str = field(default="", repr=False)
    reached_cap: bool = False
    usage: Tokens | None = None
    failure: Failure | None = None


def read_reply(status: int, headers: Mapping[str, str], body: bytes, text: str) -> Reply:
    """`text` is what was asked about. A server may quote it, and its words must not pass for the server's."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        document = None
    usage = _usage_of(document)
    if 200 <= status < 300:
        if isinstance(message := _at(document, "choices", 0, "message"), dict):
            return _completion(message, _at(document, "choices", 0, "finish_reason"), usage)
        code = _at(document, "error", "code")  # Some gateways put the real status here.
        if not isinstance(code, int) or code < 400:
            is_a_page = headers.get("content-type", "").startswith("text/html")
            cause = Cause.server_error if _at(document, "error") else Cause.no_completion
            cause = Cause.wrong_address if is_a_page else cause
            return Reply(usage=usage, failure=Failure(cause, status, may_be_billed=not is_a_page))
        status = code
    complaint = _complaint_of(body, text)
    cause = cause_of(status, complaint, text)
    failure = Failure(cause, status, status in MAY_BE_BILLED, _retry_after(headers), complaint)
    return Reply(usage=usage, failure=failure)


def _completion(message: dict[str, Any], finish_reason: Any, usage: Tokens | None) -> Reply:
    if finish_reason == "content_filter" or message.get("refusal"):
        return Reply(usage=usage, failure=Failure(Cause.filtered, may_be_billed=True))
    content = message.get("content")
    parts = [_at(part, "text") for part in content] if isinstance(content, list) else [content]
    return Reply("".join(part for part in parts if isinstance(part, str)), finish_reason == "length", usage)


def _at(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _usage_of(document: Any) -> Tokens | None:
    read, written, total = (_at(document, "usage", f"{name}_tokens") for name in ("prompt", "completion", "total"))
    if not isinstance(read, int) or not isinstance(written, int) or read <= 0 or written < 0:
        return None
    # Gemini bills its thinking, and counts it only in the total.
    return Tokens(read, max(written, total - read) if isinstance(total, int) else written)


def _complaint_of(body: bytes, text: str) -> str:
    complaint = body.decode(errors="replace")
    if len(text.split()) > 1:  # Taking out a single word could take out the server's own.
        for quoted in (json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1], text):
            complaint = complaint.replace(quoted, " ")
    return complaint[:COMPLAINT_CHARACTERS].lower()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds_per_unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(units := float(headers.get(name, ""))):
                return max(units * seconds_per_unit, 0)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    return None
