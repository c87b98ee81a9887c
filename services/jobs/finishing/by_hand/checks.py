"""A pool's check draws, with what has happened to the pool since each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from ....dataset.snapshot import NO_CONFIDENCE, NO_LABEL, Snapshot
from ....errors import Notice, counted
from ....finishing.sample import CheckSample, Draw, is_waiting, without_check_labels
from ....store.contents import items, segments, snapshots
from ....store.contents.pools import PoolRecord
from ....store.labeling import completions, draws, item_states, label_records
from ....store.labeling.draws import StoredDraw
from ...context import JobContext


def load_draws(connection: Connection, pool: PoolRecord, item_count: int) -> list[Draw]:
    """Return the draws up to the version that `pool` has, which had `item_count` items, the oldest first."""
    stored = [draw for draw in draws.of_pool(connection, pool, draws.CHECK) if len(draw.rows)]
    if not stored:
        return []
    suggested_in = label_records.latest_suggestion_version(connection, pool)
    edited_in = items.text_versions(connection, pool.key, item_count)
    completed_in = [job.pool_version for job in completions.of_pool(connection, pool.key)]

    def as_it_stands(draw: StoredDraw) -> Draw:
        seen_in = min((version for version in completed_in if version > draw.pool_version), default=None)
        relabeled_in = item_states.relabeled_in(connection, pool, draw.rows.tolist() if seen_in else [], item_count)
        return Draw(
            job_id=draw.job_id,
            version=draw.pool_version,
            item_count=segments.first_position_after(connection, pool.key, draw.pool_version) or item_count,
            eligible=draw.eligible(item_count),
            rows=draw.rows,
            edited_rows=np.flatnonzero(edited_in > draw.pool_version),
            predates_suggestions=draw.pool_version < suggested_in,
            annotator=draw.annotator,
            seen_in=seen_in,
            changed_rows=np.flatnonzero(relabeled_in > (seen_in or 0)),
        )

    return [as_it_stands(draw) for draw in stored]


def draws_of_job(context: JobContext) -> list[Draw]:
    with context.store.read_consistently() as connection:
        return load_draws(connection, context.pool, len(context.snapshot.labels))


def blind_snapshot(context: JobContext, all_draws: Sequence[Draw], sample: CheckSample) -> Snapshot:
    """Return all that a model may see. A suggestion from after the draw could treat the checks unlike the others."""
    snapshot = context.snapshot
    if sample.draws and sample.draws[0].predates_suggestions:
        with context.store.read_consistently() as connection:
            earlier = snapshots.load(connection, replace(context.pool, version=sample.draws[0].version))
        added = (0, len(snapshot.labels) - len(earlier.labels))
        suggestions = np.pad(earlier.suggestions, added, constant_values=NO_LABEL)
        confidences = np.pad(earlier.suggestion_confidences, added, constant_values=NO_CONFIDENCE)
        snapshot = replace(snapshot, suggestions=suggestions, suggestion_confidences=confidences)
    return without_check_labels(snapshot, all_draws)


def waiting_checks(context: JobContext) -> list[Notice]:
    """Tell of the other selections' checks that have no answer yet."""
    warnings = []
    for draw in draws_of_job(context):
        count = int(is_waiting(context.snapshot, draw.rows).sum())
        if count and draw.job_id != context.job.id:
            detail = (
                f"{draw.job_id} has {counted(count, 'earlier check')} without an answer. "
                f"GET /v1/pools/{context.pool.id}/checks lists them."
            )
            warnings.append(Notice("checks_waiting", detail, count=count, job_id=draw.job_id))
    return warnings
