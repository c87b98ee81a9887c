"""A selection with `completion` picks among the items that this completion left to people."""

from dataclasses import replace

import numpy as np

from ...dataset.snapshot import NO_LABEL, Snapshot
from ...errors import Notice
from ...finishing.sample import is_waiting
from ...items import Split
from ...store import checks, completions
from ..context import JobContext


def with_unlabeled_as_candidates(snapshot: Snapshot) -> Snapshot:
    """A validation item whose label was taken back is open too."""
    is_unlabeled = (snapshot.splits == Split.VALIDATION) & (snapshot.labels == NO_LABEL)
    return replace(snapshot, splits=np.where(is_unlabeled, np.uint8(Split.CANDIDATE), snapshot.splits))


def rows_not_open(context: JobContext, completion_id: str) -> np.ndarray:
    with context.store.read() as connection:
        verdicts = completions.load(connection, context.pool, completion_id).verdicts
    is_closed = context.snapshot.labels != NO_LABEL
    is_closed[: len(verdicts)] |= verdicts["by_model"][: len(is_closed)]
    is_closed[len(verdicts) :] = True
    return np.flatnonzero(is_closed)


def waiting_checks(context: JobContext) -> list[Notice]:
    with context.store.read() as connection:
        draws = checks.draws_of(connection, context.pool, len(context.snapshot.labels))
    counts = {draw.job_id: int(is_waiting(context.snapshot, draw.rows).sum()) for draw in draws}
    return [
        Notice("checks_waiting", f"{count} open items are checks, and only their own selection, {job_id}, lists them.")
        for job_id, count in counts.items()
        if count
    ]
