"""The base of the purposes whose picks come from a strategy."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from ...dataset.snapshot import Snapshot
from ...items import LabelValue, Split
from ...models.trainer import judging_folds
from ...picking.picker import Picks
from ...picking.plan import Aim, Plan, confirm_plan, make_plan
from ...picking.profile import profile_of
from ...runtime.onnx_sessions import onnx_device
from ...settings import Settings
from ...store.work import models
from ...store.work.jobs import Priority
from ..kind import Outcome
from ..spreading import spread_embedding, spread_folds, spread_scoring
from .batch import Batch, BatchMaker
from .purpose import BatchResult, Options, Pick, Purpose
from .warnings import labeled_left_out, warnings_about

MOST_QUICK_PICKS, MOST_QUICK_LABELS, MOST_QUICK_CANDIDATES = 500, 50_000, 1_000_000


class PickingPurpose(Purpose[Options]):
    """A subclass needs an `aim` in place of `select`."""

    aim: ClassVar[Aim]

    @classmethod
    def pickable_rows(cls, request: Options, snapshot: Snapshot) -> np.ndarray:
        return snapshot.rows(Split.TRAIN if cls.aim.is_pruning(snapshot, request) else Split.CANDIDATE)

    @classmethod
    def make_plan(cls, request: Options, snapshot: Snapshot, settings: Settings) -> Plan:
        return make_plan(snapshot, cls.sized(request, snapshot), cls.aim, settings)

    @classmethod
    def check(cls, request: Options, snapshot: Snapshot, settings: Settings) -> Priority:
        return Priority.INTERACTIVE if _is_quick(cls.make_plan(request, snapshot, settings)) else Priority.NORMAL

    @cached_property
    def plan(self) -> Plan:
        context = self.context
        return confirm_plan(self.make_plan(self.request, context.snapshot, context.settings), context.corpus)

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        return [
            lambda: spread_embedding(self.context, [self.plan.scorer.estimator] if self.plan.scorer else []),
            lambda: spread_folds(self.context, self.plan),
            lambda: spread_scoring(self.context, [self.plan]),
        ]

    @cached_property
    def batch(self) -> Batch:
        return BatchMaker(self.context, self.request, self.plan, self.excluded_rows).make()

    def select(self) -> BatchResult:
        context, batch, picks = self.context, self.batch, self.batch.picks
        result = self.unscored_result(batch.rows, picks.plan.strategy_name, picks.plan.reason)
        _add_scores(result.items, picks)
        result.model = picks.scored.model
        result.reserved_until = batch.reserved_until
        result.profile = profile_of(picks.scored, picks.positions)
        unknown_ids = [item_id for item_id in self.request.exclude if item_id not in self.excluded]
        result.warnings += labeled_left_out(self.plan, is_share=self.was_given_a_share)
        result.warnings += warnings_about(batch, self.request, unknown_ids)

        estimator = picks.plan.scorer and picks.plan.scorer.estimator
        if estimator and (estimator.traits.runs_on_onnx_runtime or estimator.inputs.uses_encoder):
            result.device = onnx_device(context.settings.device)
        if result.model and result.model.id:
            with context.store.write() as connection:
                models.serve(connection, result.model.id)
        return result


def _is_quick(plan: Plan) -> bool:
    """Tell whether this is a batch of the kind that a person waits for."""
    model_count = judging_folds(plan.scorer.estimator) if plan.scorer and plan.pruning else 1
    is_slow_kind = plan.scorer is not None and plan.scorer.estimator.traits.slow_to_fit
    learns_long = is_slow_kind or model_count * len(plan.snapshot.rows(Split.TRAIN)) > MOST_QUICK_LABELS
    is_small = plan.options.size <= MOST_QUICK_PICKS and len(plan.rows) <= MOST_QUICK_CANDIDATES
    return is_small and not (plan.uses_scores and learns_long)


def _add_scores(items: list[Pick], picks: Picks) -> None:
    """The items beyond the picks' own are the overlap, which has no scores."""
    scored, task = picks.scored, picks.scored.task
    logits = scored.scores.logits[picks.positions]  # (picks, classes)
    if not logits.size:
        return
    entropies = task.entropy(logits).tolist()
    labels: Sequence[LabelValue] = task.to_labels(task.decide(logits), scored.classes)
    confidences = np.exp(task.log_confidence(logits / scored.temperature)).tolist()
    for item, entropy, label, confidence in zip(items, entropies, labels, confidences, strict=False):
        item.entropy, item.predicted_label, item.confidence = entropy, label, confidence
