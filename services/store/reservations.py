"""Picks that are held for an annotator. A hold ends when its time runs out, or if its job did not succeed."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, delete, select

from .database import insert_rows
from .schema import jobs, reservations


def held_by_others(connection: Connection, pool_key: int, job_key: int) -> Sequence[int]:
    """Give the positions of the items that other jobs hold."""
    query = (
        select(reservations.c.position)
        .join(jobs)
        .where(
            jobs.c.pool_key == pool_key,
            jobs.c.key != job_key,
            jobs.c.status.not_in(("failed", "cancelled")),
            reservations.c.until > time.time(),
        )
    )
    return connection.execute(query).scalars().all()


def hold(connection: Connection, job_key: int, positions: Sequence[int], seconds: float) -> float:
    """Replace a job's holds, and return when they end."""
    until = time.time() + seconds
    connection.execute(delete(reservations).where(reservations.c.job_key == job_key))
    insert_rows(connection, reservations, [(job_key, position, until) for position in positions])
    return until


def forget_old(connection: Connection) -> None:
    connection.execute(delete(reservations).where(reservations.c.until < time.time()))
