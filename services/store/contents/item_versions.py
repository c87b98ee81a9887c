"""The pool versions in which items last changed. They tell whether someone has seen an item as it is now."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, func, select

from ..engine.statements import in_batches, is_among
from ..schema import label_records, segments, text_edits


class ItemVersions(NamedTuple):
    text: int  # when it arrived, or was last edited
    answers: int  # when a person last answered it, skipped it or took that back, or 0

    @property
    def latest(self) -> int:
        return max(self)


def of_items(connection: Connection, pool_key: int, positions: Sequence[int]) -> dict[int, ItemVersions]:
    """A model's suggestion is no change, or an LLM at work would make every reviewer's view stale."""
    of_pool = select(segments.c.start, segments.c.version).filter_by(pool_key=pool_key)
    arrivals = connection.execute(of_pool.order_by(segments.c.start)).all()
    edited_in = _latest(connection, text_edits, pool_key, positions)
    answered_in = _latest(connection, label_records, pool_key, positions, label_records.c.source == "human")

    def arrived_in(position: int) -> int:
        return arrivals[bisect_right(arrivals, position, key=lambda segment: segment.start) - 1].version

    return {
        position: ItemVersions(edited_in.get(position) or arrived_in(position), answered_in.get(position, 0))
        for position in positions
    }


def _latest(
    connection: Connection, table: Table, pool_key: int, positions: Sequence[int], *conditions: ColumnElement[bool]
) -> dict[int, int]:
    query = select(table.c.position, func.max(table.c.version)).where(table.c.pool_key == pool_key, *conditions)
    batches = (query.where(is_among(table.c.position, batch)) for batch in in_batches(positions))
    rows = (row for batch in batches for row in connection.execute(batch.group_by(table.c.position)).tuples())
    return dict(rows)
