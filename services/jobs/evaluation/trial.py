"""A trial is the subjob for one strategy, one size and one repeat: it picks, trains the successor, and measures it."""

import time
from dataclasses import replace
from functools import cached_property

import numpy as np
from pydantic import BaseModel

from ...dataset.snapshot import Snapshot
from ...models.abilities import PreparesTrials
from ...picking.profile import profile_of
from ...picking.scoring import score_plan
from ...runtime.cache import content_key
from ...strategies.registry import Purpose
from ..context import JobContext
from ..kind import JobKind, Outcome
from ..purposes.registry import aim_of
from .design import Design, make_design
from .request import EvaluationOptions
from .result import EvaluationResult, Metric, Setup, Trial
from .simulation import Simulation, derived_seed
from .splits import FOLDS, Splits, fold_splits, trimmed
from .successor import confirmed_successor, prepare_successor, train_and_measure
from .summary import summarize

# This much of a job's progress comes before its trials.
FRACTION_BEFORE_TRIALS = 0.05
# The parent leaves the splits and the successor's preparation under these keys.
SPLITS_KEY, SUCCESSOR_KEY = "splits", "successor"
SAMPLE_IDS = 4
# A labeling loop gives its worker back after this long, so that a selection can go first.
TURN_SECONDS = 5


def prepare_trials(context: JobContext, design: Design, options: EvaluationOptions) -> EvaluationResult:
    """Save what the trials have in common, and describe it in a result that has no points yet."""
    snapshot, splits = context.snapshot, design.splits
    confirmed = confirmed_successor(options, snapshot, splits, context.corpus)
    successor = confirmed.estimator
    preparation = prepare_successor(successor, context.corpus, snapshot, splits, design.aim)
    context.arrays.save({SPLITS_KEY: vars(splits), SUCCESSOR_KEY: preparation.arrays})

    class_fractions = class_mix(snapshot, np.r_[splits.validation, splits.candidates]).values()
    result = empty_result(context, design, options, snapshot.task.deciding_metric(list(class_fractions)))
    # Clients may read `encoder` for any kind.
    result.setup.successor = {"kind": successor.kind, "encoder": None} | successor.options.model_dump()
    result.setup.multi_label = context.pool.multi_label
    result.warnings += confirmed.warnings + preparation.warnings
    return result


def empty_result(context: JobContext, design: Design, options: EvaluationOptions, metric: Metric) -> EvaluationResult:
    setup = Setup(
        strategies=design.strategies,
        sizes=design.sizes,
        repeats=options.repeats,
        successor={},
        metric=metric,
        train_items=len(design.splits.train),
        validation_items=len(design.measuring_rows),
        candidates=len(design.splits.candidates),
        candidate_mix=class_mix(context.snapshot, design.splits.candidates),
        folds=FOLDS if options.cross_validate else None,
        pruning=bool(options.prune),
        picks_once=not (options.cross_validate or design.aim.joins_labels),
        whole_size=design.whole_size,
        tolerance=options.tolerance,
    )
    return EvaluationResult(
        points=[],
        summary=summarize([], setup),
        warnings=list(design.warnings),
        purpose=design.aim.purpose,
        seed=options.seed,
        pool_version=context.snapshot.version,
        device=context.settings.device,
        setup=setup,
        model=None,
        profile=None,
    )


class TrialRequest(BaseModel):
    options: EvaluationOptions
    purpose: Purpose
    strategy: str
    size: int
    repeat: int
    picks: list[int] = []  # the rows that have been picked so far
    picked_by: str | None = None  # If this names a strategy, the picks are complete and only need measuring.


