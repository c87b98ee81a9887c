"""A pool's check draws, with what has happened to the pool since each."""

import numpy as np
from sqlalchemy import Connection

from ...errors import Notice
from ...finishing.sample import Draw, is_waiting
from ...store.contents import items, segments
from ...store.contents.pools import PoolRecord
from ...store.labeling import draws, label_records
from ..context import JobContext


def load_draws(connection: Connection, pool: PoolRecord, item_count: int) -> list[Draw]:
    """Return the draws up to the version that `pool` has, which had `item_count` items, the oldest first."""
    stored = [draw for draw in draws.of_pool(connection, pool, draws.CHECK) if len(draw.rows)]
    if not stored:
        return []
    suggested_in = label_records.latest_suggestion_version(connection, pool)
    edited_in = items.text_versions(connection, pool.key, item_count)
    return [
        Draw(
            job_id=draw.job_id,
            version=draw.pool_version,
            item_count=segments.first_position_after(connection, pool.key, draw.pool_version) or item_count,
            eligible=draw.eligible(item_count),
            rows=draw.rows,
            edited_rows=np.flatnonzero(edited_in > draw.pool_version),
            predates_suggestions=draw.pool_version < suggested_in,
            annotator=draw.annotator,
        )
        for draw in stored
    ]


def draws_of_job(context: JobContext) -> list[Draw]:
    with context.store.read_consistently() as connection:
        return load_draws(connection, context.pool, len(context.snapshot.labels))


def waiting_checks(context: JobContext) -> list[Notice]:
    """Tell of the other selections' checks that have no answer yet."""
    warnings = []
    for draw in draws_of_job(context):
        count = int(is_waiting(context.snapshot, draw.rows).sum())
        if count and draw.job_id != context.job.id:
            detail = (
                f"{count} earlier checks of {draw.job_id} still need an answer. "
                f"GET /v1/pools/{context.pool.id}/checks lists them."
            )
            warnings.append(Notice("checks_waiting", detail, count=count, job_id=draw.job_id))
    return warnings
