"""The selection job. Its purpose makes the picks, and an evaluation may follow."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from sqlalchemy import Connection

from ...dataset.snapshot import Snapshot
from ...settings import Settings
from ...store.contents.pools import PoolRecord
from ...store.work import jobs
from ...store.work.jobs import JobRecord, Priority
from ...tables.export_formats import ExportOptions
from ...tables.writing import Download
from ..evaluation.points import with_trials
from ..evaluation.result import Trial
from ..evaluation.trial import FRACTION_BEFORE_TRIALS
from ..exports import JobItems
from ..kind import JobKind, Outcome, Route
from ..purposes.picking import PickingPurpose
from ..purposes.purpose import Purpose
from ..purposes.registry import PURPOSES, default_purpose
from .evaluating import check_picks_can_be_evaluated, start_evaluating_picks
from .request import SelectionOptions
from .result import SelectionResult

EXPORT_COLUMNS = ("rank", "id", "text", "label", "predicted_label", "confidence", "entropy")


def _purpose_of(request: SelectionOptions, snapshot: Snapshot) -> type[Purpose]:
    return PURPOSES[request.purpose] if request.purpose else default_purpose(snapshot, prune=request.prune)


def _for_readers(result: SelectionResult, items: JobItems) -> JobItems:
    """Labels that arrive later are asked for in so many words, and are the readers' own."""
    is_as_requested = items.pool.version == items.job.pool_version
    return replace(items, hides_labels=True) if PURPOSES[result.purpose].hides_labels and is_as_requested else items


class SelectionJob(JobKind[SelectionOptions, SelectionResult]):
    name = "selection"
    request_type = SelectionOptions
    result_type = SelectionResult
    result_has_words = True
    route = Route(
        path="selections",
        operation_id="select_from_pool",
        description="Pick from the pool as it is now. Labels that arrive later do not change this job.",
        example={"size": 2},
    )

    @classmethod
    def check(cls, request: SelectionOptions, snapshot: Snapshot, settings: Settings) -> Priority:
        purpose = _purpose_of(request, snapshot)
        if request.evaluate and issubclass(purpose, PickingPurpose):
            check_picks_can_be_evaluated(snapshot, purpose.make_plan(request, snapshot, settings), request, settings)
            return Priority.NORMAL
        return purpose.check(request, snapshot, settings)

    @classmethod
    def check_references(cls, request: SelectionOptions, connection: Connection, pool: PoolRecord) -> None:
        if request.purpose:
            PURPOSES[request.purpose].check_references(request, connection, pool)

    @cached_property
    def purpose(self) -> Purpose:
        return _purpose_of(self.request, self.context.snapshot)(self.context, self.request)

    @property
    def own_fraction(self) -> float:
        return FRACTION_BEFORE_TRIALS if self.request.evaluate else 1.0

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        return self.purpose.preparations()

    def run(self) -> Outcome[SelectionResult]:
        purpose = self.purpose
        null_fields = dict.fromkeys(SelectionResult.model_fields)  # Those of the other purposes stay so.
        result = SelectionResult(**null_fields | dict(purpose.select()))
        result.timings = self.context.progress.timings
        if not (self.request.evaluate and result.ids and isinstance(purpose, PickingPurpose)):
            return Outcome(result)
        picks, excluded_rows = purpose.batch.picks, purpose.excluded_rows
        result.evaluation, trials = start_evaluating_picks(self.context, self.request, picks, excluded_rows)
        return Outcome(result, trials, waiting_stage="evaluating")

    @classmethod
    def merge(cls, result: SelectionResult, subjob_results: Sequence[Trial]) -> tuple[SelectionResult, float]:
        if result.evaluation is None:
            return result, 0.0
        result.evaluation, done = with_trials(result.evaluation, subjob_results)
        return result, done

    @classmethod
    def release(cls, result: SelectionResult, connection: Connection, job: JobRecord) -> None:
        PURPOSES[result.purpose].release(connection, job)
        if result.reserved_until:
            result.reserved_until = min(result.reserved_until, datetime.now(UTC))
            jobs.replace_result(connection, job, result)

    @classmethod
    def without_erased_words(cls, result: SelectionResult, is_erased: Callable[[str], bool]) -> SelectionResult:
        return PURPOSES[result.purpose].without_erased_words(result, is_erased)

    @classmethod
    def export(cls, result: SelectionResult, items: JobItems, options: ExportOptions) -> Download:
        return _for_readers(result, items).export(result.items, EXPORT_COLUMNS, options)

    @classmethod
    def report(cls, result: SelectionResult, items: JobItems) -> str:
        from .report import render_report  # Matplotlib takes a second to import, which only a report should pay.

        return render_report(result, _for_readers(result, items))
