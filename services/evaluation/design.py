"""Lay an evaluation out on a pool. This is quick, so the API does it too, and refuses what cannot work."""

from dataclasses import dataclass

import numpy as np

from entropick.services.errors import InvalidError, Notice, listed
from entropick.services.items import Split
from entropick.services.lessons import deal, standard_lesson
from entropick.services.options import EvaluationOptions, ModelOptions, Purpose, SelectionOptions
from entropick.services.selection.plan import Plan, can_learn, eligible_rows
from entropick.services.selection.scorer_choice import choose_scorer
from entropick.services.settings import Settings
from entropick.services.store.snapshots import NO_LABEL, Snapshot
from entropick.services.strategies.registry import STRATEGIES

# The paper's split, in tenths.
TRAIN, VALIDATION, CANDIDATES = 4, 1, 5
DEFAULT_STRATEGIES = {
    "train": ["auto", "min_entropy", "mixed_entropy", "max_entropy"],
    "label": ["auto", "max_entropy"],
}
DEFAULT_SIZES = {"train": [100, 250, 500, 1000, 2500], "label": [100, 200, 400]}
ENOUGH_VALIDATION = 200
SCARCE = 5
MAX_ROUNDS = 200


@dataclass(frozen=True)
class Splits:
    """Rows, all labeled."""

    train: np.ndarray
    validation: np.ndarray
    candidates: np.ndarray


@dataclass(frozen=True)
class Design:
    splits: Splits
    purpose: Purpose
    strategies: list[str]
    sizes: list[int]
    round_size: int
    notices: list[Notice]


