"""Check uploaded items against a pool and the limits, and pack them into segments of rows."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from ..dataset.snapshot import NO_LABEL
from ..errors import InvalidError, Notice, quoted
from ..items import Item, PlacedItem, Split
from ..limits import Limits
from .pools import PoolRecord
from .snapshots import FACTS
from .vectors import VectorPacker

SEGMENT_ITEMS = 8192
SEGMENT_BYTES = 4 * 2**20
SPLITS = {split.name.lower(): split.value for split in Split}


@dataclass(frozen=True)
class Segment:
    rows: list[tuple]  # of the items table, whose first columns are the pool's key, the position and the id
    facts: np.ndarray  # (rows,) of FACTS
    size: int  # about its bytes

    @property
    def start(self) -> int:
        return self.rows[0][1]

    @property
    def ids(self) -> list[str]:
        return [row[2] for row in self.rows]


class Packer:
    """Packs one upload to one pool."""

    def __init__(self, pool: PoolRecord, limits: Limits) -> None:
        self._pool = pool
        self._limits = limits
        self._classes = pool.class_counter(limits)
        self._vectors = VectorPacker(pool)
        self._blank_count = 0
        self._total_size = 0
        self.place_of_id: dict[str, str] = {}

    def segments(self, new_items: Iterable[PlacedItem]) -> Iterator[Segment]:
        rows, facts, size = [], [], 0
        for position, (place, item) in enumerate(new_items, self._pool.item_count):
            row, item_facts, item_size = self._pack(position, place, item)
            rows.append(row)
            facts.append(item_facts)
            size += item_size
            if len(rows) == SEGMENT_ITEMS or size >= SEGMENT_BYTES:
                yield self._segment(rows, facts, size)
                rows, facts, size = [], [], 0
        if rows:
            yield self._segment(rows, facts, size)

    def next_version(self, warnings: Sequence[Notice]) -> PoolRecord:
        """Give the pool as it is with the items that have been packed."""
        if self._blank_count:
            detail = f"{self._blank_count} item(s) have a blank text. They are stored, and never picked."
            warnings = [*warnings, Notice("blank_texts", detail)]
        pool = replace(self._pool, vector_shapes=self._vectors.shapes)
        return pool.next_version(self._classes, warnings, added_items=len(self.place_of_id))

    def _pack(self, position: int, place: str, item: Item) -> tuple[tuple, tuple, int]:
        """Give an item's row, its facts and its size."""
        limits = self._limits
        if position >= limits.max_items:
            raise limits.refusal("max_items", f"{place} is one item too many for a pool", "Make several pools.")
        if len(item.text) > limits.max_text_chars:
            raise limits.text_too_long(place, item.text)
        item_id = str(position) if item.id is None else item.id
        if item_id in self.place_of_id:
            raise repeated_id(item_id, f"in {self.place_of_id[item_id].lower()} and in {place.lower()}")
        self.place_of_id[item_id] = place

        label = None if item.label is None else self._classes.add(item.label, place)
        split = SPLITS[item.split or ("candidate" if label is None else "train")]
        text = item.text.encode()
        size = len(text)
        meta = embedding = probabilities = None
        if item.meta:
            meta = _meta_json(item.meta, place, limits)
            size += len(meta)
        if item.embedding:
            embedding = self._vectors.embedding(item.embedding, place)
            size += len(embedding) // 4
        if item.probabilities:
            probabilities = self._vectors.probabilities(item.probabilities, place)
            size += len(probabilities) // 4

        row = (self._pool.key, position, item_id, label, split, meta, text, embedding, probabilities)
        facts = (
            xxh3_64_intdigest(text),
            xxh3_64_intdigest(item_id.encode()),
            NO_LABEL if label is None else label,
            split,
            not text or item.text.isspace(),
            label is not None and item.split is None,
            embedding is not None,
            probabilities is not None,
        )
        return row, facts, size

    def _segment(self, rows: list[tuple], facts: list[tuple], size: int) -> Segment:
        self._total_size += size
        # The items can be far larger than their file, which may hold a repeated text or a column's name only once.
        if self._total_size > self._limits.max_body_bytes:
            raise self._limits.refusal("max_body_bytes", "As items, the upload is too large", "Send it in parts.")
        segment = Segment(rows, np.array(facts, FACTS), size)
        self._blank_count += int(segment.facts["blank"].sum())
        return segment


def _is_nested_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_nested_deeper(child, levels - 1) for child in children)


def _meta_json(meta: dict[str, Any], place: str, limits: Limits) -> str:
    if _is_nested_deeper(meta, limits.max_nesting):
        what = f"{place}: meta is nested more than {limits.max_nesting} levels deep"
        raise limits.refusal("max_nesting", what, "Flatten it.")
    spelled = json.dumps(meta, ensure_ascii=False, separators=(",", ":"))
    try:
        spelled.encode()
    except UnicodeEncodeError:
        raise InvalidError("invalid_item", f"{place}: meta holds a lone surrogate, which is not text.") from None
    return spelled


def repeated_id(item_id: str, where: str) -> InvalidError:
    detail = f"The id {quoted(item_id)} is {where}. Give each item an id of its own. Nothing was stored."
    return InvalidError("duplicate_id", detail)
