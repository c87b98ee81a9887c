"""Check arriving items, and pack them into segments of rows."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from entropick.services.errors import InvalidError, Notice, quoted
from entropick.services.items import Arrival, Split
from entropick.services.limits import Limits
from entropick.services.store.pools import Pool
from entropick.services.store.snapshots import FACTS, NO_LABEL
from entropick.services.store.vectors import VectorShapes

SEGMENT_ITEMS = 8192
SEGMENT_BYTES = 4 * 2**20
SPLITS = {split.name.lower(): split.value for split in Split}


class Segment(NamedTuple):
    rows: list[tuple]  # of the items table
    facts: np.ndarray
    size: int


class Packer:
    """For one write to one pool."""

    def __init__(self, pool: Pool, limits: Limits) -> None:
        self._pool, self._limits = pool, limits
        self.book, self.vectors = pool.class_book(limits), VectorShapes(pool)
        self.places: dict[str, str] = {}  # by id
        self._blanks = self._size = 0

    def segments(self, arrivals: Iterable[tuple[str, Arrival]]) -> Iterator[Segment]:
        limits, places, size = self._limits, self.places, 0
        most_items, most_chars, pool_key = limits.max_items, limits.max_text_chars, self._pool.key
        rows: list[tuple] = []
        facts: list[tuple] = []
        for position, (place, item) in enumerate(arrivals, self._pool.item_count):
            if position >= most_items:
                raise limits.refusal("max_items", f"{place} is one item too many for a pool", "Make several pools.")
            if len(item.text) > most_chars:
                raise limits.text_too_long(place, item.text)
            item_id = str(position) if item.id is None else item.id
            if item_id in places:
                raise repeated_id(item_id, f"in {places[item_id].lower()} and in {place.lower()}")
            places[item_id] = place
            label = None if item.label is None else self.book.add(item.label, place)
            split = SPLITS[item.split or ("candidate" if label is None else "train")]
            text = item.text.encode()
            meta = embedding = shares = None
            if item.meta or item.embedding or item.probabilities:
                meta = _meta_json(item.meta, place, limits) if item.meta else None
                embedding, shares = self.vectors.embedding(item, place), self.vectors.probabilities(item, place)
                size += len(meta or "") + (len(embedding or b"") + len(shares or b"")) // 4
            rows.append((pool_key, position, item_id, label, split, meta, text, embedding, shares))
            facts.append(
                (
                    xxh3_64_intdigest(text),
                    xxh3_64_intdigest(item_id.encode()),
                    NO_LABEL if label is None else label,
                    split,
                    not text or item.text.isspace(),
                    label is not None and item.split is None,
                    embedding is not None,
                    shares is not None,
                )
            )
            size += len(text)
            if len(rows) == SEGMENT_ITEMS or size >= SEGMENT_BYTES:
                yield self._segment(rows, facts, size)
                rows, facts, size = [], [], 0
        if rows:
            yield self._segment(rows, facts, size)

    def _segment(self, rows: list[tuple], facts: list[tuple], size: int) -> Segment:
        self._size += size
        if self._size > self._limits.max_body_bytes:  # a file may hold a repeated text or a column's name only once
            raise self._limits.refusal("max_body_bytes", "As items, the upload is too large", "Send it in parts.")
        segment = Segment(rows, np.array(facts, FACTS), size)
        self._blanks += int(segment.facts["blank"].sum())
        return segment

    def notices(self) -> list[Notice]:
        detail = f"{self._blanks} item(s) have a blank text. They are stored, and never picked."
        return [Notice("blank_texts", detail)] if self._blanks else []


def _meta_json(meta: dict[str, Any], place: str, limits: Limits) -> str:
    level: list[Any] = [meta]
    for _ in range(limits.max_nesting):
        values = (value for nest in level for value in (nest.values() if isinstance(nest, dict) else nest))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            break
    else:
        what = f"{place}: meta is nested more than {limits.max_nesting} levels deep"
        raise limits.refusal("max_nesting", what, "Flatten it.")
    spelled = json.dumps(meta, ensure_ascii=False, separators=(",", ":"))
    try:
        spelled.encode()
    except UnicodeEncodeError:
        raise InvalidError("invalid_item", f"{place}: meta holds a lone surrogate, which is not text.") from None
    return spelled


def repeated_id(item_id: str, where: str) -> InvalidError:
    return InvalidError(
        "duplicate_id", f"The id {quoted(item_id)} is {where}. Give each item an id of its own. Nothing was stored."
    )
