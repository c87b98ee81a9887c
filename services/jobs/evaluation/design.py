"""Lay an evaluation out on a pool. This reads no text, so the API does it too, and refuses what cannot work."""

import math
from dataclasses import dataclass

import numpy as np

from ...dataset.snapshot import NO_LABEL, Snapshot
from ...errors import InvalidError, Notice, listed
from ...items import Split
from ...models.choice import choose_scorer
from ...picking.plan import require_task
from ...settings import Settings
from ...strategies.registry import STRATEGIES, Purpose
from .request import EvaluationOptions
from .splits import Splits, no_labels_to_reveal, papers_splits, pools_own_splits, require_two_classes, trimmed

DEFAULT_STRATEGIES = {
    "train": ["auto", "min_entropy", "mixed_entropy", "max_entropy"],
    "label": ["auto", "max_entropy"],
}
DEFAULT_SIZES = {"train": [100, 250, 500, 1000, 2500], "label": [100, 200, 400]}
ENOUGH_VALIDATION, ENOUGH_PER_CLASS = 200, 5
MAX_ROUNDS = 200


@dataclass(frozen=True)
class Design:
    splits: Splits
    purpose: Purpose
    strategies: list[str]  # The first is random.
    sizes: list[int]
    round_size: int
    warnings: list[Notice]


def make_design(snapshot: Snapshot, options: EvaluationOptions, settings: Settings) -> Design:
    splits, purpose, split_warnings = _choose_splits(snapshot, options)
    require_two_classes(snapshot, splits)
    strategies, strategy_warnings = _choose_strategies(snapshot, splits, purpose, options, settings)
    sizes, size_warnings = _choose_sizes(snapshot, splits, purpose, options)
    round_size = options.round_size or max(min(50, math.ceil(sizes[0] / 2)), sizes[-1] // 20)
    if purpose == "label":
        check_round_count(sizes[-1], round_size)
    warnings = split_warnings + strategy_warnings + size_warnings + cautions(snapshot, splits, options.repeats)
    return Design(splits, purpose, list(dict.fromkeys(["random", *strategies])), sizes, round_size, warnings)


def _choose_splits(snapshot: Snapshot, options: EvaluationOptions) -> tuple[Splits, Purpose, list[Notice]]:
    candidates = snapshot.rows(Split.CANDIDATE)
    unlabeled = int((snapshot.labels[candidates] == NO_LABEL).sum())
    purpose = options.purpose or ("train" if snapshot.is_for_pruning or snapshot.candidates_are_labeled else "label")

    warnings = []
    if snapshot.is_for_pruning:
        splits = papers_splits(snapshot, options.seed)
    elif options.simulate:
        splits = papers_splits(snapshot, options.seed)
        detail = "This is a simulation on the labeled items alone, split anew into train, validation and candidates."
        warnings.append(Notice("simulated", detail))
    elif unlabeled == len(candidates):
        raise no_labels_to_reveal(snapshot, len(candidates), unlabeled)
    else:
        splits = pools_own_splits(snapshot, options)
        warnings += unlabeled_left_out(snapshot)
    return trimmed(snapshot, splits, options), purpose, warnings


def _choose_strategies(
    snapshot: Snapshot, splits: Splits, purpose: Purpose, options: EvaluationOptions, settings: Settings
) -> tuple[list[str], list[Notice]]:
    usual = [
        name for name in DEFAULT_STRATEGIES[purpose] if name == "auto" or snapshot.task.name in STRATEGIES[name].tasks
    ]
    strategies = options.strategies or usual
    for name in strategies:
        require_task(name, snapshot.task)
    model = options.model_or_default
    scorer = choose_scorer(splits.applied_to(snapshot), splits.candidates, model, settings, as_in_paper=True)
    if purpose == "label" or snapshot.can_learn_from(splits.train) or not scorer.estimator.inputs.needs_labels:
        return strategies, []

    needing_model = [name for name in strategies if name != "auto" and STRATEGIES[name].needs_model]
    if needing_model and options.strategies:
        raise InvalidError(
            "two_classes_needed",
            f"For purpose train, {needing_model[0]} needs train items of at least two classes. Set simulate to split "
            "the labeled items 40/10/50, or ask for purpose label, which can start without labels.",
        )
    detail = "No train items teach a scorer, so the picks are a cold start. A simulation sets some aside."
    return [name for name in strategies if name not in needing_model], [Notice("cold_start", detail)]


def _choose_sizes(
    snapshot: Snapshot, splits: Splits, purpose: Purpose, options: EvaluationOptions
) -> tuple[list[int], list[Notice]]:
    available = len(splits.candidates)
    if options.duplicates == "drop":
        available = len(np.unique(snapshot.text_hashes[splits.candidates]))
    sizes = options.sizes or _default_sizes(purpose, available)
    warnings = []
    if too_large := [size for size in sizes if size > available]:
        detail = f"Only {available} candidates can be picked, so that stands in for size {listed(too_large)}."
        warnings.append(Notice("fewer_than_requested", detail))
    return sorted({min(size, available) for size in sizes}), warnings


def _default_sizes(purpose: Purpose, available: int) -> list[int]:
    sizes = [size for size in DEFAULT_SIZES[purpose] if size <= available / 2]
    return sizes if len(sizes) > 1 else [max(1, available // divisor) for divisor in (8, 4, 2)]


def cautions(snapshot: Snapshot, splits: Splits, repeats: int) -> list[Notice]:
    """Warn where the figures will rest on too little."""
    warnings = []
    if (count := len(splits.validation)) < ENOUGH_VALIDATION:
        detail = (
            f"Only {count} items measure the trained models, and the intervals do not count the luck of that sample."
        )
        warnings.append(Notice("small_validation", f"{detail} More labels would settle it."))
    is_scarce = (snapshot.class_counts(splits.candidates) > 0) & (
        snapshot.class_counts(splits.validation) < ENOUGH_PER_CLASS
    )
    if scarce := [snapshot.classes[number] for number in np.flatnonzero(is_scarce)]:
        warnings.append(Notice("scarce_class", f"Under {ENOUGH_PER_CLASS} validation items measure {listed(scarce)}."))
    if repeats == 1:
        warnings.append(Notice("no_intervals", "One repeat gives no interval, so no win can be told from luck."))
    return warnings


def unlabeled_left_out(snapshot: Snapshot) -> list[Notice]:
    count = int((snapshot.labels[snapshot.rows(Split.CANDIDATE)] == NO_LABEL).sum())
    return [Notice("unlabeled_left_out", f"{count} candidates have no label, and were left out.")] if count else []


def check_round_count(size: int, round_size: int) -> None:
    if size > MAX_ROUNDS * round_size:
        raise InvalidError("too_many_rounds", f"A loop has at most {MAX_ROUNDS} rounds. Raise round_size.")


def check_trial_count(settings: Settings, trials: int) -> None:
    if trials > settings.max_trials:
        what = f"This evaluation would train {trials} models"
        raise settings.refusal("max_trials", what, "Ask for fewer strategies, sizes or repeats.")
