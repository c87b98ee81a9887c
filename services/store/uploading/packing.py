"""Check uploaded items against a pool and the limits, and pack them into segments of rows."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InvalidError, Notice, counted, listed
from ...items import VECTOR_TYPES, Arrival, ExportedItem, Item, PlainItems, Split, one_by_one
from ...labels.counting import counter_for
from ...labels.uploaded import uploaded_labels
from ...limits import Limits
from ..contents.pools import PoolRecord
from ..labeling import label_records
from ..labeling.item_states import ItemState
from ..labeling.label_records import StoredRecord
from .segment import PackedColumns, Segment

SPLITS = {split.name.lower(): split.value for split in Split}
_META_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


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
        self._segment = Segment(pool.item_count)  # the one that is being filled

    @property
    def item_count(self) -> int:
        return self._segment.start + self._segment.item_count

    def segments(self, new_items: Iterable[Arrival]) -> Iterator[Segment]:
        for arrival in new_items:
            if isinstance(arrival, PlainItems) and (columns := self._packed_at_once(arrival)):
                taken = 0
                while taken < len(columns.ids):
                    taken += self._segment.fill_from(columns, taken)
                    if self._segment.is_full:
                        yield self._finish_segment()
            else:
                for place, item in one_by_one([arrival]):
                    self._pack(place, item)
                    if self._segment.is_full:
                        yield self._finish_segment()
        if self._segment.item_count:
            yield self._finish_segment()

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
            detail = (
                f"{counted(self._blank_count, 'text is', 'texts are')} blank. Such texts are stored, and never picked."
            )
            warnings = [*warnings, Notice("blank_texts", detail, count=self._blank_count)]
        pool = replace(
            self._pool,
            vector_shapes=self._vectors.shapes,
            item_count=self.item_count,
            record_count=self._record_count,
            disputed_count=self._disputed_count,
        )
        return pool.next_version(self._classes, warnings)

    def _packed_at_once(self, plain: PlainItems) -> PackedColumns | None:
        """Return None if one of the items breaks a limit. `_pack` then says which."""
        limits, count = self._limits, len(plain.places)
        if self.item_count - self._pool.deleted_count + count > limits.max_items:
            return None
        if max(map(len, plain.texts)) > limits.max_text_chars:
            return None
        try:
            metas = [
                meta_json(meta, place, limits) if meta else None
                for meta, place in zip(plain.metas, plain.places, strict=True)
            ]
        except InvalidError:
            return None

        labels: list[int | None] = [None] * count
        for row, label in enumerate(plain.labels):
            if label is not None:
                labels[row] = self._classes.number_of(label, plain.places[row])
                self._classes.count(None, labels[row])
        is_blank = [not text or text.isspace() for text in plain.texts]
        self._blank_count += sum(is_blank)
        return PackedColumns(
            places=list(plain.places),
            ids=list(plain.ids),
            labels=labels,
            splits=list(map(_stored_split, plain.splits, labels)),
            has_no_split=[split is None for split in plain.splits],
            texts=list(plain.encoded_texts),
            is_blank=is_blank,
            metas=metas,
            embeddings=[None] * count,
            probabilities=[None] * count,
            originals=list(plain.originals),
        )

    def _pack(self, place: str, item: Item) -> None:
        limits, segment = self._limits, self._segment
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
            split = _stored_split(item.split, label)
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

        segment.original_size += len(item.original or b"")
        columns = segment.columns
        columns.places.append(place)
        columns.ids.append(item.id)
        columns.labels.append(label)
        columns.splits.append(split)
        columns.has_no_split.append(item.split is None)
        columns.texts.append(text)
        columns.is_blank.append(is_blank)
        columns.metas.append(meta)
        columns.embeddings.append(embedding)
        columns.probabilities.append(probabilities)
        columns.originals.append(item.original)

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

    def _finish_segment(self) -> Segment:
        segment, self._segment = self._segment, Segment(self.item_count)
        self._total_size += max(segment.size, segment.original_size // 2)
        # The items can be far larger than their file, which may hold a repeated text or a column's name only once.
        if self._total_size > self._limits.max_body_bytes:
            raise self._limits.refusal("max_body_bytes", "As items, the upload is too large", "Send it in parts.")
        return segment


def _stored_split(given: str | None, label: int | None) -> int:
    return SPLITS[given or ("candidate" if label is None else "train")]


def _is_nested_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_nested_deeper(child, levels - 1) for child in children)


def meta_json(meta: dict[str, Any], place: str, limits: Limits) -> str:
    if _is_nested_deeper(meta, limits.max_nesting):
        what = f"{place}: meta is nested more than {limits.max_nesting} levels deep"
        raise limits.refusal("max_nesting", what, "Flatten it.", place=place)
    text = _META_ENCODER.encode(meta)
    try:
        text.encode()
    except UnicodeEncodeError:
        detail = f"{place}: meta holds a lone surrogate, which is not text."
        raise InvalidError("invalid_item", detail, place=place) from None
    return text
