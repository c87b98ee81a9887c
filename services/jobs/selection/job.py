"""The selection job, from its request to its result and its files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import Snapshot
from ...items import LabelValue, Split
from ...models.trainer import judging_folds
from ...picking.picker import Picks
from ...picking.plan import Plan, confirm_plan, is_pruning, make_plan
from ...picking.profile import profile_of
from ...runtime.onnx_sessions import onnx_device
from ...settings import Settings
from ...store.contents.pools import PoolRecord
from ...store.labeling import completions
from ...store.work import models
from ...store.work.jobs import Priority
from ...tables.writing import Download, FileOptions
from ..context import JobContext
from ..evaluation.points import with_trials
from ..evaluation.result import Trial
from ..evaluation.trial import FRACTION_BEFORE_TRIALS
from ..exports import JobItems
from ..kind import JobKind, Outcome, Route
from ..spreading import spread_embedding, spread_folds, spread_scoring
from .batch import BatchMaker
from .checking import select_checks
from .evaluating import check_picks_can_be_evaluated, start_evaluating_picks
from .open_items import OpenItems, with_unlabeled_as_candidates
from .request import SelectionOptions
from .result import Pick, SelectionResult
from .searching import PoolSearch
from .stopping import record_round
from .warnings import warnings_about

MOST_QUICK_PICKS, MOST_QUICK_LABELS, MOST_QUICK_CANDIDATES = 500, 50_000, 1_000_000
EXPORT_COLUMNS = ("rank", "id", "text", "label", "predicted_label", "confidence", "entropy")


class SelectionJob(JobKind[SelectionOptions, SelectionResult]):
    name = "selection"
    request_type = SelectionOptions
    result_type = SelectionResult
    route = Route(
        path="selections",
        operation_id="select_from_pool",
        description="Pick from the pool as it is now. Labels that arrive later do not change this job.",
        example={"size": 2},
    )

    def __init__(self, context: JobContext, request: SelectionOptions) -> None:
        super().__init__(context, _sized(context.snapshot, request))

    @classmethod
    def check(cls, request: SelectionOptions, snapshot: Snapshot, settings: Settings) -> Priority:
        if request.purpose == "check":
            return Priority.INTERACTIVE
        request = _sized(snapshot, request)
        plan = _plan_for(snapshot, request, settings)
        if request.evaluate:
            check_picks_can_be_evaluated(snapshot, plan, request, settings)
        return Priority.INTERACTIVE if _is_quick(plan) and not request.evaluate else Priority.NORMAL

    @classmethod
    def check_references(cls, request: SelectionOptions, connection: Connection, pool: PoolRecord) -> None:
        if request.completion:
            completions.require(connection, pool, request.completion)

    @property
    def own_fraction(self) -> float:
        return FRACTION_BEFORE_TRIALS if self.request.evaluate else 1.0

    @cached_property
    def plan(self) -> Plan:
        context = self.context
        return confirm_plan(_plan_for(context.snapshot, self.request, context.settings), context.corpus)

    def steps(self) -> Sequence[Callable[[], Outcome[SelectionResult]]]:
        return [self.draw] if self.request.purpose == "check" else [self.embed, self.train, self.score, self.select]

    def draw(self) -> Outcome[SelectionResult]:
        excluded_rows = np.array(list(self.context.rows_of(self.request.exclude).values()), int)
        return Outcome(select_checks(self.context, self.request, excluded_rows))

    def embed(self) -> Outcome:
        return spread_embedding(self.context, [self.plan.scorer.estimator] if self.plan.scorer else [])

    def train(self) -> Outcome:
        return spread_folds(self.context, self.plan)

    def score(self) -> Outcome:
        return spread_scoring(self.context, [self.plan])

    def select(self) -> Outcome[SelectionResult]:
        context, request = self.context, self.request
        excluded = context.rows_of(request.exclude)
        excluded_rows = np.array(list(excluded.values()), int)
        open_items = OpenItems(context, request.completion) if request.completion else None
        if open_items:
            excluded_rows = np.r_[excluded_rows, open_items.closed_rows()]
        search = PoolSearch(context, request, self.plan.target) if self.plan.target else None
        plan = replace(self.plan, reads_since_find=search.evidence.reads_since_find) if search else self.plan
        batch = BatchMaker(context, request, plan, excluded_rows).make()

        picks, plan, ids = batch.picks, batch.picks.plan, context.ids_of(batch.rows)
        unknown_ids = [item_id for item_id in request.exclude if item_id not in excluded]
        estimator = plan.scorer and plan.scorer.estimator
        on_onnx_runtime = estimator and (estimator.traits.runs_on_onnx_runtime or estimator.inputs.uses_encoder)
        result = SelectionResult(
            ids=ids,
            items=_describe_picks(picks, ids),
            strategy=plan.strategy_name,
            reason=plan.reason,
            purpose=plan.purpose,
            seed=request.seed,
            pool_version=context.snapshot.version,
            model=picks.scored.model,
            warnings=context.checkpoint.upload_warnings + warnings_about(batch, request, unknown_ids),
            timings=context.progress.timings,
            device=onnx_device(context.settings.device) if on_onnx_runtime else "cpu",
            reserved_until=batch.reserved_until,
            stopping=record_round(context, picks) if plan.purpose == "label" else None,
            profile=profile_of(picks.scored, picks.positions),
        )
        if search:
            result.target = plan.target
            result.pool_size = context.pool.item_count - context.pool.deleted_count
            result.recall = search.recall()
            result.warnings += search.record(batch)
        if open_items:
            result.warnings += open_items.warnings(is_used_up=len(ids) < request.size)
        if result.model and result.model.id:
            with context.store.write() as connection:
                models.serve(connection, result.model.id)
        if not (request.evaluate and ids):
            return Outcome(result)
        result.evaluation, trials = start_evaluating_picks(context, request, picks, excluded_rows)
        return Outcome(result, trials, waiting_stage="evaluating")

    @classmethod
    def merge(cls, result: SelectionResult, subjob_results: Sequence[Trial]) -> tuple[SelectionResult, float]:
        if result.evaluation is None:
            return result, 0.0
        result.evaluation, done = with_trials(result.evaluation, subjob_results)
        return result, done

    @classmethod
    def export(cls, result: SelectionResult, items: JobItems, options: FileOptions) -> Download:
        return items.export(result.items, EXPORT_COLUMNS, options)

    @classmethod
    def report(cls, result: SelectionResult, items: JobItems) -> str:
        from .report import render_report  # Matplotlib takes a second to import, which only a report should pay.

        return render_report(result, items)


def _is_quick(plan: Plan) -> bool:
    """Tell whether this is a batch of the kind that a person waits for."""
    model_count = judging_folds(plan.scorer.estimator) if plan.scorer and plan.pruning else 1
    is_slow_kind = plan.scorer is not None and plan.scorer.estimator.traits.slow_to_fit
    learns_long = is_slow_kind or model_count * len(plan.snapshot.rows(Split.TRAIN)) > MOST_QUICK_LABELS
    is_small = plan.options.size <= MOST_QUICK_PICKS and len(plan.rows) <= MOST_QUICK_CANDIDATES
    return is_small and not (plan.uses_scores and learns_long)


def _sized(snapshot: Snapshot, request: SelectionOptions) -> SelectionOptions:
    picks_labeled = request.purpose != "check" and not request.completion and is_pruning(snapshot, request)
    return request.sized(len(snapshot.rows(Split.TRAIN if picks_labeled else Split.CANDIDATE)))


def _plan_for(snapshot: Snapshot, request: SelectionOptions, settings: Settings) -> Plan:
    if request.completion:
        snapshot = replace(with_unlabeled_as_candidates(snapshot), uploaded_fully_labeled=False)
    return make_plan(snapshot, request, settings)


def _describe_picks(picks: Picks, ids: list[str]) -> list[Pick]:
    """The ids beyond the picks' own are the overlap, which has no scores."""
    scored = picks.scored
    logits = scored.scores.logits[picks.positions]  # (picks, classes)
    entropies, confidences = [], []
    labels: Sequence[LabelValue] = []
    if logits.size:
        task = scored.task
        entropies = task.entropy(logits).tolist()
        labels = task.to_labels(task.decide(logits), scored.classes)
        confidences = np.exp(task.log_confidence(logits / scored.temperature)).tolist()
    return [
        Pick(id=item_id, rank=rank, entropy=nats, predicted_label=label, confidence=confidence)
        for rank, (item_id, nats, label, confidence) in enumerate(zip_longest(ids, entropies, labels, confidences), 1)
    ]
