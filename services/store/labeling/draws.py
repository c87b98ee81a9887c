"""Draws: the rows that a selection took, with what it could have taken. Guarantees and recalls rest on both.

A draw whose job failed or was cancelled never happened, unless it is a loop's, which other selections go on with.
"""

import zlib
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, Select, delete, insert, select, update

from ..contents.pools import PoolRecord
from ..schema import draws, jobs
from ..work.jobs import JobRecord

CHECK, FINISH = "check", "finish"  # the purposes whose draws are `validation` once they are answered
FIND = "find"
POSITIONS = "<i4"


@dataclass(frozen=True)
class StoredDraw:
    job_key: int
    job_id: str
    has_succeeded: bool  # Otherwise its job is still running.
    pool_version: int
    annotator: str | None
    rows: np.ndarray  # in rank order
    packed_eligible: bytes

    def eligible(self, item_count: int) -> np.ndarray:
        """Tell for each item whether it could have been taken."""
        return np.unpackbits(np.frombuffer(zlib.decompress(self.packed_eligible), np.uint8), count=item_count) > 0


def save(
    connection: Connection, job: JobRecord, purpose: str, rows: np.ndarray, eligible: np.ndarray, **details: object
) -> None:
    """`eligible` is (items,) bool. `details` may hold a `target`, an `annotator` and a later `pool_version`."""
    remove(connection, job.key)  # The job may have run before.
    of_job = {"job_key": job.key, "pool_key": job.pool_key, "pool_version": job.pool_version}
    arrays = {"positions": rows.astype(POSITIONS).tobytes(), "eligible": zlib.compress(np.packbits(eligible).data)}
    connection.execute(insert(draws).values(of_job | arrays | details | {"purpose": purpose}))


def remove(connection: Connection, job_key: int) -> None:
    connection.execute(delete(draws).filter_by(job_key=job_key))


def shorten(connection: Connection, job_key: int, size: int) -> None:
    """A uniform draw is in random order, so its first items are a uniform sample too."""
    positions = rows_of_job(connection, job_key)[:size].astype(POSITIONS).tobytes()
    connection.execute(update(draws).filter_by(job_key=job_key).values(positions=positions))


def _standing(query: Select, pool_key: int, *purposes: str) -> Select:
    query = query.join_from(draws, jobs).where(draws.c.pool_key == pool_key, draws.c.purpose.in_(purposes))
    stands = jobs.c.status.not_in(("failed", "cancelled")) | (draws.c.purpose == FINISH)
    return query.where(stands).order_by(draws.c.key)


def _rows(positions: bytes) -> np.ndarray:
    return np.frombuffer(positions, POSITIONS).astype(int)


def of_pool(connection: Connection, pool: PoolRecord, purpose: str, target: int | None = None) -> list[StoredDraw]:
    """Return the draws up to the version that `pool` has, the oldest first."""
    wanted = select(jobs.c.status, jobs.c.id, *draws.c["job_key", "pool_version", "annotator", "positions", "eligible"])
    query = _standing(wanted, pool.key, purpose)
    query = query.where(draws.c.pool_version <= pool.version, draws.c.target == target)
    return [
        StoredDraw(job_key, job_id, status == "succeeded", version, annotator, _rows(positions), eligible)
        for status, job_id, job_key, version, annotator, positions, eligible in connection.execute(query)
    ]


def rows_of_job(connection: Connection, job_key: int) -> np.ndarray:
    return _rows(connection.execute(select(draws.c.positions).filter_by(job_key=job_key)).scalar() or b"")


def check_rows(connection: Connection, pool_key: int, annotator: str | None = None) -> np.ndarray:
    """Return the checks in the order in which they were drawn: all, or those for one annotator."""
    query = _standing(select(draws.c.positions), pool_key, CHECK, FINISH)
    if annotator:
        query = query.where(draws.c.annotator == annotator)
    return _rows(b"".join(connection.execute(query).scalars()))
