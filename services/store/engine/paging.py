"""Pages of a list, with a cursor to the next."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Entry = TypeVar("Entry")


def split_page(
    entries: Sequence[Entry], limit: int, cursor_after: Callable[[Entry], int]
) -> tuple[Sequence[Entry], str | None]:
    """Return one page and its `next_cursor`. Read one entry more than `limit`, to see whether a page follows."""
    next_cursor = str(cursor_after(entries[limit - 1])) if len(entries) > limit else None
    return entries[:limit], next_cursor
