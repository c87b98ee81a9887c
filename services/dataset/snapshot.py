"""A pool at one version. An item's position in the pool is its row in every array.

A label is a number that stands for a set of classes. With one label for a text, it is its class's position.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from ..items import LabelValue, Split, label_key, normalized_label
from ..tasks.task import Task
from .hashing import scramble

NO_LABEL = -1
NO_CONFIDENCE = -1.0
NO_ROWS = np.empty(0, int)


@dataclass(frozen=True)
class ProvidedVectors:
    """The embeddings and probabilities that the user sent with the items."""

    has_embedding: np.ndarray  # (items,) bool
    has_probabilities: np.ndarray  # (items,) bool
    embedding_size: int
    probability_classes: list[str]


@dataclass(frozen=True)
class Snapshot:
    version: int
    classes: list[str]
    named_classes: dict[str, str | None]  # those that a user declared, added or described, with their descriptions
    task: Task
    label_sets: np.ndarray  # (labels, classes) bool: the classes that each label stands for
    labels: np.ndarray  # (items,) a position in `label_sets`, or NO_LABEL
    splits: np.ndarray  # (items,) a `Split`
    suggestions: np.ndarray  # (items,) a model's label, as in `labels`
    suggestion_confidences: np.ndarray  # (items,) from 0 to 1, or NO_CONFIDENCE
    settled: np.ndarray  # (items,) bool: a reviewer has had the final word
    text_hashes: np.ndarray  # (items,) uint64
    id_hashes: np.ndarray  # (items,) uint64
    blank: np.ndarray  # (items,) bool
    provided: ProvidedVectors
    # Every item was uploaded with a label and without a split, so the user wants the pool pruned.
    uploaded_fully_labeled: bool
    segment_bounds: np.ndarray  # (segments + 1,) the first row of each segment, and then the number of items
    segment_stamps: list[str]

    def rows(self, split: Split) -> np.ndarray:
        """Return a split's usable rows. They are not blank, and they have a label unless they are candidates."""
        usable = (self.splits == split) & ~self.blank
        if split != Split.CANDIDATE:
            usable &= self.labels != NO_LABEL
        return np.flatnonzero(usable)

    @property
    def is_for_pruning(self) -> bool:
        """Tell whether the pool came fully labeled, and has had no candidate added since."""
        return self.uploaded_fully_labeled and not len(self.rows(Split.CANDIDATE))

    @property
    def candidates_are_labeled(self) -> bool:
        candidates = self.rows(Split.CANDIDATE)
        return len(candidates) > 0 and bool((self.labels[candidates] != NO_LABEL).all())

    def has_split(self, *splits: Split) -> np.ndarray:
        """Tell for each item whether it has a text, and one of these splits."""
        return np.isin(self.splits, splits) & ~self.blank

    @property
    def is_counted(self) -> np.ndarray:
        """Tell for each item whether a finished pool must have a label for it: it is not blank, skipped or deleted."""
        return self.has_split(Split.CANDIDATE, Split.TRAIN, Split.VALIDATION)

    @property
    def is_open(self) -> np.ndarray:
        """Tell for each item whether it is counted, and has no label from a person."""
        return self.is_counted & (self.labels == NO_LABEL)

    def can_learn_from(self, rows: np.ndarray) -> bool:
        return are_enough_to_learn(self.labels[rows], self.text_hashes[rows])

    def memberships(self, rows: np.ndarray) -> np.ndarray:
        """Return (rows, classes) bool."""
        return memberships_of(self.label_sets, self.labels[rows])

    def has_class(self, name: str) -> np.ndarray:
        """Tell for each item whether its label holds this class."""
        return memberships_of(self.label_sets[:, [self.classes.index(name)]], self.labels)[:, 0]

    def class_counts(self, rows: np.ndarray) -> np.ndarray:
        """Count the classes of rows that all have a label. The result is (classes,)."""
        return self._count_classes(self.labels[rows])

    def _count_classes(self, labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels, minlength=len(self.label_sets)) @ self.label_sets

    def labels_of(self, labels: Sequence[LabelValue]) -> np.ndarray:
        """Find labels, given by their classes' names, among the pool's. One that the pool lacks gives NO_LABEL."""
        own = (list(compress(self.classes, members)) for members in self.label_sets.tolist())
        number_of = {label_key(label): number for number, label in enumerate(own)}
        return np.array([number_of.get(label_key(label), NO_LABEL) for label in labels], int)

    def in_own_classes(self, memberships: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """Rearrange a model's decisions by the pool's classes, and leave out those that the pool lacks."""
        own = np.zeros((len(memberships), len(self.classes) + 1), bool)
        own[:, self.positions_of_classes(names)] = memberships  # NO_LABEL takes the spare last column.
        return own[:, :-1]

    def positions_of_classes(self, names: Sequence[str]) -> np.ndarray:
        """Find a model's classes among the pool's. One that the pool lacks gives NO_LABEL."""
        position_of = {normalized_label(name): position for position, name in enumerate(self.classes)}
        return np.array([position_of.get(normalized_label(name), NO_LABEL) for name in names], int)

    def with_splits(self, train: np.ndarray, validation: np.ndarray, candidates: np.ndarray) -> Self:
        """Return the pool as it would be with these splits. All other rows are skipped."""
        splits = np.full_like(self.splits, Split.SKIPPED)
        splits[train] = Split.TRAIN
        splits[validation] = Split.VALIDATION
        splits[candidates] = Split.CANDIDATE
        labels = np.where(splits == Split.SKIPPED, NO_LABEL, self.labels)
        return replace(self, splits=splits, labels=labels, uploaded_fully_labeled=False)

    def without_candidate_labels(self) -> Self:
        """Return all that a selection may know. An undeclared class that only candidates have is hidden too."""
        labels = np.where(self.splits == Split.CANDIDATE, NO_LABEL, self.labels)
        named = [number for number, name in enumerate(self.classes) if name in self.named_classes]
        # One or two suggestions of a class are more likely a model's slip, or free text, than a class.
        is_kept = self._count_classes(self.suggestions[self.suggestions != NO_LABEL]) > 2  # (classes,)
        is_kept |= self._count_classes(labels[labels != NO_LABEL]) > 0
        is_kept[named] = True
        if is_kept.all():
            return replace(self, labels=labels)
        kept_labels = np.flatnonzero(~self.label_sets[:, ~is_kept].any(axis=1))
        return replace(
            self,
            classes=list(compress(self.classes, is_kept)),
            label_sets=self.label_sets[kept_labels][:, is_kept],
            labels=renumber(labels, kept_labels, len(self.label_sets)),
            suggestions=renumber(self.suggestions, kept_labels, len(self.label_sets)),
        )

    def without_provided_probabilities(self) -> Self:
        """Hide the items' own probabilities, for work in which a model must learn from the labels."""
        return replace(self, provided=replace(self.provided, has_probabilities=np.zeros_like(self.blank)))

    def shuffled(self, rows: np.ndarray, *seeds: int) -> np.ndarray:
        """Put `rows` in a random order that depends on their texts and the seeds, never on their order in the file."""
        salt = np.random.SeedSequence(seeds).generate_state(1, np.uint64)
        keys = scramble(self.text_hashes[rows] ^ salt)  # (rows,) equal for copies of a text
        order = np.argsort(keys)
        same_as_next = keys[order[1:]] == keys[order[:-1]]
        if not same_as_next.any():
            return rows[order]

        # Copies of a text must scatter like any other items. Number them by their ids, and mix that number in.
        is_copy = np.r_[same_as_next, False] | np.r_[False, same_as_next]
        copies = order[is_copy]  # (copies,) positions in `rows`
        id_keys = scramble(self.id_hashes[rows[copies]] ^ salt)
        copies = copies[np.lexsort((id_keys, keys[copies]))]
        first_of_text = np.searchsorted(keys[copies], keys[copies])
        copy_numbers = np.arange(len(copies)) - first_of_text
        keys[copies] ^= scramble(copy_numbers.astype(np.uint64))
        return rows[np.argsort(keys)]


def are_enough_to_learn(labels: np.ndarray, text_hashes: np.ndarray) -> bool:
    """Tell whether these examples have two different labels, and more than one text."""
    return bool(len(labels) and np.ptp(labels) and np.ptp(text_hashes))


def memberships_of(label_sets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`label_sets` is (labels, classes) bool. Return (rows, classes), in which a row without a label has no class."""
    return np.pad(label_sets, ((0, 1), (0, 0)))[labels]  # NO_LABEL takes the added row.


def distinct_sets(memberships: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the label sets that occur, in an order that follows from their classes alone, and each row's label."""
    packed = np.packbits(np.pad(memberships, ((0, 0), (0, 1))), axis=1)  # The padding gives even no classes a byte.
    keys = np.ascontiguousarray(~packed).view(f"V{packed.shape[1]}")[:, 0]  # Inverted, the first class sorts first.
    _, firsts, labels = np.unique(keys, return_index=True, return_inverse=True)
    return memberships[firsts], labels


def renumber(labels: np.ndarray, kept_labels: np.ndarray, label_count: int) -> np.ndarray:
    """Replace each label by its position in `kept_labels`."""
    new_numbers = np.full(label_count + 1, NO_LABEL, np.int32)  # NO_LABEL indexes the spare last entry.
    new_numbers[kept_labels] = np.arange(len(kept_labels))
    return new_numbers[labels]
