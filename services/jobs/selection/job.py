"""The selection job, from its request to its result and its files."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from ...dataset.snapshot import Snapshot
from ...models.probabilities import entropy, probabilities
from ...picking.picker import Picks, pick
from ...picking.plan import Plan, confirm_plan, make_plan
from ...picking.profile import profile_of
from ...runtime.onnx_sessions import onnx_device
from ...settings import Settings
from ...store import reservations
from ...store.jobs import Priority
from ...store.locks import exclusively
from ...tables.writing import Download
from ..evaluation.points import with_trials
from ..evaluation.result import Trial
from ..evaluation.trial import FRACTION_BEFORE_TRIALS
from ..exports import ExportFormat, JobItems
from ..kind import JobKind, Outcome, Route
from ..spreading import spread_embedding, spread_scoring
from .evaluating import check_picks_can_be_evaluated, start_evaluating_picks
from .request import SelectionOptions
from .result import Pick, SelectionResult
from .stopping import record_round
from .warnings import warnings_about

EXPORT_COLUMNS = ("rank", "id", "text", "label", "predicted_label", "confidence", "entropy")


class SelectionJob(JobKind[SelectionOptions, SelectionResult]):
    name = "selection"
    request_type = SelectionOptions
    result_type = SelectionResult
    priority = Priority.INTERACTIVE
    route = Route(
        path="selections",
        operation_id="select_from_pool",
        description="Pick from the pool as it is now. Labels that arrive later do not change this job.",
        example={"size": 2},
    )

    @classmethod
    def check(cls, request: SelectionOptions, snapshot: Snapshot, settings: Settings) -> None:
        plan = make_plan(snapshot, request, settings)
        if request.evaluate:
            check_picks_can_be_evaluated(snapshot, plan, request, settings)

    @property
    def own_fraction(self) -> float:
        return FRACTION_BEFORE_TRIALS if self.request.evaluate else 1.0

    @cached_property
    def plan(self) -> Plan:
        context = self.context
        return confirm_plan(make_plan(context.snapshot, self.request, context.settings), context.corpus)

    def steps(self) -> Sequence[Callable[[], Outcome[SelectionResult]]]:
        return [self.embed, self.score, self.select]

    def embed(self) -> Outcome:
        return spread_embedding(self.context, [self.plan.scorer.estimator] if self.plan.scorer else [])

    def score(self) -> Outcome:
        return spread_scoring(self.context, [self.plan])

    def select(self) -> Outcome[SelectionResult]:
        context, request = self.context, self.request
        excluded = context.rows_of(request.exclude)
        excluded_rows = np.array(list(excluded.values()), int)
        picks, reserved_until = self._pick_and_reserve(excluded_rows)

        plan, ids = picks.plan, context.ids_of(picks.rows)
        unknown_ids = [item_id for item_id in request.exclude if item_id not in excluded]
        on_onnx_runtime = plan.scorer is not None and plan.scorer.estimator.runs_on_onnx_runtime
        result = SelectionResult(
            ids=ids,
            items=_describe_picks(picks, ids),
            strategy=plan.strategy_name,
            reason=plan.reason,
            purpose=plan.purpose,
            seed=request.seed,
            pool_version=context.snapshot.version,
            model=picks.scored.model,
            warnings=context.checkpoint.upload_warnings + warnings_about(picks, unknown_ids),
            timings=context.progress.timings,
            device=onnx_device(context.settings.device) if on_onnx_runtime else "cpu",
            reserved_until=reserved_until,
            stopping=record_round(context, picks) if plan.purpose == "label" else None,
            profile=profile_of(picks.scored, picks.positions),
        )
        if not (request.evaluate and ids):
            return Outcome(result)
        result.evaluation, trials = start_evaluating_picks(context, request, picks, excluded_rows)
        return Outcome(result, trials, waiting_stage="evaluating")

    def _pick_and_reserve(self, excluded_rows: np.ndarray) -> tuple[Picks, datetime | None]:
        """Give the picks, and the time at which their reservation ends."""
        context, seconds = self.context, self.request.reserve_seconds
        # Selections that reserve take turns, so that each sees what all earlier ones hold.
        with exclusively(context.store, "reserve", context.pool.id) if seconds else nullcontext():
            picks = pick(context.trainer, self.plan, np.r_[excluded_rows, self._held_rows()])
            if not seconds:
                return picks, None
            with context.store.write() as connection:
                until = reservations.hold(connection, context.job.key, picks.rows.tolist(), seconds)
        return picks, datetime.fromtimestamp(until, UTC)

    def _held_rows(self) -> np.ndarray:
        """Give the rows that other selections hold and, unless duplicates are kept, the copies of their texts."""
        context, hashes = self.context, self.context.snapshot.text_hashes
        with context.store.read() as connection:
            held = np.array(reservations.held_by_others(connection, context.pool.key, context.job.key), int)
        if not len(held) or self.request.duplicates == "keep":
            return held
        held = held[held < len(hashes)]  # A later selection may hold items that were added since.
        return np.flatnonzero(np.isin(hashes, hashes[held]))

    @classmethod
    def merge(cls, result: SelectionResult, subjob_results: Sequence[Trial]) -> tuple[SelectionResult, float]:
        if result.evaluation is None:
            return result, 0.0
        result.evaluation, done = with_trials(result.evaluation, subjob_results)
        return result, done

    @classmethod
    def export(cls, result: SelectionResult, items: JobItems, form: ExportFormat) -> Download:
        return items.export(result.items, EXPORT_COLUMNS, form)

    @classmethod
    def report(cls, result: SelectionResult, items: JobItems) -> str:
        from .report import render_report  # Matplotlib takes a second to import, which only a report should pay.

        return render_report(result, items)


def _describe_picks(picks: Picks, ids: list[str]) -> list[Pick]:
    scored = picks.scored
    logits = scored.scores.logits[picks.positions]  # (picks, classes)
    entropies = labels = confidences = [None] * len(ids)
    if logits.size:
        entropies = entropy(logits).tolist()
        labels = [scored.classes[number] for number in logits.argmax(axis=1)]
        confidences = probabilities(logits / scored.temperature).max(axis=1).tolist()
    rows = zip(ids, entropies, labels, confidences, strict=True)
    return [
        Pick(id=item_id, rank=rank, entropy=nats, predicted_label=label, confidence=confidence)
        for rank, (item_id, nats, label, confidence) in enumerate(rows, 1)
    ]
