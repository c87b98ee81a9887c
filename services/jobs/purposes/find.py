"""Purpose find: hand out the likeliest texts of one class, and say whether enough of it has been found."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ...dataset.snapshot import NO_LABEL
from ...errors import Notice
from ...finding.evidence import NO_BATCH, Evidence, OfferedBatch, evidence_of
from ...finding.recall import Recall, judge_recall
from ...items import Split
from ...picking.plan import Aim
from ...store.contents import items
from ...store.labeling import class_history, draws
from ...store.work import jobs
from ..finishing.checks import waiting_checks
from .batch import Batch, BatchMaker
from .picking import PickingPurpose
from .purpose import BatchOptions, BatchResult

REASON = "The picks are the likeliest texts of the target. Once those bring nothing, some explore."


class FindOptions(BatchOptions):
    recall: float = Field(default=0.95, gt=0, le=1, description="Purpose find: the fraction of the class to be found.")
    confidence: float = Field(default=0.95, ge=0.5, lt=1, description="Purpose find: how sure that must be.")

    @model_validator(mode="after")
    def _finding_takes_every_copy(self) -> Self:
        if Find.is_asked_for(self.purpose, self.target, [self.strategy]):
            self.purpose, self.duplicates = Find.name, "keep"
        elif (self.recall, self.confidence) != (0.95, 0.95):
            raise ValueError("recall and confidence are for purpose find, which needs a target")
        return self


class FindResult(BatchResult):
    target: str | None = Field(default=None, description="For purpose find: the class, as the pool spelled it.")
    pool_size: int | None = Field(default=None, description="For purpose find: the items that the recall speaks for.")
    recall: Recall | None = Field(default=None, description="For purpose find.")


class Find(PickingPurpose[FindOptions]):
    name = "find"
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
    def is_unread(self) -> np.ndarray:
        return self.context.snapshot.has_split(Split.CANDIDATE)

    @cached_property
    def is_found(self) -> np.ndarray:
        snapshot = self.context.snapshot
        return snapshot.has_class(self.plan.target or "") & snapshot.has_split(Split.TRAIN, Split.VALIDATION)

    @cached_property
    def earlier_draws(self) -> list[draws.StoredDraw]:
        """The earlier batches for this class, the oldest first."""
        context = self.context
        with context.store.read() as connection:
            stored = draws.of_pool(connection, context.pool, self.name, target=self.class_number)
        earlier = [draw for draw in stored if draw.has_succeeded and draw.job_key < context.job.key]
        return sorted(earlier, key=lambda draw: (draw.pool_version, draw.job_key))

    @cached_property
    def draws_since_merge(self) -> list[draws.StoredDraw]:
        """A batch from before a merge looked for only a part of what the class is now."""
        with self.context.store.read_consistently() as connection:
            merged_in = class_history.last_merge_into(connection, self.context.pool, self.class_number)
        return [draw for draw in self.earlier_draws if draw.pool_version >= merged_in]

    @cached_property
    def evidence(self) -> Evidence:
        context, pool, is_unread = self.context, self.context.pool, self.is_unread
        with context.store.read_consistently() as connection:
            periods = class_history.periods_in_class(connection, pool, self.class_number)
            edited_in = items.text_versions(connection, pool.key, len(is_unread))
        last_edit = edited_in[is_unread].max(initial=0)
        batches, last_chance = [], np.full(len(is_unread), NO_BATCH)
        for number, draw in enumerate(self.draws_since_merge):
            eligible = draw.eligible(len(is_unread))
            last_chance[eligible] = number
            is_fair = draw.pool_version >= last_edit and not (is_unread & ~eligible).any()
            batches.append(OfferedBatch(draw.rows, draw.pool_version, int(eligible.sum()), is_fair))
        return evidence_of(context.snapshot, batches, periods, edited_in, last_chance)

    @cached_property
    def batch(self) -> Batch:
        plan = replace(self.plan, reads_since_find=self.evidence.reads_since_find)
        return BatchMaker(self.context, self.request, plan, self.excluded_rows).make()

    def select(self) -> FindResult:
        context, request, result = self.context, self.request, super().select()
        eligible, unavailable = self.is_unread.copy(), self.batch.unavailable_rows
        eligible[unavailable[unavailable < len(eligible)]] = False
        with context.store.write() as connection:
            if jobs.is_still_leased(connection, context.job):
                rows = self.batch.picks.rows
                draws.save(connection, context.job, self.name, rows, eligible, target=self.class_number)

        found, unread = int(self.is_found.sum()), int(self.is_unread.sum())
        result.warnings += self._warnings(unread - int(eligible.sum())) + waiting_checks(context)
        return FindResult(
            **dict(result),
            target=self.plan.target,
            pool_size=context.pool.item_count - context.pool.deleted_count,
            recall=judge_recall(self.evidence, found, unread, request.recall, request.confidence),
        )

    def _warnings(self, out_of_reach: int) -> list[Notice]:
        warnings, evidence, snapshot = [], self.evidence, self.context.snapshot
        if self.earlier_draws and not self.draws_since_merge:
            detail = "Another class was merged into the target, so earlier batches no longer count toward the recall."
            warnings.append(Notice("target_merged", detail))
        if out_of_reach:
            detail = (
                f"{out_of_reach} unread texts are excluded, held by others or drawn as checks. "
                "This batch will count toward the recall once those are labeled or skipped."
            )
            warnings.append(Notice("texts_out_of_reach", detail, count=out_of_reach))
        if unused := int((evidence.chances[len(evidence.chances) - evidence.reads_since_find :] == 0).sum()):
            detail = (
                f"{unused} answers since the last find do not count toward the recall yet. They follow a pick that has "
                "no answer, their text was edited, or their batch could not have held some text that is unread now."
            )
            warnings.append(Notice("answers_not_counted", detail, count=unused))
        if unlabeled := int((snapshot.has_split(Split.VALIDATION) & (snapshot.labels == NO_LABEL)).sum()):
            detail = f"The recall says nothing of the {unlabeled} validation texts that have no label."
            warnings.append(Notice("validation_left_out", detail, count=unlabeled))
        if skipped := int(snapshot.has_split(Split.SKIPPED).sum()):
            detail = f"The recall says nothing of the {skipped} skipped texts."
            warnings.append(Notice("skipped_left_out", detail, count=skipped))
        return warnings
