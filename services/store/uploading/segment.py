"""The items that are written together, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from ...dataset.snapshot import NO_LABEL
from ..contents.segments import FACTS

SEGMENT_ITEMS = 8192
SEGMENT_BYTES, ORIGINAL_BYTES = 4 * 2**20, 16 * 2**20


class PackedColumns(NamedTuple):
    """Each has one entry for each item."""

    places: list[str]
    ids: list[str | None]
    labels: list[int | None]
    splits: list[int]
    has_no_split: list[bool]  # in the upload
    texts: list[bytes]
    is_blank: list[bool]
    metas: list[str | None]
    embeddings: list[bytes | None]
    probabilities: list[bytes | None]
    originals: list[bytes | None]


@dataclass
class Segment:
    start: int
    size: int = 0  # about its bytes
    original_size: int = 0  # and those of its records as they were uploaded
    columns: PackedColumns = field(default_factory=lambda: PackedColumns._make([] for _ in PackedColumns._fields))
    # These are the rows of other tables, for the items that have more than a plain label.
    records: list[tuple] = field(default_factory=list)
    states: list[tuple] = field(default_factory=list)

    @property
    def item_count(self) -> int:
        return len(self.columns.ids)

    @property
    def is_full(self) -> bool:
        return self.size >= SEGMENT_BYTES or self.original_size >= ORIGINAL_BYTES or self.item_count == SEGMENT_ITEMS

    def fill_from(self, columns: PackedColumns, start: int) -> int:
        """Add plain items from `start` on, up to the one that makes the segment full. Return how many those are."""
        room = slice(start, start + SEGMENT_ITEMS - self.item_count)
        sizes = self.size + np.cumsum(_lengths(columns.texts[room]) + _lengths(columns.metas[room]))
        original_sizes = self.original_size + np.cumsum(_lengths(columns.originals[room]))
        below_limits = int(np.count_nonzero((sizes < SEGMENT_BYTES) & (original_sizes < ORIGINAL_BYTES)))
        count = min(below_limits + 1, len(sizes))
        for own, new in zip(self.columns, columns, strict=True):
            own.extend(new[start : start + count])  # type: ignore[attr-defined, index]
        self.size, self.original_size = int(sizes[count - 1]), int(original_sizes[count - 1])
        return count

    def facts_with(self, ids: Sequence[str]) -> np.ndarray:
        columns, facts = self.columns, np.zeros(len(ids), FACTS)
        facts["text_hash"] = np.fromiter(map(xxh3_64_intdigest, columns.texts), np.uint64)
        facts["id_hash"] = np.fromiter(map(xxh3_64_intdigest, map(str.encode, ids)), np.uint64)
        facts["label"] = [NO_LABEL if label is None else label for label in columns.labels]
        facts["split"] = columns.splits
        facts["blank"] = columns.is_blank
        facts["label_without_split"] = (facts["label"] != NO_LABEL) & np.array(columns.has_no_split)
        facts["has_embedding"] = _lengths(columns.embeddings) > 0
        facts["has_probabilities"] = _lengths(columns.probabilities) > 0
        return facts


def _lengths(values: Sequence[str | bytes | None]) -> np.ndarray:
    if not any(values):
        return np.zeros(len(values), int)
    return np.array([len(value) if value else 0 for value in values])
