"""Purpose find: say how the search stands, and record the batch, whose answers will be its next evidence."""

import numpy as np

from ...dataset.snapshot import NO_ROWS
from ...errors import Notice
from ...finding.reading import OfferedBatch, reading_of
from ...finding.recall import Recall, judge_recall
from ...items import Split
from ...store import find_batches, jobs
from ..context import JobContext
from .request import SelectionOptions


class Search:
    def __init__(self, context: JobContext, request: SelectionOptions, target: str) -> None:
        self._context, self._request = context, request
        snapshot = context.snapshot
        self._class_number = context.pool.classes.require(target, "target:")
        self._unread_rows = snapshot.rows(Split.CANDIDATE)
        with context.store.read_consistently() as connection:
            self._batches = find_batches.before(
                connection, context.pool, context.job.key, self._class_number, self._unread_rows
            )
        has_target = snapshot.has_class(target)
        self._is_found = has_target & snapshot.has_split(Split.TRAIN, Split.VALIDATION)  # A candidate's is hidden.
        self.reading = reading_of(snapshot, self._is_found, self._batches)

    def recall(self) -> Recall:
        found, unread = int(self._is_found.sum()), len(self._unread_rows)
        return judge_recall(self.reading, found, unread, self._request.recall, self._request.confidence)

    def record(self, rows: np.ndarray, excluded_rows: np.ndarray) -> list[Notice]:
        """Excluding what an earlier batch has offered is fair, because someone may be labeling it."""
        context, offered = self._context, np.concatenate([NO_ROWS, *(batch.rows for batch in self._batches)])
        kept_out = np.setdiff1d(np.intersect1d(excluded_rows, self._unread_rows), offered)
        batch = OfferedBatch(rows, len(self._unread_rows), is_fair=not len(kept_out))
        with context.store.write() as connection:
            if jobs.is_still_leased(connection, context.job):
                find_batches.add(connection, context.job.key, self._class_number, batch)
        return self._warnings(len(kept_out))

    def _warnings(self, kept_out_count: int) -> list[Notice]:
        warnings = []
        if kept_out_count:
            detail = f"exclude hides {kept_out_count} unread texts, so this batch will not count toward the recall."
            warnings.append(Notice("not_evidence", f"{detail} Skip them to leave them out of the search."))
        reading = self.reading
        if unused := int((reading.chances[len(reading.chances) - reading.dry_run :] == 0).sum()):
            detail = (
                f"{unused} answers since the last find do not count toward the recall. They follow a pick that has "
                "no answer, or their batch could not have held texts that were excluded, or added or edited later."
            )
            warnings.append(Notice("answers_not_counted", detail))
        if skipped := int(self._context.snapshot.has_split(Split.SKIPPED).sum()):
            warnings.append(Notice("skipped_left_out", f"The recall says nothing of the {skipped} skipped texts."))
        return warnings
