"""Purpose find: say how the search stands, and record the batch, whose answers will be its next evidence."""

from ...errors import Notice
from ...finding.evidence import evidence_of
from ...finding.recall import Recall, judge_recall
from ...items import Split
from ...store.labeling import find_batches
from ...store.work import jobs
from ..context import JobContext
from .batch import Batch
from .checking import waiting_checks
from .request import SelectionOptions


class PoolSearch:
    def __init__(self, context: JobContext, request: SelectionOptions, target: str) -> None:
        self._context, self._request = context, request
        snapshot = context.snapshot
        self._class_number = context.pool.classes.require(target)
        self._is_unread = snapshot.has_split(Split.CANDIDATE)
        with context.store.read_consistently() as connection:
            batches = find_batches.before(
                connection, context.pool, context.job.key, self._class_number, self._is_unread
            )
        self._is_found = snapshot.has_class(target) & snapshot.has_split(Split.TRAIN, Split.VALIDATION)
        self.evidence = evidence_of(snapshot, self._is_found, batches)

    def recall(self) -> Recall:
        found, unread = int(self._is_found.sum()), int(self._is_unread.sum())
        return judge_recall(self.evidence, found, unread, self._request.recall, self._request.confidence)

    def record(self, batch: Batch) -> list[Notice]:
        context, eligible = self._context, self._is_unread.copy()
        eligible[batch.unavailable_rows[batch.unavailable_rows < len(eligible)]] = False
        with context.store.write() as connection:
            if jobs.is_still_leased(connection, context.job):
                find_batches.add(connection, context.job.key, self._class_number, batch.picks.rows, eligible)
        return self._warnings(int((self._is_unread & ~eligible).sum())) + waiting_checks(context)

    def _warnings(self, out_of_reach_count: int) -> list[Notice]:
        warnings, evidence = [], self.evidence
        if out_of_reach_count:
            detail = f"{out_of_reach_count} unread texts are excluded, held by others or drawn as checks."
            effect = "This batch will count toward the recall once those are labeled or skipped."
            warnings.append(Notice("texts_out_of_reach", f"{detail} {effect}"))
        if unused := int((evidence.chances[len(evidence.chances) - evidence.reads_since_find :] == 0).sum()):
            detail = (
                f"{unused} answers since the last find do not count toward the recall yet. They follow a pick that has "
                "no answer, or their batch could not have held some text that is unread now."
            )
            warnings.append(Notice("answers_not_counted", detail))
        if skipped := int(self._context.snapshot.has_split(Split.SKIPPED).sum()):
            warnings.append(Notice("skipped_left_out", f"The recall says nothing of the {skipped} skipped texts."))
        return warnings
