"""From finished trials to an evaluation's points."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from .cutting import find_cut
from .result import EvaluationResult, Gain, Point, Setup, Trial
from .statistics import difference_across_folds, gain_over_random
from .summary import collapse_warnings, summarize

NO_GAIN = Gain(mean=0.0, low=0.0, high=0.0, p_value=None)
OVERHEAD_IN_PICKS = 200  # A trial takes about as long for being one as for so many picks.


def with_trials(result: EvaluationResult, trials: Sequence[Trial]) -> tuple[EvaluationResult, float]:
    """Return the result with these trials' points, and the fraction of all the work that they are.

    A point appears once all its repeats are in, and random's at its size too.
    """
    setup = result.setup
    groups = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: trial.repeat):
        groups[trial.strategy, trial.size].append(trial)
    points = [
        _point(groups[strategy, size], groups["random", size], setup)
        for strategy in setup.strategies
        for size in setup.sizes
        if len(groups[strategy, size]) == len(groups["random", size]) == setup.repeats
    ]
    warnings = [warning for warning in result.warnings if warning.code != "one_sided_picks"]
    warnings += collapse_warnings(points, setup)
    summary = summarize(points, setup)
    if len(points) == len(setup.strategies) * len(setup.sizes):
        summary.cut = find_cut(groups, setup)
    result = result.model_copy(update={"points": points, "summary": summary, "warnings": warnings})
    return result, _fraction_of_work(trials, setup)


def _fraction_of_work(trials: Sequence[Trial], setup: Setup) -> float:
    """The small sizes come first, so a plain count would make the time that is left look too short."""
    work_of_one_curve = sum(size + OVERHEAD_IN_PICKS for size in setup.sizes)
    done = sum(trial.size + OVERHEAD_IN_PICKS for trial in trials)
    return done / (work_of_one_curve * len(setup.strategies) * setup.repeats)


def _point(trials: list[Trial], random_trials: list[Trial], setup: Setup) -> Point:
    first = trials[0]
    picked_once = len({trial.picks_digest for trial in trials}) == 1

    def gain(metric: str) -> Gain:
        if first.strategy == "random":
            return NO_GAIN
        scores = [getattr(trial, metric) for trial in trials]
        random_scores = [getattr(trial, metric) for trial in random_trials]
        if setup.folds:
            return difference_across_folds(scores, random_scores, setup.validation_items)
        return gain_over_random(scores, random_scores, picked_once=picked_once, resolution=1 / setup.validation_items)

    accuracies = [trial.accuracy for trial in trials]
    macro_f1s = [trial.macro_f1 for trial in trials]
    return Point(
        strategy=first.strategy,
        size=first.size,
        accuracy=float(np.mean(accuracies)),
        accuracy_std=_standard_deviation(accuracies),
        macro_f1=float(np.mean(macro_f1s)),
        macro_f1_std=_standard_deviation(macro_f1s),
        micro_f1=float(np.mean([trial.micro_f1 or 0 for trial in trials])),
        micro_f1_gain=gain("micro_f1"),
        recall=_mean_by_class([trial.recall for trial in trials]),
        gain=gain("accuracy"),
        macro_f1_gain=gain("macro_f1"),
        class_mix=_mean_by_class([trial.class_mix for trial in trials]),
        accuracies=accuracies,
        sample_ids=first.sample_ids,
        chosen=first.chosen,
        entropies=first.entropies,
    )


def _standard_deviation(scores: list[float]) -> float | None:
    return round(float(np.std(scores, ddof=1)), 12) if len(scores) > 1 else None


def _mean_by_class(by_trial: list[dict[str, float]]) -> dict[str, float]:
    classes = dict.fromkeys(name for values in by_trial for name in values)
    return {name: sum(values.get(name, 0) for values in by_trial) / len(by_trial) for name in classes}
