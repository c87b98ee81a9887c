"""A pool at one version, as arrays indexed by item position ("row")."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sqlalchemy import Connection, select

from entropick.services.items import VECTOR_TYPES, Split
from entropick.services.store.pools import Pool
from entropick.services.store.schema import label_changes, segments

NO_LABEL = -1

# A stored format. `plain` marks an item that arrived with a label and without a split.
FACTS = np.dtype(
    [
        ("text_hash", "<u8"),
        ("id_hash", "<u8"),
        ("label", "<i4"),
        ("split", "u1"),
        ("blank", "?"),
        ("plain", "?"),
        ("embedding", "?"),
        ("probabilities", "?"),
    ]
)


def scramble(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finalizer: a one-to-one map of uint64 that looks random."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)


@dataclass(frozen=True)
class Snapshot:
    pool: Pool
    version: int
    classes: list[str]
    labels: np.ndarray  # positions in `classes`, or NO_LABEL
    splits: np.ndarray
    text_hashes: np.ndarray
    id_hashes: np.ndarray
    blank: np.ndarray
    brought: dict[str, np.ndarray]  # which rows have an embedding, and which have probabilities
    came_plainly_labeled: bool
    segment_bounds: np.ndarray

    def rows(self, split: Split) -> np.ndarray:
        """A split's usable rows: not blank, and labeled unless they are candidates."""
        usable = (self.splits == split) & ~self.blank
        return np.flatnonzero(usable if split == Split.CANDIDATE else usable & (self.labels != NO_LABEL))

    def recast(self, train: np.ndarray, validation: np.ndarray, candidates: np.ndarray) -> Self:
        """The pool as it would be with these splits. All other rows take no part."""
        splits = np.full_like(self.splits, Split.SKIPPED)
        splits[train], splits[validation], splits[candidates] = Split.TRAIN, Split.VALIDATION, Split.CANDIDATE
        labels = np.where(splits == Split.SKIPPED, NO_LABEL, self.labels)
        return replace(self, splits=splits, labels=labels, came_plainly_labeled=False)

    def without_candidate_labels(self) -> Self:
        """All that a selector may know. A class that only candidates have is hidden too."""
        labels = np.where(self.splits == Split.CANDIDATE, NO_LABEL, self.labels)
        if self.pool.classes_declared:
            return replace(self, labels=labels)
        kept = np.flatnonzero(np.bincount(labels + 1)[1:])
        return replace(self, classes=[self.classes[n] for n in kept], labels=_renumber(labels, kept, len(self.classes)))

    def shuffled(self, rows: np.ndarray, *seeds: int) -> np.ndarray:
        """`rows` in a random order that depends on their texts and the seeds, never on their order in the file."""
        salt = np.random.SeedSequence(seeds).generate_state(1, np.uint64)
        keys = scramble(self.text_hashes[rows] ^ salt)
        order = np.argsort(keys)
        repeats = keys[order[1:]] == keys[order[:-1]]
        if not repeats.any():
            return rows[order]
        # Copies of a text must scatter like any other items: number them, and mix the number in.
        copies = order[np.r_[repeats, False] | np.r_[False, repeats]]
        copies = copies[np.lexsort((scramble(self.id_hashes[rows[copies]] ^ salt), keys[copies]))]
        number = np.arange(len(copies)) - np.searchsorted(keys[copies], keys[copies])
        keys[copies] ^= scramble(number.astype(np.uint64))
        return rows[np.argsort(keys)]


def _renumber(labels: np.ndarray, order: np.ndarray | list[int], class_count: int) -> np.ndarray:
    numbers = np.full(class_count + 1, NO_LABEL, np.int32)  # NO_LABEL indexes the spare last entry
    numbers[order] = np.arange(len(order))
    return numbers[labels]


def load(connection: Connection, pool: Pool, version: int) -> Snapshot:
    query = select(segments.c.facts).where(segments.c.pool_key == pool.key, segments.c.version <= version)
    packed = connection.execute(query.order_by(segments.c.start)).scalars().all()
    facts = np.frombuffer(b"".join(packed), FACTS)
    labels, splits = facts["label"].copy(), facts["split"].copy()
    changes = label_changes.c
    history = select(changes.position, changes.label, changes.split).where(
        changes.pool_key == pool.key, changes.version <= version
    )
    for position, label, split in connection.execute(history.order_by(changes.version)):
        labels[position], splits[position] = NO_LABEL if label is None else label, split
    order = pool.class_order()
    return Snapshot(
        pool=pool,
        version=version,
        classes=[pool.classes[number] for number in order],
        labels=_renumber(labels, order, len(order)),
        splits=splits,
        text_hashes=facts["text_hash"].copy(),
        id_hashes=facts["id_hash"].copy(),
        blank=facts["blank"].copy(),
        brought={name: facts[name] for name in VECTOR_TYPES},
        came_plainly_labeled=bool(facts["plain"].any() and (facts["plain"] | facts["blank"]).all()),
        segment_bounds=np.cumsum([0, *(len(blob) // FACTS.itemsize for blob in packed)]),
    )
