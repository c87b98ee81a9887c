"""Lay an evaluation out on a pool. This reads no text, so the API does it too, and refuses what cannot work."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...dataset.snapshot import NO_LABEL, Snapshot
from ...errors import InvalidError, Notice, counted, listed
from ...items import Split
from ...models.choice import choose_scorer
from ...models.linear import Linear
from ...models.registry import SuccessorOptions
from ...picking.plan import Aim, require_task
from ...settings import Settings
from ...strategies.registry import STRATEGIES
from ..purposes.registry import aim_of, default_purpose
from .request import EvaluationOptions
from .splits import (
    FOLDS,
    Splits,
    divisible_rows,
    fold_splits,
    no_labels_to_reveal,
    papers_splits,
    pools_own_splits,
    pruning_splits,
    require_two_classes,
    trimmed,
)

DEFAULT_STRATEGIES = {
    "train": ["auto", "min_entropy", "mixed_entropy", "max_entropy"],
    "label": ["auto", "max_entropy"],
}
DEFAULT_SIZES = {"train": [100, 250, 500, 1000, 2500], "label": [100, 200, 400]}
DEFAULT_SHARES = [0.1, 0.3, 0.5, 0.7, 1]
ENOUGH_VALIDATION, ENOUGH_PER_CLASS = 200, 5
MAX_ROUNDS = 200


@dataclass(frozen=True)
class Design:
    splits: Splits  # In a cross-validation, those of the first repeat.
    aim: Aim
    strategies: list[str]  # The first is random.
    sizes: list[int]
    round_size: int
    warnings: list[Notice]
    measuring_rows: np.ndarray  # the validation rows of all repeats
    whole_size: int | None = None


def with_defaults(options: EvaluationOptions, snapshot: Snapshot) -> EvaluationOptions:
    """Fill in what a request leaves to the pool. Design auto is the paper's too, if another strategy is named."""
    tries_auto_alone = set(options.strategies or ["auto"]) - {"random"} == {"auto"}
    suits_the_pool = options.design == "auto" and tries_auto_alone
    prune, cross_validate = options.prune, options.cross_validate
    if prune is None:
        is_to_cut = snapshot.is_for_pruning and options.purpose in (None, "train")
        prune = suits_the_pool and is_to_cut and not options.simulate and options.initial_labels is None
    if cross_validate is None:
        is_split_anew = prune or options.simulate or snapshot.is_for_pruning
        cross_validate = suits_the_pool and is_split_anew and not len(snapshot.rows(Split.VALIDATION))

    update: dict[str, object] = {"prune": prune, "cross_validate": cross_validate}
    if prune:
        update["purpose"] = "train"
    if prune or cross_validate:
        update["strategies"] = options.strategies or ["auto"]
        if not options.successor.model_fields_set:  # CNN-2 takes far longer, and learns little from a small set.
            update["successor"] = SuccessorOptions(kind=Linear.kind)
    return options.model_copy(update=update)


