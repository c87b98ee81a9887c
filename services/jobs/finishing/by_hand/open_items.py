"""A selection with `completion` picks among the items that this completion left to people."""

from dataclasses import replace

import numpy as np

from ....dataset.snapshot import NO_LABEL, Snapshot
from ....errors import Notice, counted
from ....items import Split
from ....picking.picker import Picks
from ....store.labeling import completions
from ....store.work import jobs
from ...context import JobContext
from .checks import waiting_checks


def with_unlabeled_as_candidates(snapshot: Snapshot) -> Snapshot:
    """A validation item whose label was taken back is open too."""
    is_unlabeled = (snapshot.splits == Split.VALIDATION) & (snapshot.labels == NO_LABEL)
    return replace(snapshot, splits=np.where(is_unlabeled, np.uint8(Split.CANDIDATE), snapshot.splits))


class OpenItems:
    def __init__(self, context: JobContext, completion_id: str) -> None:
        self._context = context
        with context.store.read() as connection:
            self._verdicts = completions.load(connection, context.pool, completion_id).verdicts
            own_key, others = jobs.get(connection, completion_id).key, completions.of_pool(connection, context.pool.key)
        self._newer_id = next((job.id for job in reversed(others) if job.key > own_key), None)

    def closed_rows(self) -> np.ndarray:
        """Return the candidates that are not open. Labeled items are no candidates, and can still be an overlap."""
        snapshot, seen_count = self._context.snapshot, len(self._verdicts)
        is_closed = snapshot.labels != NO_LABEL
        is_closed[:seen_count] |= self._verdicts["by_model"][: len(is_closed)]
        is_closed[seen_count:] = True
        return np.flatnonzero(is_closed & (snapshot.splits == Split.CANDIDATE))

    def with_own_warnings(self, usual: list[Notice], picks: Picks) -> list[Notice]:
        """The usual warnings about a short batch speak of all candidates, so they are replaced."""
        warnings = [warning for warning in usual if warning.code not in ("fewer_than_requested", "pool_used_up")]
        count, size = len(picks.rows), picks.plan.options.size
        if count < size:
            detail = f"{count} of the completion's open items are left, apart from any that are held or excluded."
            warnings.append(Notice("fewer_than_requested", detail, count=count, size=size))
        if newer := self._newer_id:
            warnings.append(Notice("newer_completion", f"The pool has a newer completion, {newer}.", job_id=newer))
        if added := int((self._context.snapshot.rows(Split.CANDIDATE) >= len(self._verdicts)).sum()):
            detail = f"{counted(added, 'text')} came after this completion, which neither labels nor offers them."
            warnings.append(Notice("added_after_completion", f"{detail} Complete again to take them in.", count=added))
        return warnings + (waiting_checks(self._context) if count < size else [])
