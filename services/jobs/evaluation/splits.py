"""Decide which rows an evaluation trains its scorer on, picks from and measures on."""

from dataclasses import dataclass

import numpy as np

from ...dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ...dataset.training_sets import cross_validation_folds, default_training_set, rank_within_class
from ...errors import InvalidError, counted
from ...items import Split
from .request import EvaluationOptions

# This is the paper's split, in tenths.
TRAIN, VALIDATION, CANDIDATES = 4, 1, 5
FOLDS = 5


@dataclass(frozen=True)
class Splits:
    """Rows of the pool, all of which have labels."""

    train: np.ndarray
    validation: np.ndarray
    candidates: np.ndarray

    def applied_to(self, snapshot: Snapshot) -> Snapshot:
        return snapshot.with_splits(self.train, self.validation, self.candidates)

    def for_picking(self, snapshot: Snapshot, options: EvaluationOptions) -> Snapshot:
        """Return the pool as a selection gets it. To prune, it holds the candidates alone, as train items."""
        return snapshot.with_splits(self.candidates, NO_ROWS, NO_ROWS) if options.prune else self.applied_to(snapshot)


def _divide(snapshot: Snapshot, rows: np.ndarray, proportions: list[int], seed: int) -> list[np.ndarray]:
    """Divide each class in these proportions. Copies of a text stay together. A lone item joins the last split."""
    if not len(rows):
        return [rows] * len(proportions)
    ranks, class_sizes = rank_within_class(snapshot, rows, seed)  # (rows,) each
    cut_fractions = np.cumsum(proportions[:-1]) / sum(proportions)
    cuts = np.round(class_sizes[:, None] * cut_fractions)  # (rows, cuts) in each row's own class
    cuts_passed = (ranks[:, None] >= cuts).sum(axis=1)
    return [rows[cuts_passed == number] for number in range(len(proportions))]


def _labeled(snapshot: Snapshot, rows: np.ndarray) -> np.ndarray:
    return rows[snapshot.labels[rows] != NO_LABEL]


def divisible_rows(snapshot: Snapshot) -> np.ndarray:
    """Return the labeled rows that an evaluation may give new roles. The pool's validation items keep theirs."""
    return _labeled(snapshot, np.r_[snapshot.rows(Split.TRAIN), snapshot.rows(Split.CANDIDATE)])


def fold_splits(snapshot: Snapshot, options: EvaluationOptions, repeat: int) -> Splits:
    """Measure this repeat on one fold. Once each fold has had its turn, the labels are dealt anew."""
    deal, fold = divmod(repeat, FOLDS)
    rows, seed = divisible_rows(snapshot), options.seed + deal
    if len(np.unique(snapshot.text_hashes[rows])) < FOLDS:
        return Splits(NO_ROWS, NO_ROWS, rows)
    training_set = cross_validation_folds(snapshot, rows, FOLDS, seed)[fold]
    rest, validation = np.sort(training_set.rows), np.sort(training_set.validation_rows)
    if options.prune:
        return Splits(NO_ROWS, validation, rest)
    train, candidates = _divide(snapshot, rest, [TRAIN, CANDIDATES], seed)
    return Splits(train, validation, candidates)


def pruning_splits(snapshot: Snapshot, seed: int) -> Splits:
    """Make candidates of all labeled rows but those that measure."""
    splits = papers_splits(snapshot, seed)
    return Splits(NO_ROWS, splits.validation, np.sort(np.r_[splits.train, splits.candidates]))


def papers_splits(snapshot: Snapshot, seed: int) -> Splits:
    """Divide all labeled rows anew. The pool's validation items, if it has any, keep their role."""
    rows = divisible_rows(snapshot)
    validation = snapshot.rows(Split.VALIDATION)
    if len(validation):
        train, candidates = _divide(snapshot, rows, [TRAIN, CANDIDATES], seed)
        return Splits(train, validation, candidates)
    return Splits(*_divide(snapshot, rows, [TRAIN, VALIDATION, CANDIDATES], seed))


def pools_own_splits(snapshot: Snapshot, options: EvaluationOptions) -> Splits:
    """Keep the pool's splits. Where it has no validation items to spare, some candidates stand in."""
    candidates = _labeled(snapshot, snapshot.rows(Split.CANDIDATE))
    training_set = default_training_set(snapshot.without_candidate_labels(), options.model_or_default.seed)
    if len(training_set.validation_rows):
        return Splits(training_set.rows, training_set.validation_rows, candidates)
    return Splits(training_set.rows, *_divide(snapshot, candidates, [VALIDATION, CANDIDATES], options.seed))


def trimmed(snapshot: Snapshot, splits: Splits, options: EvaluationOptions) -> Splits:
    """Apply `initial_labels`, and keep copies of a text from playing two roles."""
    train = splits.train
    if options.initial_labels is not None:
        train = snapshot.shuffled(train, options.seed)[: options.initial_labels]
    if options.duplicates == "keep":
        return Splits(train, splits.validation, splits.candidates)
    hashes = snapshot.text_hashes
    is_copy = np.isin(hashes[splits.candidates], hashes[np.r_[train, splits.validation]])
    return Splits(train, unseen_rows(snapshot, splits.validation, train), splits.candidates[~is_copy])


def unseen_rows(snapshot: Snapshot, validation: np.ndarray, trainable: np.ndarray) -> np.ndarray:
    """Return the validation rows that copy no text of `trainable`. If there are none, give them all."""
    is_copy = np.isin(snapshot.text_hashes[validation], snapshot.text_hashes[trainable])
    return validation if is_copy.all() else validation[~is_copy]


def require_two_classes(snapshot: Snapshot, splits: Splits) -> None:
    trainable_classes = np.unique(snapshot.labels[np.r_[splits.train, splits.candidates]])
    measured_classes = np.unique(snapshot.labels[splits.validation])
    fewest = min(len(trainable_classes), len(measured_classes))
    if fewest < 2 or not len(splits.candidates):
        labels = snapshot.labels[snapshot.labels != NO_LABEL]
        label_count, class_count = len(labels), len(np.unique(labels))
        raise InvalidError(
            "too_few_labels",
            "An evaluation needs labeled texts of two classes, both to pick and to measure on. This one would have "
            f"{len(splits.candidates):,} to pick and {len(splits.validation):,} to measure on, and "
            f"{counted(fewest, 'class', 'classes')} in one. The pool has {counted(label_count, 'label')} of "
            f"{counted(class_count, 'class', 'classes')}, and a class is only measured once it has about "
            f"{TRAIN + VALIDATION + CANDIDATES}. Label more texts of the commonest classes, or merge some.",
            candidates=len(splits.candidates),
            validation=len(splits.validation),
            labeled=label_count,
            class_count=class_count,
        )


def no_labels_to_reveal(snapshot: Snapshot, candidates: int, unlabeled: int) -> InvalidError:
    labeled = int((snapshot.labels != NO_LABEL).sum())
    missing = f"those are missing for {unlabeled:,} of {candidates:,} texts" if candidates else "none is left to pick"
    if labeled:
        remedy = (
            f"You can simulate on the pool's {counted(labeled, 'labeled text')} instead: ask for an evaluation with "
            "simulate: true, or run `entropick evaluate --simulate`."
        )
    else:
        remedy = "The pool has no labels. Label some texts, or upload the file again and name its label column."
    return InvalidError(
        "candidate_labels_needed",
        f"An evaluation reveals the labels of its picks, and {missing}. {remedy}",
        candidates=candidates,
        unlabeled=unlabeled,
        labeled=labeled,
    )
