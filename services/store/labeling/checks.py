"""A pool's check draws: what each could have taken, and what it took. One whose job did not succeed never happened."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, Select, delete, func, insert, select

from ...finishing.sample import Draw
from ..contents import segments, text_edits
from ..contents.pools import PoolRecord
from ..engine.database import in_batches, insert_rows
from ..schema import check_draws, check_items, jobs, label_records

_STANDS = jobs.c.status.not_in(("failed", "cancelled"))


def add(
    connection: Connection, job_key: int, version: int, eligible: np.ndarray, rows: np.ndarray, annotator: str | None
) -> None:
    mask = np.packbits(eligible).tobytes()
    connection.execute(
        insert(check_draws).values(job_key=job_key, pool_version=version, eligible=mask, annotator=annotator)
    )
    insert_rows(connection, check_items, [(job_key, row, rank) for rank, row in enumerate(rows.tolist())])


def remove(connection: Connection, job_key: int) -> None:
    connection.execute(delete(check_draws).filter_by(job_key=job_key))


def _positions(pool_key: int) -> Select:
    query = select(check_items.c.position).join_from(check_items, check_draws).join(jobs)
    return query.where(jobs.c.pool_key == pool_key, _STANDS).order_by(check_draws.c.key, check_items.c.rank)


def drawn(connection: Connection, pool_key: int, annotator: str | None = None) -> np.ndarray:
    """Return the positions in the order in which they were drawn: all, or those for one annotator."""
    query = _positions(pool_key).where(check_draws.c.annotator == annotator) if annotator else _positions(pool_key)
    return np.array(connection.execute(query).scalars().all(), int)


def drawn_among(connection: Connection, pool_key: int, positions: Sequence[int]) -> set[int]:
    queries = (_positions(pool_key).where(check_items.c.position.in_(batch)) for batch in in_batches(positions))
    return {position for query in queries for position in connection.execute(query).scalars()}


def of_job(connection: Connection, job_key: int) -> Sequence[int]:
    query = select(check_items.c.position).filter_by(job_key=job_key).order_by(check_items.c.rank)
    return connection.execute(query).scalars().all()


def shorten(connection: Connection, job_key: int, size: int) -> None:
    """A draw is in random order, so its first items are a uniform sample too."""
    connection.execute(delete(check_items).where(check_items.c.job_key == job_key, check_items.c.rank >= size))


def draws_of(connection: Connection, pool: PoolRecord, item_count: int) -> list[Draw]:
    """Return the draws up to the version that `pool` has, which had `item_count` items, the oldest first."""
    of_models = (label_records.c.pool_key == pool.key) & (label_records.c.source == "model")
    latest_suggestion = select(func.max(label_records.c.version)).where(
        of_models, label_records.c.version <= pool.version
    )
    query = select(check_draws, jobs.c.id).join(jobs).where(jobs.c.pool_key == pool.key, _STANDS)
    stored = connection.execute(
        query.where(check_draws.c.pool_version <= pool.version).order_by(check_draws.c.key)
    ).all()
    suggested_in = (stored and connection.execute(latest_suggestion).scalar()) or 0

    draws = []
    for row in stored:
        eligible = np.unpackbits(np.frombuffer(row.eligible, np.uint8), count=item_count).astype(bool)
        edited = text_edits.since(connection, pool.key, row.pool_version)
        draws.append(
            Draw(
                job_id=row.id,
                version=row.pool_version,
                item_count=segments.first_position_after(connection, pool.key, row.pool_version) or item_count,
                population=int(eligible.sum()),
                eligible=eligible,
                rows=np.array(of_job(connection, row.job_key), int),
                edited_rows=edited[edited < item_count],
                predates_suggestions=row.pool_version < suggested_in,
                annotator=row.annotator,
            )
        )
    return [draw for draw in draws if len(draw.rows)]
