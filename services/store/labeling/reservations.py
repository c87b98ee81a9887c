"""Picks that are held for someone. A hold ends when its time runs out, or if its job did not succeed."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from ..contents import pools
from ..engine.statements import in_batches, insert_rows
from ..schema import jobs, reservations

# A hold that has ended still tells a queued selection that someone may have been labeling the item.
REMEMBERED_SECONDS = 24 * 3600


class Hold(NamedTuple):
    job_key: int
    position: int
    until: float
    annotator: str | None
    purpose: str | None
    is_overlap: bool
    rank: int
    desk: str | None

    @property
    def holder(self) -> tuple[str | None, str | None]:
        return self.annotator, self.desk


def in_force(connection: Connection, pool_key: int) -> list[Hold]:
    """Return the pool's holds in the order in which their items were offered."""
    query = select(reservations).join(jobs).where(jobs.c.pool_key == pool_key, reservations.c.until > time.time())
    query = query.where(jobs.c.status.not_in(("failed", "cancelled"))).order_by(jobs.c.key, reservations.c.rank)
    return [Hold(*row) for row in connection.execute(query)]


def ever_held(connection: Connection, pool_key: int, positions: Sequence[int]) -> list[int]:
    query = select(reservations.c.position).join(jobs).where(jobs.c.pool_key == pool_key)
    batches = (query.where(reservations.c.position.in_(batch)) for batch in in_batches(positions))
    return [position for batch in batches for position in connection.execute(batch).scalars()]


def hold(connection: Connection, job_key: int, holds: Sequence[Hold]) -> None:
    """Replace a job's holds."""
    connection.execute(delete(reservations).where(reservations.c.job_key == job_key))
    insert_rows(connection, reservations, holds)


def release(connection: Connection, pool_key: int, job_key: int) -> None:
    """End a job's holds, and those on the same items by the same holder, who may have asked for the batch twice."""
    own = [Hold(*row) for row in connection.execute(select(reservations).filter_by(job_key=job_key))]
    named = {(hold.holder, hold.position) for hold in own if hold.holder != (None, None)}
    twins = [hold for hold in in_force(connection, pool_key) if (hold.holder, hold.position) in named]
    ending = update(reservations).where(reservations.c.until > time.time()).values(until=time.time())
    if connection.execute(ending.filter_by(job_key=job_key)).rowcount:
        pools.note_progress(connection, pool_key)  # A colleague may be waiting for these texts.
    for hold in twins:
        connection.execute(ending.filter_by(job_key=hold.job_key, position=hold.position))


def release_holder(connection: Connection, pool_key: int, annotator: str | None, desk: str | None) -> None:
    """None stands for any annotator, or any desk."""
    holds = in_force(connection, pool_key)
    job_keys = {hold.job_key for hold in holds if annotator in (None, hold.annotator) and desk in (None, hold.desk)}
    connection.execute(update(reservations).where(reservations.c.job_key.in_(job_keys)).values(until=time.time()))
    if job_keys:
        pools.note_progress(connection, pool_key)


def forget_old(connection: Connection) -> None:
    connection.execute(delete(reservations).where(reservations.c.until < time.time() - REMEMBERED_SECONDS))
