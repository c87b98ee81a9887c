"""Which rows an evaluation teaches with, picks from and measures on."""

from dataclasses import dataclass

import numpy as np

from entropick.services.errors import InvalidError
from entropick.services.items import Split
from entropick.services.lessons import deal, standard_lesson
from entropick.services.options import EvaluationOptions, ModelOptions
from entropick.services.store.snapshots import NO_LABEL, Snapshot

# The paper's split, in tenths.
TRAIN, VALIDATION, CANDIDATES = 4, 1, 5


@dataclass(frozen=True)
class Splits:
    """Rows, all labeled."""

    train: np.ndarray
    validation: np.ndarray
    candidates: np.ndarray


def _divide(snapshot: Snapshot, rows: np.ndarray, shares: list[int], seed: int) -> list[np.ndarray]:
    """Each class in these shares. Copies of a text stay together, and a class's only item goes to the last share."""
    if not len(rows):
        return [rows] * len(shares)
    places, sizes = deal(snapshot, rows, seed)
    bounds = np.cumsum(shares[:-1]) / sum(shares)
    part = (places[:, None] >= np.round(sizes[:, None] * bounds)).sum(axis=1)
    return [rows[part == number] for number in range(len(shares))]


def papers_split(snapshot: Snapshot, seed: int) -> Splits:
    rows = np.r_[snapshot.rows(Split.TRAIN), snapshot.rows(Split.CANDIDATE)]
    rows, validation = rows[snapshot.labels[rows] != NO_LABEL], snapshot.rows(Split.VALIDATION)
    if len(validation):
        train, candidates = _divide(snapshot, rows, [TRAIN, CANDIDATES], seed)
        return Splits(train, validation, candidates)
    return Splits(*_divide(snapshot, rows, [TRAIN, VALIDATION, CANDIDATES], seed))


def own_split(snapshot: Snapshot, options: EvaluationOptions) -> Splits:
    candidates = snapshot.rows(Split.CANDIDATE)
    candidates = candidates[snapshot.labels[candidates] != NO_LABEL]
    lesson = standard_lesson(snapshot.without_candidate_labels(), (options.model or ModelOptions()).seed)
    if len(lesson.validation_rows):
        return Splits(lesson.rows, lesson.validation_rows, candidates)
    return Splits(lesson.rows, *_divide(snapshot, candidates, [VALIDATION, CANDIDATES], options.seed))


def trimmed(snapshot: Snapshot, splits: Splits, options: EvaluationOptions) -> Splits:
    train, candidates = splits.train, splits.candidates
    if options.initial_labels is not None:
        train = snapshot.shuffled(train, options.seed)[: options.initial_labels]
    if options.duplicates == "drop":
        hashes = snapshot.text_hashes
        candidates = candidates[~np.isin(hashes[candidates], hashes[np.r_[train, splits.validation]])]
        return Splits(train, unseen_rows(snapshot, splits.validation, train), candidates)
    return Splits(train, splits.validation, candidates)


def unseen_rows(snapshot: Snapshot, validation: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """The validation rows that are no copy of a text that may be trained on, if there are any."""
    unseen = validation[~np.isin(snapshot.text_hashes[validation], snapshot.text_hashes[taught])]
    return unseen if len(unseen) else validation


def require_two_classes(snapshot: Snapshot, splits: Splits) -> None:
    taught, measured = (snapshot.labels[rows] for rows in (np.r_[splits.train, splits.candidates], splits.validation))
    classes = min(len(np.unique(taught)), len(np.unique(measured)))
    if classes < 2 or not len(splits.candidates):
        raise InvalidError(
            "too_few_labels",
            f"An evaluation needs labeled items of two classes, both to pick and to validate on. This one would have "
            f"{len(splits.candidates)} to pick and {len(measured)} to validate on, and {classes} class(es) in one. "
            "Label more items: a few hundred give a useful answer.",
        )


def no_labels_to_reveal(snapshot: Snapshot, candidates: int, unlabeled: int) -> InvalidError:
    labeled = int((snapshot.labels != NO_LABEL).sum())
    missing = f"{unlabeled} of the {candidates} candidates have none" if candidates else "the pool has no candidates"
    return InvalidError(
        "candidate_labels_needed",
        f"An evaluation reveals the labels of its picks, and {missing}. You can simulate on the pool's {labeled} "
        "labeled items instead: ask for an evaluation with simulate: true, or run `entropick evaluate --simulate`.",
    )
