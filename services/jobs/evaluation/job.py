"""The evaluation job, from its request to its trials and its files."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ...dataset.snapshot import NO_ROWS, Snapshot
from ...models.memory_limits import BYTES_TO_RANK, check_score_size
from ...picking.options import PickOptions
from ...picking.plan import Plan, make_plan
from ...picking.profile import profile_of
from ...picking.scoring import score_plan
from ...settings import Settings
from ...store.work.jobs import Priority
from ...tables.export_formats import ExportOptions
from ...tables.writing import Download
from ..exports import JobItems
from ..kind import JobKind, Outcome, Route
from ..spreading import spread_embedding, spread_scoring
from .design import Design, check_trial_count, make_design, with_defaults
from .export import export_evaluation
from .points import with_trials
from .recall_curves import before_searches, with_searches
from .request import EvaluationOptions
from .result import EvaluationResult
from .searches import SearchJob, SearchRequest, design_searches, plan_round
from .simulation import Simulation
from .successor import confirmed_successor, make_successor
from .trial import FRACTION_BEFORE_TRIALS, TrialJob, TrialRequest, prepare_trials


class EvaluationJob(JobKind[EvaluationOptions, EvaluationResult]):
    name = "evaluation"
    request_type = EvaluationOptions
    result_type = EvaluationResult
    priority = Priority.BATCH
    own_fraction = FRACTION_BEFORE_TRIALS
    route = Route(
        path="evaluations",
        operation_id="evaluate",
        description="For each strategy and size: select, reveal the picks' labels, train a new model, and measure it.",
        example={"strategies": ["auto"], "simulate": True, "successor": {"kind": "linear"}},
    )

    @classmethod
    def check(cls, request: EvaluationOptions, snapshot: Snapshot, settings: Settings) -> None:
        if request.target:
            splits = design_searches(snapshot, request).splits
            plan_round(snapshot, splits, request, settings)
            return
        request = with_defaults(request, snapshot)
        design = make_design(snapshot, request, settings)
        check_trial_count(settings, len(design.strategies) * len(design.sizes) * request.repeats)
        make_successor(request, snapshot, design.splits.candidates, settings)
        check_score_size(settings, len(snapshot.labels), len(snapshot.classes), bytes_per_score=BYTES_TO_RANK)
        if not design.aim.joins_labels:
            for name in design.strategies:
                options = PickOptions(size=1, strategy=name, model=request.model, balance=request.balance)
                make_plan(design.splits.for_picking(snapshot, request), options, design.aim, settings)

    @cached_property
    def options(self) -> EvaluationOptions:
        return with_defaults(self.request, self.context.snapshot)

    @cached_property
    def design(self) -> Design:
        return make_design(self.context.snapshot, self.options, self.context.settings)

    @cached_property
    def simulation(self) -> Simulation:
        design = self.design
        return Simulation(self.context.trainer, self.context.snapshot, design.splits, design.aim, self.options)

    @cached_property
    def reference_plan(self) -> Plan | None:
        return self.simulation.reference_plan(self.design.strategies)

    @cached_property
    def plans(self) -> list[Plan]:
        """The plans of one selection. A labeling loop has none."""
        strategies = [] if self.design.aim.joins_labels else self.design.strategies[1:]
        plans = [self.simulation.plan(strategy) for strategy in strategies]
        return [*plans, self.reference_plan] if self.reference_plan else plans

    @property
    def shared_plans(self) -> list[Plan]:
        """The plans whose scorers are stored for the trials. A fold that is pruned trains its own."""
        return [] if self.options.prunes_each_fold else self.plans

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        return [] if self.request.target else [self.embed, self.score]

    def run(self) -> Outcome[EvaluationResult]:
        return self.start_searches() if self.request.target else self.start_trials()

    def start_searches(self) -> Outcome[EvaluationResult]:
        options = self.request
        design = design_searches(self.context.snapshot, options)
        searches = [
            SearchJob.as_subjob(SearchRequest(options=options, strategy=strategy, repeat=repeat))
            for strategy in design.strategies
            for repeat in range(options.repeats)
        ]
        return Outcome(before_searches(self.context, design, options), searches, waiting_stage="evaluating")

    def embed(self) -> Outcome:
        context = self.context
        successor = confirmed_successor(self.options, context.snapshot, self.design.splits, context.corpus).estimator
        return spread_embedding(context, [successor, *(plan.scorer.estimator for plan in self.plans if plan.scorer)])

    def score(self) -> Outcome:
        return spread_scoring(self.context, self.shared_plans)

    def start_trials(self) -> Outcome[EvaluationResult]:
        context, design, options = self.context, self.design, self.options
        with context.progress.stage("preparing", 1):
            result = prepare_trials(context, design, options)
            for plan in self.shared_plans:  # Train the scorers here, once, or every worker would wait for them.
                scored = score_plan(context.trainer, plan)
                if plan is self.reference_plan:
                    result.model, result.profile = scored.model, profile_of(scored, NO_ROWS)
        # In a labeling loop or a pruned fold, the trial at the smallest size starts the others, and hands picks on.
        sizes = design.sizes[:1] if design.aim.joins_labels or options.prunes_each_fold else design.sizes
        trials = [
            TrialRequest(options=options, purpose=design.aim.purpose, strategy=strategy, size=size, repeat=repeat)
            for size in sizes
            for strategy in design.strategies
            for repeat in range(options.repeats)
        ]
        return Outcome(result, [TrialJob.as_subjob(trial) for trial in trials], waiting_stage="evaluating")

    @classmethod
    def merge(cls, result: EvaluationResult, subjob_results: Sequence[Any]) -> tuple[EvaluationResult, float]:
        return (with_searches if result.finding else with_trials)(result, subjob_results)

    @classmethod
    def export(cls, result: EvaluationResult, items: JobItems, options: ExportOptions) -> Download:
        return export_evaluation(result, options)

    @classmethod
    def report(cls, result: EvaluationResult, items: JobItems) -> str:
        from .report import render_report  # Matplotlib takes a second to import, which only a report should pay.

        return render_report(result, items)