class TrialJob(JobKind[TrialRequest, Trial]):
    name = "trial"
    request_type = TrialRequest
    result_type = Trial

    @cached_property
    def design(self) -> Design:
        return make_design(self.context.snapshot, self.request.options, self.context.settings)

    @cached_property
    def splits(self) -> Splits:
        snapshot, options = self.context.snapshot, self.request.options
        if options.cross_validate:
            return trimmed(snapshot, fold_splits(snapshot, options, self.request.repeat), options)
        return Splits(**self.context.arrays[SPLITS_KEY])

    @cached_property
    def simulation(self) -> Simulation:
        context, request = self.context, self.request
        return Simulation(context.trainer, context.snapshot, self.splits, aim_of(request.purpose), request.options)

    def run(self) -> Outcome[Trial]:
        request = self.request
        if request.picked_by:
            return Outcome(self._measure(np.array(request.picks), request.picked_by))
        if self.simulation.aim.joins_labels:
            return self.label_in_rounds()
        if request.options.prunes_each_fold:
            return self.prune_to_each_size()
        picks = self.simulation.select_once(request.strategy, request.size, request.repeat)
        return Outcome(self._measure(picks.rows, picks.plan.strategy_name))

    def prune_to_each_size(self) -> Outcome[Trial]:
        """Measure the smallest size, and hand the picks of the others to trials of their own."""
        request = self.request
        first, *others = self.simulation.select_each_size(request.strategy, self.design.sizes, request.repeat)
        next_trials = []
        for size, picks in zip(self.design.sizes[1:], others, strict=True):
            update = {"size": size, "picks": picks.rows.tolist(), "picked_by": picks.plan.strategy_name}
            next_trials.append(self.as_subjob(request.model_copy(update=update)))
        return Outcome(self._measure(first.rows, first.plan.strategy_name), next_trials)

    def label_in_rounds(self) -> Outcome[Trial]:
        request = self.request
        rows = np.array(request.picks, int)
        turn_ends = time.monotonic() + TURN_SECONDS
        while True:
            round_size = min(self.design.round_size, request.size - len(rows))
            batch = self.simulation.label_round(request.strategy, round_size, request.repeat, rows)
            rows = np.r_[rows, batch.rows]
            if len(rows) == request.size or not len(batch.rows):
                break
            if time.monotonic() > turn_ends:
                return Outcome(subjobs=[self.as_subjob(request.model_copy(update={"picks": rows.tolist()}))])

        next_sizes = [size for size in self.design.sizes if size > request.size][:1]
        next_trials = [request.model_copy(update={"size": size, "picks": rows.tolist()}) for size in next_sizes]
        return Outcome(self._measure(rows, batch.plan.strategy_name), [self.as_subjob(trial) for trial in next_trials])

    def _measure(self, picked_rows: np.ndarray, strategy_that_ran: str) -> Trial:
        context, request, splits = self.context, self.request, self.splits
        snapshot = context.snapshot
        successor = confirmed_successor(request.options, snapshot, splits, context.corpus).estimator
        if isinstance(successor, PreparesTrials):
            successor = successor.with_preparation(context.arrays[SUCCESSOR_KEY])
        seed = derived_seed(request.options.seed, request.strategy, request.size, request.repeat)
        rows = np.r_[splits.train, picked_rows] if self.simulation.aim.joins_labels else picked_rows
        quality = train_and_measure(replace(successor, seed=seed), context.corpus, snapshot, rows, splits.validation)
        return Trial(
            strategy=request.strategy,
            size=request.size,
            repeat=request.repeat,
            accuracy=quality.accuracy,
            macro_f1=quality.macro_f1,
            micro_f1=quality.micro_f1,
            recall=quality.recall,
            class_mix=class_mix(snapshot, picked_rows),
            picks_digest=content_key(np.sort(picked_rows)),
            sample_ids=context.ids_of(picked_rows[:SAMPLE_IDS]),
            chosen=strategy_that_ran,
            entropies=self._entropy_counts(picked_rows),
        )

    def _entropy_counts(self, picked_rows: np.ndarray) -> list[int] | None:
        """A point shows its first repeat's picks in the report's histogram. A selection has a histogram of its own."""
        if self.request.repeat > 0 or self.request.picked_by:
            return None
        plan = self.simulation.reference_plan(self.design.strategies)
        if plan is None:
            return None
        profile = profile_of(score_plan(self.context.trainer, plan), np.searchsorted(plan.rows, picked_rows))
        return profile.pick_entropies if profile else None


def class_mix(snapshot: Snapshot, rows: np.ndarray) -> dict[str, float]:
    """Return the fraction of these rows in each class that occurs among them."""
    counts = snapshot.class_counts(rows).tolist()
    return {name: count / len(rows) for name, count in zip(snapshot.classes, counts, strict=True) if count}
