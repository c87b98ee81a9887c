"""Check uploaded items against a pool and the limits, and pack them into segments of rows."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from ...dataset.snapshot import NO_LABEL
from ...errors import InvalidError, Notice, listed
from ...items import VECTOR_TYPES, ExportedItem, Item, PlacedItem, Split
from ...labels.counting import counter_for
from ...labels.uploaded import uploaded_labels
from ...limits import Limits
from ..contents.pools import PoolRecord
from ..contents.segments import FACTS
from ..labeling import label_records
from ..labeling.item_states import ItemState
from ..labeling.label_records import StoredRecord

SEGMENT_ITEMS = 8192
SEGMENT_BYTES = 4 * 2**20
SPLITS = {split.name.lower(): split.value for split in Split}


@dataclass
class Segment:
    start: int
    size: int = 0  # about its bytes
    original_size: int = 0  # and those of its records as they were uploaded
    # These four have one entry for each item.
    ids: list[str | None] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    contents: list[tuple] = field(default_factory=list)  # the columns of the items table that follow the id
    facts: list[tuple] = field(default_factory=list)
    # These are the rows of other tables, for the items that have more than a plain label.
    records: list[tuple] = field(default_factory=list)
    states: list[tuple] = field(default_factory=list)

    def facts_with(self, ids: Sequence[str]) -> np.ndarray:
        facts = np.array(self.facts, FACTS)
        facts["id_hash"] = np.array([xxh3_64_intdigest(item_id.encode()) for item_id in ids], np.uint64)
        return facts


class VectorPacker:
    """Packs one upload's vectors. The pool's first item with a vector sets its shape."""

    def __init__(self, pool: PoolRecord) -> None:
        self.shapes: dict[str, Any] = dict(pool.vector_shapes)
        self._must_add_up = not pool.multi_label
        self._declared_classes = [entry.name for entry in pool.classes.visible()] if pool.classes.declared else None

    def embedding(self, given: list[float], place: str) -> bytes:
        length = self.shapes.setdefault("embedding", len(given))
        if len(given) != length:
            detail = f"{place}: embedding has {len(given)} numbers, and the pool's others have {length}."
            raise InvalidError("bad_vector", detail, place=place, count=len(given), expected=length)
        return np.array(given, VECTOR_TYPES["embedding"]).tobytes()

    def probabilities(self, given: list[float] | dict[str, float], place: str) -> bytes:
        """A list follows the declared classes. Without those, its classes are named 0, 1 and so on."""
        own_classes = sorted(given) if isinstance(given, dict) else [str(number) for number in range(len(given))]
        classes = self.shapes.setdefault("probabilities", self._declared_classes or own_classes)
        if len(given) != len(classes) or (isinstance(given, dict) and given.keys() != set(classes)):
            detail = f"{place}: probabilities must have one number for each of {listed(classes)}."
            raise InvalidError("bad_vector", detail, place=place, classes=classes)
        values = [given[name] for name in classes] if isinstance(given, dict) else given
        if self._must_add_up and abs(sum(values) - 1) > 0.02:
            detail = f"{place}: probabilities add up to {sum(values):.3g}, and must add up to 1."
            raise InvalidError("bad_vector", detail, place=place, total=sum(values))
        return np.array(values, VECTOR_TYPES["probabilities"]).tobytes()


class Packer:
    """Packs one upload to one pool."""

    def __init__(self, pool: PoolRecord, limits: Limits) -> None:
        self._pool = pool
        self._limits = limits
        self._classes = counter_for(pool.classes, limits)
        self._vectors = VectorPacker(pool)
        self._blank_count = 0
        self._total_size = 0
        self._record_count = pool.record_count
        self._disputed_count = pool.disputed_count
        self.item_count = pool.item_count

    def segments(self, new_items: Iterable[PlacedItem]) -> Iterator[Segment]:
        segment = Segment(self.item_count)
        for place, item in new_items:
            self._pack(segment, place, item)
            self.item_count += 1
            is_large = segment.size >= SEGMENT_BYTES or segment.original_size >= 4 * SEGMENT_BYTES
            if is_large or len(segment.ids) == SEGMENT_ITEMS:
                yield self._within_limit(segment)
                segment = Segment(self.item_count)
        if segment.ids:
            yield self._within_limit(segment)

    def rebase(self, later: PoolRecord) -> bool:
        """Make `next_version` follow a later version of the pool. This fails if the packed rows no longer fit."""
        classes = counter_for(later.classes, self._limits)
        if later.vector_shapes != self._pool.vector_shapes or not classes.adopt_counts(self._classes):
            return False
        self._record_count += later.record_count - self._pool.record_count
        self._disputed_count += later.disputed_count - self._pool.disputed_count
        self._pool, self._classes = later, classes
        return True

    def next_version(self, warnings: Sequence[Notice]) -> PoolRecord:
        """Return the pool as it is with the items that have been packed."""
        if self._blank_count:
            detail = f"{self._blank_count} item(s) have a blank text. They are stored, and never picked."
            warnings = [*warnings, Notice("blank_texts", detail, count=self._blank_count)]
        pool = replace(
            self._pool,
            vector_shapes=self._vectors.shapes,
            item_count=self.item_count,
            record_count=self._record_count,
            disputed_count=self._disputed_count,
        )
        return pool.next_version(self._classes, warnings)

    def _pack(self, segment: Segment, place: str, item: Item) -> None:
        limits = self._limits
        if self.item_count - self._pool.deleted_count >= limits.max_items:
            cause = f"{place} is one item too many for a pool"
            raise limits.refusal("max_items", cause, "Make several pools.", place=place)
        if len(item.text) > limits.max_text_chars:
            raise limits.text_too_long(place, item.text)
        if item.suggestion is not None and not self._classes.can_be_suggested(item.suggestion):
            with_suggestion = {"suggestion": item.suggestion} | (item.meta or {})
            item = item.model_copy(update={"suggestion": None, "meta": with_suggestion})

        if item.annotations or item.suggestion is not None or type(item) is ExportedItem:
            label, split = self._pack_records(segment, place, item)
        else:
            label = None if item.label is None else self._classes.number_of(item.label, place)
            split = SPLITS[item.split or ("candidate" if label is None else "train")]
        if label is not None:
            self._classes.count(None, label)

        text = item.text.encode()
        segment.size += len(text)
        meta = embedding = probabilities = None
        if item.meta:
            meta = meta_json(item.meta, place, limits)
            segment.size += len(meta)
        if item.embedding:
            embedding = self._vectors.embedding(item.embedding, place)
            segment.size += len(embedding) // 4
        if item.probabilities:
            probabilities = self._vectors.probabilities(item.probabilities, place)
            segment.size += len(probabilities) // 4
        is_blank = not text or item.text.isspace()
        self._blank_count += is_blank

        segment.ids.append(item.id)
        segment.places.append(place)
        segment.contents.append((label, split, meta, text, embedding, probabilities, item.original))
        segment.original_size += len(item.original or b"")
        facts = (
            xxh3_64_intdigest(text),
            0,  # The id is not assigned yet.
            NO_LABEL if label is None else label,
            split,
            is_blank,
            label is not None and item.split is None,
            embedding is not None,
            probabilities is not None,
        )
        segment.facts.append(facts)

    def _pack_records(self, segment: Segment, place: str, item: Item) -> tuple[int | None, int]:
        """Return the label and the split that the item's records come to."""
        key, version, position = self._pool.key, self._pool.version + 1, self.item_count
        labels = uploaded_labels(item, place, self._classes, version)
        for record in labels.records:
            stored = StoredRecord(position, record, is_current=True)
            segment.records.append(label_records.as_row(key, self._record_count, stored))
            segment.size += len(record.annotator or "")
            self._record_count += 1
        segment.states.append((key, position, version, *ItemState.of(labels)))
        self._disputed_count += labels.disputed
        return labels.label, labels.split.value

    def _within_limit(self, segment: Segment) -> Segment:
        self._total_size += max(segment.size, segment.original_size // 2)
        # The items can be far larger than their file, which may hold a repeated text or a column's name only once.
        if self._total_size > self._limits.max_body_bytes:
            raise self._limits.refusal("max_body_bytes", "As items, the upload is too large", "Send it in parts.")
        return segment


def _is_nested_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_nested_deeper(child, levels - 1) for child in children)


def meta_json(meta: dict[str, Any], place: str, limits: Limits) -> str:
    if _is_nested_deeper(meta, limits.max_nesting):
        what = f"{place}: meta is nested more than {limits.max_nesting} levels deep"
        raise limits.refusal("max_nesting", what, "Flatten it.", place=place)
    text = json.dumps(meta, ensure_ascii=False, separators=(",", ":"))
    try:
        text.encode()
    except UnicodeEncodeError:
        detail = f"{place}: meta holds a lone surrogate, which is not text."
        raise InvalidError("invalid_item", detail, place=place) from None
    return text
