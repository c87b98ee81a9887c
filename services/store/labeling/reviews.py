"""The items that a second person has looked at, and what they made of the first label."""

from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from ...labels.records import Action, LabelRecord
from ..contents.pools import PoolRecord
from ..schema import label_records as table
from .label_records import stored_record


class Review(NamedTuple):
    first: LabelRecord
    last: LabelRecord


def reviews_of(connection: Connection, pool: PoolRecord) -> dict[int, Review]:
    """A review is final, or by another annotator. A nameless one does not count: it leaves no record if it agrees."""
    answers = (table.c.pool_key == pool.key) & (table.c.version <= pool.version)
    answers &= (table.c.action == Action.LABEL.value) & (table.c.source == "human")
    answered_again = select(table.c.position).where(answers).group_by(table.c.position).having(func.count() > 1)
    query = (
        select(table).where(answers, table.c.position.in_(answered_again)).order_by(table.c.position, table.c.number)
    )
    reviews = {}
    for position, rows in groupby(connection.execute(query), lambda row: row.position):
        first, *_, last = (stored_record(row).record for row in rows)
        if last.final or last.annotator not in (None, first.annotator):
            reviews[position] = Review(first, last)
    return reviews
