"""Who edited or deleted texts, and when. Neither the old wording nor a deleted item's id is kept."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, select

from ..engine.statements import insert_rows
from ..schema import text_changes as table
from .history_pages import HistoryPage
from .pools import PoolEdit


class TextChange(NamedTuple):
    number: int  # its place in the pool's history, among the label records
    position: int | None  # None for a deletion
    item_count: int
    annotator: str | None
    version: int
    at: float


def note_edits(edit: PoolEdit, positions: Sequence[int], annotator: str | None) -> None:
    _note(edit, positions, 1, annotator)


def note_deletion(edit: PoolEdit, item_count: int, annotator: str | None) -> None:
    _note(edit, [None], item_count, annotator)


def _note(edit: PoolEdit, positions: Sequence[int | None], item_count: int, annotator: str | None) -> None:
    """The caller then saves the pool's next version."""
    pool, now = edit.pool, time.time()
    rows = [
        (pool.key, *TextChange(number, position, item_count, annotator, pool.version + 1, now))
        for number, position in enumerate(positions, pool.record_count)
    ]
    insert_rows(edit.connection, table, rows)
    edit.pool = replace(pool, record_count=pool.record_count + len(rows))


def history(connection: Connection, pool_key: int, page: HistoryPage) -> list[TextChange]:
    """List the changes, the newest first."""
    query = select(*table.c[TextChange._fields]).filter_by(pool_key=pool_key)
    return [TextChange(*row) for row in connection.execute(page.narrow(query, table))]
