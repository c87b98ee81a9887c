"""Which labeled rows a model learns from, and which measure it."""

from dataclasses import dataclass

import numpy as np

from entropick.services.items import Split
from entropick.services.store.snapshots import Snapshot, scramble

PLENTY_OF_LABELS = 200
VALIDATION_SHARE = 0.1
MAX_VALIDATION = 5000


@dataclass(frozen=True)
class Lesson:
    """Rows are in an order that follows from their content, so the order of the file changes no weight."""

    classes: list[str]
    rows: np.ndarray
    labels: np.ndarray
    validation_rows: np.ndarray
    validation_labels: np.ndarray

    def folds(self, text_hashes: np.ndarray, count: int) -> list["Lesson"]:
        """Lessons that each hold out a part of this one's rows. Copies of a text stay together."""
        hashes = text_hashes[self.rows]
        _, first, text = np.unique(hashes, return_index=True, return_inverse=True)
        turns = np.empty(len(first), int)
        turns[np.argsort(self.labels[first], kind="stable")] = np.arange(len(first))
        fold_of = turns[text] % count
        return [
            Lesson(self.classes, self.rows[~held], self.labels[~held], self.rows[held], self.labels[held])
            for held in (fold_of == fold for fold in np.unique(fold_of))
        ]


def make_lesson(snapshot: Snapshot, rows: np.ndarray, validation_rows: np.ndarray) -> Lesson:
    rows, validation_rows = (
        part[np.lexsort((snapshot.labels[part], snapshot.text_hashes[part]))] for part in (rows, validation_rows)
    )
    return Lesson(snapshot.classes, rows, snapshot.labels[rows], validation_rows, snapshot.labels[validation_rows])


def deal(snapshot: Snapshot, rows: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Shuffle each class's distinct texts, and give each row (its place in its class, that class's size).

    Copies of a text get one place, so that no split leaves a text on both sides.
    """
    shuffled = snapshot.shuffled(rows, seed)
    shuffled = shuffled[np.argsort(snapshot.labels[shuffled], kind="stable")]
    hashes, first = np.unique(snapshot.text_hashes[shuffled], return_index=True)
    labels = snapshot.labels[shuffled[first]]
    sizes = np.bincount(labels)
    places = np.empty(len(first), np.int64)
    places[np.argsort(first)] = np.arange(len(first))
    places -= (np.cumsum(sizes) - sizes)[labels]
    text = np.searchsorted(hashes, snapshot.text_hashes[rows])
    return places[text], sizes[labels][text]


def standard_lesson(snapshot: Snapshot, seed: int) -> Lesson:
    """The pool's own splits. With no validation items and plenty of labels, a share of each class is held out."""
    rows, validation_rows = snapshot.rows(Split.TRAIN), snapshot.rows(Split.VALIDATION)
    if len(validation_rows) or len(rows) < PLENTY_OF_LABELS:
        return make_lesson(snapshot, rows, validation_rows)
    places, sizes = deal(snapshot, rows, seed)
    # A rounded tenth is never a class's last item.
    held = places < np.round(sizes * min(VALIDATION_SHARE, MAX_VALIDATION / len(rows)))
    return make_lesson(snapshot, rows[~held], rows[held])


def fold_lessons(snapshot: Snapshot, rows: np.ndarray, count: int, seed: int) -> list[Lesson]:
    """Lessons whose validation rows, together, are all of `rows`."""
    return make_lesson(snapshot, rows, rows[:0]).folds(scramble(snapshot.text_hashes + np.uint64(seed)), count)