def make_design(snapshot: Snapshot, options: EvaluationOptions, settings: Settings) -> Design:
    offered = snapshot.rows(Split.CANDIDATE)
    unlabeled = int((snapshot.labels[offered] == NO_LABEL).sum())
    pruned = snapshot.came_plainly_labeled and not len(offered)
    purpose = options.purpose or ("train" if pruned or (len(offered) and not unlabeled) else "label")
    notices = []
    if pruned or options.simulate:
        splits = _papers_split(snapshot, options.seed)
        if not pruned:
            detail = (
                "This is a simulation on the labeled items alone, split anew into train, validation and candidates."
            )
            notices.append(Notice("simulated", detail))
    elif unlabeled == len(offered):
        raise _no_labels_to_reveal(snapshot, len(offered), unlabeled)
    else:
        splits = _own_split(snapshot, options)
        if unlabeled:
            notices.append(Notice("unlabeled_left_out", f"{unlabeled} candidates have no label, and were left out."))
    splits = _trimmed(snapshot, splits, options)
    _require_two_classes(snapshot, splits)

    strategies = options.strategies or DEFAULT_STRATEGIES[purpose]
    scorer = choose_scorer(
        snapshot.recast(**vars(splits)), splits.candidates, options.model, settings, cnn_by_default=True
    )
    if purpose == "train" and not can_learn(snapshot, splits.train) and not scorer.brought_probabilities:
        stuck = [name for name in strategies if name != "auto" and STRATEGIES[name].needs_model]
        if stuck and options.strategies:
            raise InvalidError(
                "two_classes_needed",
                f"For purpose train, {stuck[0]} needs train items of at least two classes. Set simulate to split the "
                "labeled items 40/10/50, or ask for purpose label, which can start without labels.",
            )
        strategies = [name for name in strategies if name not in stuck]
        detail = "No train items teach a scorer, so the picks are a cold start. simulate sets some aside for that."
        notices.append(Notice("cold_start", detail))

    available = len(splits.candidates)
    if options.duplicates == "drop":
        available = len(np.unique(snapshot.text_hashes[splits.candidates]))
    sizes = options.sizes or _default_sizes(purpose, available)
    if too_large := [size for size in sizes if size > available]:
        detail = f"Only {available} candidates can be picked, so that stands in for size {listed(too_large)}."
        notices.append(Notice("fewer_than_requested", detail))
    sizes = sorted({min(size, available) for size in sizes})
    round_size = options.round_size or max(min(50, -(-sizes[0] // 2)), sizes[-1] // 20)
    if purpose == "label" and sizes[-1] > MAX_ROUNDS * round_size:
        raise InvalidError("too_many_rounds", f"A loop has at most {MAX_ROUNDS} rounds. Raise round_size.")
    strategies = list(dict.fromkeys(["random", *strategies]))
    return Design(splits, purpose, strategies, sizes, round_size, notices + cautions(snapshot, splits, options.repeats))


def cautions(snapshot: Snapshot, splits: Splits, repeats: int) -> list[Notice]:
    notices = []
    if (count := len(splits.validation)) < ENOUGH_VALIDATION:
        detail = f"Only {count} items measure the successor, and the intervals do not count the luck of that sample."
        notices.append(Notice("small_validation", f"{detail} More labels would settle it."))
    measured = np.bincount(snapshot.labels[splits.validation], minlength=len(snapshot.classes))
    if scarce := [snapshot.classes[n] for n in np.unique(snapshot.labels[splits.candidates]) if measured[n] < SCARCE]:
        notices.append(Notice("scarce_class", f"Under {SCARCE} validation items measure {listed(scarce)}."))
    if repeats == 1:
        notices.append(Notice("no_intervals", "One repeat gives no interval, so no win can be told from luck."))
    return notices


def _default_sizes(purpose: Purpose, available: int) -> list[int]:
    sizes = [size for size in DEFAULT_SIZES[purpose] if size <= available / 2]
    return sizes if len(sizes) > 1 else [max(1, available // parts) for parts in (8, 4, 2)]


def _divide(snapshot: Snapshot, rows: np.ndarray, shares: list[int], seed: int) -> list[np.ndarray]:
    """Each class in these shares. Copies of a text stay together, and a class's only item goes to the last share."""
    if not len(rows):
        return [rows] * len(shares)
    places, sizes = deal(snapshot, rows, seed)
    bounds = np.cumsum(shares[:-1]) / sum(shares)
    part = (places[:, None] >= np.round(sizes[:, None] * bounds)).sum(axis=1)
    return [rows[part == number] for number in range(len(shares))]


def _papers_split(snapshot: Snapshot, seed: int) -> Splits:
    rows = np.r_[snapshot.rows(Split.TRAIN), snapshot.rows(Split.CANDIDATE)]
    rows, validation = rows[snapshot.labels[rows] != NO_LABEL], snapshot.rows(Split.VALIDATION)
    if len(validation):
        train, candidates = _divide(snapshot, rows, [TRAIN, CANDIDATES], seed)
        return Splits(train, validation, candidates)
    return Splits(*_divide(snapshot, rows, [TRAIN, VALIDATION, CANDIDATES], seed))


def _own_split(snapshot: Snapshot, options: EvaluationOptions) -> Splits:
    candidates = snapshot.rows(Split.CANDIDATE)
    candidates = candidates[snapshot.labels[candidates] != NO_LABEL]
    lesson = standard_lesson(snapshot.without_candidate_labels(), (options.model or ModelOptions()).seed)
    if len(lesson.validation_rows):
        return Splits(lesson.rows, lesson.validation_rows, candidates)
    return Splits(lesson.rows, *_divide(snapshot, candidates, [VALIDATION, CANDIDATES], options.seed))


def _trimmed(snapshot: Snapshot, splits: Splits, options: EvaluationOptions) -> Splits:
    train, candidates = splits.train, splits.candidates
    if options.initial_labels is not None:
        train = snapshot.shuffled(train, options.seed)[: options.initial_labels]
    if options.duplicates == "drop":
        hashes = snapshot.text_hashes
        candidates = candidates[~np.isin(hashes[candidates], hashes[np.r_[train, splits.validation]])]
        return Splits(train, _unseen(snapshot, splits.validation, train), candidates)
    return Splits(train, splits.validation, candidates)


def _unseen(snapshot: Snapshot, validation: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """The validation rows that are no copy of a text that may be trained on, if there are any."""
    unseen = validation[~np.isin(snapshot.text_hashes[validation], snapshot.text_hashes[taught])]
    return unseen if len(unseen) else validation


def _require_two_classes(snapshot: Snapshot, splits: Splits) -> None:
    taught, measured = (snapshot.labels[rows] for rows in (np.r_[splits.train, splits.candidates], splits.validation))
    classes = min(len(np.unique(taught)), len(np.unique(measured)))
    if classes < 2 or not len(splits.candidates):
        raise InvalidError(
            "too_few_labels",
            f"An evaluation needs labeled items of two classes, both to pick and to validate on. This one would have "
            f"{len(splits.candidates)} to pick and {len(measured)} to validate on, and {classes} class(es) in one. "
            "Label more items: a few hundred give a useful answer.",
        )


def _no_labels_to_reveal(snapshot: Snapshot, candidates: int, unlabeled: int) -> InvalidError:
    labeled = int((snapshot.labels != NO_LABEL).sum())
    missing = f"{unlabeled} of the {candidates} candidates have none" if candidates else "the pool has no candidates"
    return InvalidError(
        "candidate_labels_needed",
        f"An evaluation reveals the labels of its picks, and {missing}. You can simulate on the pool's {labeled} "
        "labeled items instead: ask for an evaluation with simulate: true, or run `entropick evaluate --simulate`.",
    )


def check_picks_can_be_evaluated(snapshot: Snapshot, plan: Plan, options: SelectionOptions) -> None:
    unlabeled = int((snapshot.labels[plan.rows] == NO_LABEL).sum())
    if unlabeled or not len(plan.rows):
        raise _no_labels_to_reveal(snapshot, len(plan.rows), unlabeled)
    available = len(eligible_rows(plan, options, np.empty(0, int))) - len(set(options.exclude))
    if len(np.unique(snapshot.labels[np.r_[plan.rows, snapshot.rows(Split.TRAIN)]])) < 2:
        raise InvalidError("too_few_labels", "An evaluation needs labeled items of two classes.")
    if not len(_measuring_rows(plan, options)) and available - options.size < 2:
        raise InvalidError(
            "too_few_labels",
            "The pool has no validation items, and this size leaves no candidates to stand in for them. Pick fewer, "
            "or add items with split validation.",
        )


def _measuring_rows(plan: Plan, options: SelectionOptions) -> np.ndarray:
    if plan.pruning:
        return plan.snapshot.rows(Split.VALIDATION)
    return standard_lesson(plan.snapshot, (options.model or ModelOptions()).seed).validation_rows


def split_around_picks(
    snapshot: Snapshot, plan: Plan, options: SelectionOptions, offered: np.ndarray, picks: np.ndarray
) -> tuple[Splits, list[Notice]]:
    """Splits for judging picks that are already made, from the `offered` rows."""
    validation, notices = _measuring_rows(plan, options), []
    if not len(validation):
        hashes = snapshot.text_hashes
        rest = snapshot.shuffled(offered[~np.isin(offered, picks)], options.seed, 1, 1)
        validation = rest[np.argsort(np.isin(hashes[rest], hashes[picks]), kind="stable")][
            : max(1, min(len(offered) // 6, len(rest) // 2))
        ]
        detail = "The pool has no validation items, so some that were not picked stand in, which can bias the result."
        notices.append(Notice("validation_from_leftovers", f"{detail} A separate evaluation has no such bias."))
    train = np.empty(0, int) if plan.pruning else np.setdiff1d(snapshot.rows(Split.TRAIN), validation)
    candidates = np.setdiff1d(offered, validation)
    return Splits(train, _unseen(snapshot, validation, np.r_[train, candidates]), candidates), notices