def make_design(snapshot: Snapshot, options: EvaluationOptions, settings: Settings) -> Design:
    """`options` come from `with_defaults`."""
    aim = aim_of(options.purpose) if options.purpose else default_purpose(snapshot).aim
    splits, split_warnings = _choose_splits(snapshot, options)
    require_two_classes(snapshot, splits)
    strategies, strategy_warnings = _choose_strategies(snapshot, splits, aim, options, settings)
    sizes, size_warnings = _choose_sizes(snapshot, splits, aim, options)
    round_size = options.round_size or max(min(50, math.ceil(sizes[0] / 2)), sizes[-1] // 20)
    if aim.joins_labels:
        check_round_count(sizes[-1], round_size)
    measuring_rows = _measuring_rows(snapshot, splits, options)
    warnings = split_warnings + strategy_warnings + size_warnings
    warnings += cautions(snapshot, replace(splits, validation=measuring_rows), options)
    strategies = list(dict.fromkeys(["random", *strategies]))
    whole_size = None if aim.joins_labels else _available(snapshot, splits, options)
    return Design(splits, aim, strategies, sizes, round_size, warnings, measuring_rows, whole_size)


def _measuring_rows(snapshot: Snapshot, splits: Splits, options: EvaluationOptions) -> np.ndarray:
    if not options.cross_validate:
        return splits.validation
    if options.repeats >= FOLDS:
        return divisible_rows(snapshot)
    return np.concatenate([fold_splits(snapshot, options, repeat).validation for repeat in range(options.repeats)])


def _choose_splits(snapshot: Snapshot, options: EvaluationOptions) -> tuple[Splits, list[Notice]]:
    candidates = snapshot.rows(Split.CANDIDATE)
    unlabeled = int((snapshot.labels[candidates] == NO_LABEL).sum())

    warnings = []
    if options.simulate and not snapshot.is_for_pruning:
        detail = "This is a simulation on the labeled items alone, split anew into train, validation and candidates."
        warnings.append(Notice("simulated", detail))
    elif options.prune or options.cross_validate:
        warnings += unlabeled_left_out(snapshot)

    if options.cross_validate:
        splits = fold_splits(snapshot, options, repeat=0)
    elif options.prune:
        splits = pruning_splits(snapshot, options.seed)
    elif options.simulate or snapshot.is_for_pruning:
        splits = papers_splits(snapshot, options.seed)
    elif unlabeled == len(candidates):
        raise no_labels_to_reveal(snapshot, len(candidates), unlabeled)
    else:
        splits = pools_own_splits(snapshot, options)
        warnings += unlabeled_left_out(snapshot)
    return trimmed(snapshot, splits, options), warnings


def _choose_strategies(
    snapshot: Snapshot, splits: Splits, aim: Aim, options: EvaluationOptions, settings: Settings
) -> tuple[list[str], list[Notice]]:
    usual = [
        name
        for name in DEFAULT_STRATEGIES[aim.purpose]
        if name == "auto" or snapshot.task.name in STRATEGIES[name].tasks
    ]
    strategies = options.strategies or usual
    for name in strategies:
        require_task(name, snapshot.task)
    if options.prune:
        return strategies, []
    model = options.model_or_default
    scorer = choose_scorer(splits.applied_to(snapshot), splits.candidates, model, settings, as_in_paper=True)
    if aim.joins_labels or snapshot.can_learn_from(splits.train) or not scorer.estimator.inputs.needs_labels:
        return strategies, []

    needing_model = [name for name in strategies if name != "auto" and STRATEGIES[name].needs_model]
    if needing_model and options.strategies:
        raise InvalidError(
            "two_classes_needed",
            f"For purpose train, {needing_model[0]} needs labeled texts of at least two classes. Set simulate to split "
            "the labeled texts 40/10/50, or ask for purpose label, which can start without labels.",
            strategy=needing_model[0],
        )
    detail = "No labels are left to teach a model, so the picks are made without one. A simulation sets some aside."
    return [name for name in strategies if name not in needing_model], [Notice("cold_start", detail)]


def _choose_sizes(
    snapshot: Snapshot, splits: Splits, aim: Aim, options: EvaluationOptions
) -> tuple[list[int], list[Notice]]:
    available = _available(snapshot, splits, options)
    usual = [size for size in DEFAULT_SIZES[aim.purpose] if size <= available / 2]
    if len(usual) < 2:
        usual = [max(1, available // divisor) for divisor in (8, 4, 2)]
    if options.prune:
        usual = [max(1, round(share * available)) for share in DEFAULT_SHARES]
    sizes = options.sizes or usual
    warnings = []
    if too_large := [size for size in sizes if size > available]:
        detail = f"Only {counted(available, 'text')} can be picked, so that stands in for size {listed(too_large)}."
        warnings.append(Notice("fewer_than_requested", detail, count=available, sizes=too_large))
    return sorted({min(size, available) for size in sizes}), warnings


def _available(snapshot: Snapshot, splits: Splits, options: EvaluationOptions) -> int:
    if options.duplicates == "keep":
        return len(splits.candidates)
    return len(np.unique(snapshot.text_hashes[splits.candidates]))


def cautions(snapshot: Snapshot, splits: Splits, options: EvaluationOptions) -> list[Notice]:
    """Warn where the figures will rest on too little."""
    warnings = []
    # Folds differ by the luck of their samples, so a cross-validation's intervals count it.
    if (count := len(splits.validation)) < ENOUGH_VALIDATION and not options.cross_validate:
        detail = f"The models are measured on only {counted(count, 'text')}, whose luck the intervals do not count."
        warnings.append(Notice("small_validation", f"{detail} More labels would settle it.", count=count))
    is_scarce = (snapshot.class_counts(splits.candidates) > 0) & (
        snapshot.class_counts(splits.validation) < ENOUGH_PER_CLASS
    )
    if scarce := [snapshot.classes[number] for number in np.flatnonzero(is_scarce)]:
        detail = f"Fewer than {ENOUGH_PER_CLASS} texts measure {listed(scarce)}."
        warnings.append(Notice("scarce_class", detail, classes=scarce, limit=ENOUGH_PER_CLASS))
    if options.repeats == 1:
        warnings.append(Notice("no_intervals", "One repeat gives no interval, so no win can be told from luck."))
    return warnings


def unlabeled_left_out(snapshot: Snapshot) -> list[Notice]:
    count = int((snapshot.labels[snapshot.rows(Split.CANDIDATE)] == NO_LABEL).sum())
    detail = f"{counted(count, 'text without a label was', 'texts without a label were')} left out."
    return [Notice("unlabeled_left_out", detail, count=count)] if count else []


def check_round_count(size: int, round_size: int) -> None:
    if size > MAX_ROUNDS * round_size:
        detail = f"A loop has at most {MAX_ROUNDS} rounds, so each round needs more picks. Raise round_size."
        raise InvalidError("too_many_rounds", detail, limit=MAX_ROUNDS)


def check_trial_count(settings: Settings, trials: int) -> None:
    if trials > settings.max_trials:
        what = f"This evaluation would train {trials} models"
        raise settings.refusal("max_trials", what, "Ask for fewer strategies, sizes or repeats.")
