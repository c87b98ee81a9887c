"""Append items to a pool, a segment at a time."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection, insert
from xxhash import xxh3_64_intdigest

from entropick.services.errors import InvalidError, Notice, quoted
from entropick.services.items import Item, Split
from entropick.services.store import pools
from entropick.services.store.database import insert_rows
from entropick.services.store.items import positions_of
from entropick.services.store.pools import Pool
from entropick.services.store.schema import items, segments
from entropick.services.store.snapshots import FACTS, NO_LABEL
from entropick.services.store.vectors import VectorShapes

SEGMENT_ITEMS = 8192
SEGMENT_BYTES = 4 * 2**20
SPLITS = {split.name.lower(): split.value for split in Split}


def add_items(
    connection: Connection, pool: Pool, arrivals: Iterable[tuple[str, Item]], notices: Sequence[Notice] = ()
) -> Pool:
    """Store `(place, item)` pairs in a locked pool. `place` names the row in errors.

    `notices` is read after the last item, so a reader may add to it as it goes.
    """
    book = pool.class_book()
    shapes = VectorShapes(pool)
    places: dict[str, str] = {}
    rows: list[tuple] = []
    facts: list[tuple] = []
    size = blanks = 0
    for position, (place, item) in enumerate(arrivals, pool.item_count):
        item_id = str(position) if item.id is None else item.id
        if item_id in places:
            raise _repeated_id(item_id, f"in {places[item_id].lower()} and in {place.lower()}")
        places[item_id] = place
        label = None if item.label is None else book.add(item.label, place)
        split = SPLITS[item.split or ("candidate" if label is None else "train")]
        text = item.text.encode()
        vectors = shapes.embedding(item, place), shapes.probabilities(item, place)
        rows.append((pool.key, position, item_id, label, split, _meta_json(item, place), text, *vectors))
        blank = not item.text or item.text.isspace()
        blanks += blank
        facts.append(
            (
                xxh3_64_intdigest(text),
                xxh3_64_intdigest(item_id.encode()),
                NO_LABEL if label is None else label,
                split,
                blank,
                label is not None and item.split is None,
                vectors[0] is not None,
                vectors[1] is not None,
            )
        )
        size += len(text) + len(vectors[0] or b"") // 4
        if len(rows) == SEGMENT_ITEMS or size >= SEGMENT_BYTES:
            _write_segment(connection, pool, rows, facts, places)
            rows, facts, size = [], [], 0
    if rows:
        _write_segment(connection, pool, rows, facts, places)
    if not places and pool.version > 0:
        return pool
    if blanks:
        notices = [
            *notices,
            Notice("blank_texts", f"{blanks} item(s) have a blank text. They are stored, and never picked."),
        ]
    return pools.advance(connection, replace(pool, vector_shapes=shapes.shapes), book, notices, added=len(places))


def _write_segment(
    connection: Connection, pool: Pool, rows: list[tuple], facts: list[tuple], places: dict[str, str]
) -> None:
    if pool.item_count:
        for item_id, position in positions_of(connection, pool.key, [row[2] for row in rows]).items():
            raise _repeated_id(item_id, f"at position {position} of the pool and in {places[item_id].lower()}")
    insert_rows(connection, items, rows)
    packed = np.array(facts, FACTS).tobytes()
    connection.execute(
        insert(segments).values(pool_key=pool.key, start=rows[0][1], version=pool.version + 1, facts=packed)
    )


def _meta_json(item: Item, place: str) -> str | None:
    if not item.meta:
        return None
    meta = json.dumps(item.meta, ensure_ascii=False, separators=(",", ":"))
    try:
        meta.encode()
    except UnicodeEncodeError:
        raise InvalidError("invalid_item", f"{place}: meta holds a lone surrogate, which is not text.") from None
    return meta


def _repeated_id(item_id: str, where: str) -> InvalidError:
    return InvalidError(
        "duplicate_id", f"The id {quoted(item_id)} is {where}. Give each item an id of its own. Nothing was stored."
    )
