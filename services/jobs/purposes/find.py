"""Purpose find: hand out the likeliest texts of one class, and say whether enough of it has been found."""

from dataclasses import replace
from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from ...dataset.snapshot import NO_LABEL
from ...errors import Notice, counted
from ...finding.recall import Recall
from ...items import Split
from ...picking.plan import Aim
from ...store.labeling import draws
from ...store.work import jobs
from ..finishing.by_hand.checks import waiting_checks
from ..finishing.searching import USUAL_CONFIDENCE, USUAL_RECALL, ClassSearch
from .batch import Batch, BatchMaker
from .picking import PickingPurpose
from .purpose import BatchOptions, BatchResult

REASON = "The picks are the likeliest texts of the target. Once those bring nothing, some explore."


class FindOptions(BatchOptions):
    recall: float = Field(
        default=USUAL_RECALL, gt=0, le=1, description="Purpose find: the fraction of the class to be found."
    )
    confidence: float = Field(
        default=USUAL_CONFIDENCE, ge=0.5, lt=1, description="Purpose find: how sure that must be."
    )

    @model_validator(mode="after")
    def _finding_takes_every_copy(self) -> Self:
        if Find.is_asked_for(self.purpose, self.target, [self.strategy]):
            self.purpose, self.duplicates = Find.name, "keep"
        elif (self.recall, self.confidence) != (USUAL_RECALL, USUAL_CONFIDENCE):
            raise ValueError("recall and confidence are for purpose find, which needs a target")
        return self


class FindResult(BatchResult):
    target: str | None = Field(default=None, description="For purpose find: the class, as the pool spelled it.")
    pool_size: int | None = Field(default=None, description="For purpose find: the items that the recall speaks for.")
    recall: Recall | None = Field(default=None, description="For purpose find.")


class Find(PickingPurpose[FindOptions]):
    name = draws.FIND
    summary = "gives the likeliest unlabeled texts of the target"
    options_type = FindOptions
    result_type = FindResult
    unfit_options = ("balance", "prune", "evaluate")
    aim = Aim(name, lambda *_: ("likeliest", REASON))

    @classmethod
    def is_asked_for(cls, purpose: str | None, target: str | None, strategies: list[str]) -> bool:
        """A target implies this purpose. A request that mixes it with another raises a `ValueError`."""
        if target is None and purpose == cls.name:
            raise ValueError("purpose find needs a target, which is the class to look for")
        if target is None:
            return False
        if purpose not in (None, cls.name):
            raise ValueError(f"target is for purpose find, so leave it out for purpose {purpose}")
        if set(strategies) - {"auto", "random"}:
            raise ValueError("purpose find takes strategy auto or random, because its recall test rests on their picks")
        return True

    @cached_property
    def class_number(self) -> int:
        return self.context.pool.classes.require(self.plan.target or "")

    @cached_property
    def search(self) -> ClassSearch:
        context = self.context
        with context.store.read_consistently() as connection:
            return ClassSearch.load(connection, context.pool, context.snapshot, self.plan.target or "", context.job.key)

    @cached_property
    def batch(self) -> Batch:
        plan = replace(self.plan, reads_since_find=self.search.evidence.reads_since_find)
        return BatchMaker(self.context, self.request, plan, self.excluded_rows).make()

    def select(self) -> FindResult:
        context, request, result = self.context, self.request, super().select()
        eligible, unavailable = self.search.is_unread.copy(), self.batch.unavailable_rows
        eligible[unavailable[unavailable < len(eligible)]] = False
        with context.store.write() as connection:
            if jobs.is_still_leased(connection, context.job):
                rows = self.batch.picks.rows
                draws.save(connection, context.job, self.name, rows, eligible, target=self.class_number)

        unread = int(self.search.is_unread.sum())
        result.warnings += self._warnings(unread - int(eligible.sum())) + waiting_checks(context)
        return FindResult(
            **dict(result),
            target=self.plan.target,
            pool_size=context.pool.item_count - context.pool.deleted_count,
            recall=self.search.judge(request.recall, request.confidence),
        )

    def _warnings(self, out_of_reach: int) -> list[Notice]:
        warnings, evidence, snapshot = [], self.search.evidence, self.context.snapshot
        if self.search.was_reset_by_merge:
            detail = "Another class was merged into the target, so earlier batches no longer count toward the recall."
            warnings.append(Notice("target_merged", detail))
        if out_of_reach:
            detail = (
                f"{counted(out_of_reach, 'unread text is', 'unread texts are')} excluded, held by others or drawn "
                "for the checks. This batch will count toward the recall once those are labeled or skipped."
            )
            warnings.append(Notice("texts_out_of_reach", detail, count=out_of_reach))
        if unused := int((evidence.chances[len(evidence.chances) - evidence.reads_since_find :] == 0).sum()):
            detail = (
                f"The recall does not yet count {counted(unused, 'answer')} since the last find. Such answers follow a "
                "pick that has no answer, their text was edited, or their batch could not have held some text that is "
                "unread now."
            )
            warnings.append(Notice("answers_not_counted", detail, count=unused))
        if unlabeled := int((snapshot.has_split(Split.VALIDATION) & (snapshot.labels == NO_LABEL)).sum()):
            detail = f"The recall says nothing of {counted(unlabeled, 'validation text')} without a label."
            warnings.append(Notice("validation_left_out", detail, count=unlabeled))
        if skipped := int(snapshot.has_split(Split.SKIPPED).sum()):
            detail = f"The recall says nothing of {counted(skipped, 'skipped text')}."
            warnings.append(Notice("skipped_left_out", detail, count=skipped))
        return warnings
