"""The batches that purpose find has handed out. Only the answers to these say how much of a class is still missing."""

import zlib

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from ...finding.evidence import OfferedBatch
from ..contents.pools import PoolRecord
from ..schema import find_batches, jobs, text_edits

POSITIONS = "<i4"


def add(connection: Connection, job_key: int, target: int, rows: np.ndarray, eligible: np.ndarray) -> None:
    """`eligible` is (items,) bool: what the batch could have held."""
    connection.execute(delete(find_batches).filter_by(job_key=job_key))  # The job may have run before.
    arrays = {"positions": rows.astype(POSITIONS).tobytes(), "eligible": zlib.compress(np.packbits(eligible).data)}
    connection.execute(insert(find_batches).values(job_key=job_key, target=target, **arrays))


def before(
    connection: Connection, pool: PoolRecord, job_key: int, target: int, is_unread: np.ndarray
) -> list[OfferedBatch]:
    """Return the batches of the pool's earlier jobs for one class, the oldest first. `is_unread` is (items,)."""
    edits = connection.execute(select(*text_edits.c["position", "version"]).filter_by(pool_key=pool.key))
    edited_in = max((version for at, version in edits if at < len(is_unread) and is_unread[at]), default=0)

    query = select(find_batches, jobs.c.pool_version).join(jobs)
    query = query.where(jobs.c.pool_key == pool.key, jobs.c.status == "succeeded", find_batches.c.target == target)
    query = query.where(jobs.c.key < job_key, jobs.c.pool_version <= pool.version)
    batches = []
    for row in connection.execute(query.order_by(jobs.c.key)):
        eligible = np.unpackbits(np.frombuffer(zlib.decompress(row.eligible), np.uint8), count=len(is_unread)) > 0
        is_fair = row.pool_version >= edited_in and not (is_unread & ~eligible).any()
        batches.append(OfferedBatch(np.frombuffer(row.positions, POSITIONS), int(eligible.sum()), is_fair))
    return batches
