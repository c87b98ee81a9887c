"""Decide which labeled rows a model learns from, and which ones measure it."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..items import Split
from ..tasks.single_label import SINGLE_LABEL
from ..tasks.task import Task
from .hashing import scramble
from .snapshot import NO_ROWS, Snapshot

LEAST_LABELS_TO_HOLD_OUT = 200
VALIDATION_FRACTION = 0.1
MAX_VALIDATION = 5000


@dataclass(frozen=True)
class TrainingSet:
    """The rows' order follows from their content, so the order of the uploaded file changes no weight."""

    classes: list[str]
    rows: np.ndarray  # (examples,)
    labels: np.ndarray  # (examples,) positions in `label_sets`
    validation_rows: np.ndarray = field(default_factory=NO_ROWS.copy)
    validation_labels: np.ndarray = field(default_factory=NO_ROWS.copy)

    task: Task = SINGLE_LABEL
    label_sets: np.ndarray | None = None  # (labels, classes) bool. By default, a label is a position in `classes`.

    def memberships_of(self, labels: np.ndarray) -> np.ndarray:
        return (np.eye(len(self.classes), dtype=bool) if self.label_sets is None else self.label_sets)[labels]

    @property
    def memberships(self) -> np.ndarray:
        """Return (examples, classes) bool."""
        return self.memberships_of(self.labels)

    def folds(self, text_hashes: np.ndarray, count: int) -> list["TrainingSet"]:
        """Make stratified cross-validation folds. Copies of a text stay in one fold."""
        _, first_rows, text_of_row = np.unique(text_hashes[self.rows], return_index=True, return_inverse=True)
        by_class = np.argsort(self.labels[first_rows], kind="stable")  # (texts,)
        fold_of_text = np.empty(len(by_class), int)
        fold_of_text[by_class] = np.arange(len(by_class)) % count
        fold_of_row = fold_of_text[text_of_row]  # (examples,)
        return [self._holding_out(fold_of_row == fold) for fold in np.unique(fold_of_row)]

    def _holding_out(self, held: np.ndarray) -> "TrainingSet":
        kept = {"rows": self.rows[~held], "labels": self.labels[~held]}
        return replace(self, validation_rows=self.rows[held], validation_labels=self.labels[held], **kept)


def make_training_set(snapshot: Snapshot, rows: np.ndarray, validation_rows: np.ndarray = NO_ROWS) -> TrainingSet:
    def by_content(unordered: np.ndarray) -> np.ndarray:
        return unordered[np.lexsort((snapshot.labels[unordered], snapshot.text_hashes[unordered]))]

    rows = by_content(rows)
    validation_rows = by_content(validation_rows)
    examples = (rows, snapshot.labels[rows], validation_rows, snapshot.labels[validation_rows])
    return TrainingSet(snapshot.classes, *examples, snapshot.task, snapshot.label_sets)


def rank_within_class(snapshot: Snapshot, rows: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Shuffle each class's distinct texts. Return each row's rank in its class, and that class's number of texts.

    Copies of a text get one rank, so a split by rank never leaves a text on both sides.
    """
    strata, shuffled = snapshot.task.strata(snapshot.labels), snapshot.shuffled(rows, seed)
    shuffled = shuffled[np.argsort(strata[shuffled], kind="stable")]  # (rows,) class by class
    hashes, first_places = np.unique(snapshot.text_hashes[shuffled], return_index=True)  # (texts,) each
    labels = strata[shuffled[first_places]]  # (texts,)
    class_sizes = np.bincount(labels)  # (classes,)
    class_starts = np.cumsum(class_sizes) - class_sizes

    ranks = np.empty(len(hashes), np.int64)  # (texts,)
    ranks[np.argsort(first_places)] = np.arange(len(hashes))
    ranks -= class_starts[labels]

    text_of_row = np.searchsorted(hashes, snapshot.text_hashes[rows])  # (rows,)
    return ranks[text_of_row], class_sizes[labels[text_of_row]]


def default_training_set(
    snapshot: Snapshot, seed: int, least_to_hold_out: int = LEAST_LABELS_TO_HOLD_OUT
) -> TrainingSet:
    """Follow the pool's own splits. With no validation items and many labels, hold out a tenth of each class."""
    rows = snapshot.rows(Split.TRAIN)
    validation_rows = snapshot.rows(Split.VALIDATION)
    if len(validation_rows) or len(rows) < least_to_hold_out:
        return make_training_set(snapshot, rows, validation_rows)
    ranks, class_sizes = rank_within_class(snapshot, rows, seed)
    fraction = min(VALIDATION_FRACTION, MAX_VALIDATION / len(rows))
    held = ranks < np.round(class_sizes * fraction)  # Rounding never takes a class's last item.
    return make_training_set(snapshot, rows[~held], rows[held])


def cross_validation_folds(snapshot: Snapshot, rows: np.ndarray, count: int, seed: int) -> list[TrainingSet]:
    """Return training sets whose validation rows, together, are all of `rows`."""
    seeded_hashes = scramble(snapshot.text_hashes + np.uint64(seed))
    return make_training_set(snapshot, rows).folds(seeded_hashes, count)
