"""The batches that purpose find has handed out. Only the answers to these say how much of a class is still missing."""

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select

from ..finding.reading import OfferedBatch
from . import reservations
from .pools import PoolRecord
from .schema import find_batches, jobs, segments, text_edits

POSITIONS = "<i4"


def add(connection: Connection, job_key: int, target: int, batch: OfferedBatch) -> None:
    connection.execute(delete(find_batches).filter_by(job_key=job_key))  # The job may have run before.
    values = {"target": target, "population": batch.population, "is_fair": batch.is_fair}
    positions = batch.rows.astype(POSITIONS).tobytes()
    connection.execute(insert(find_batches).values(job_key=job_key, positions=positions, **values))


def before(
    connection: Connection, pool: PoolRecord, job_key: int, target: int, unread_rows: np.ndarray
) -> list[OfferedBatch]:
    """Give the batches of the pool's earlier jobs for one class, the oldest first."""
    query = select(find_batches, jobs.c.pool_version).join(jobs)
    query = query.where(jobs.c.pool_key == pool.key, jobs.c.status == "succeeded", find_batches.c.target == target)
    query = query.where(jobs.c.key < job_key, jobs.c.pool_version <= pool.version)
    holding_jobs = {hold.job_key for hold in reservations.in_force(connection, pool.key)}
    complete_since = _last_arrival(connection, pool, unread_rows)
    return [
        OfferedBatch(
            rows=np.frombuffer(row.positions, POSITIONS),
            population=row.population,
            is_fair=row.is_fair and row.pool_version >= complete_since,
            is_held=row.job_key in holding_jobs,
        )
        for row in connection.execute(query.order_by(jobs.c.key))
    ]


def _last_arrival(connection: Connection, pool: PoolRecord, rows: np.ndarray) -> int:
    """Give the version since which all these rows have had the texts that they have now."""
    holds_a_row = (segments.c.pool_key == pool.key) & (segments.c.start <= int(rows.max(initial=0)))
    added_in = connection.execute(select(func.max(segments.c.version)).where(holds_a_row)).scalar() or 0
    edits = connection.execute(select(*text_edits.c["position", "version"]).filter_by(pool_key=pool.key)).all()
    positions, versions = np.array(edits, int).reshape(-1, 2).T
    return int(versions[np.isin(positions, rows)].max(initial=added_in))
