"""Append items to a pool, a segment at a time."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, insert
from xxhash import xxh3_64_intdigest

from entropick.services.errors import InvalidError, Notice, quoted
from entropick.services.items import Arrival, Split
from entropick.services.store import pools
from entropick.services.store.database import Store, insert_rows
from entropick.services.store.idempotency import Attempt, write_once
from entropick.services.store.items import positions_of
from entropick.services.store.pools import Pool
from entropick.services.store.schema import items, segments
from entropick.services.store.snapshots import FACTS, NO_LABEL
from entropick.services.store.vectors import VectorShapes
from entropick.services.tables.reader import Table

SEGMENT_ITEMS = 8192
SEGMENT_BYTES = 4 * 2**20
SPLITS = {split.name.lower(): split.value for split in Split}


def add_items(
    connection: Connection, pool: Pool, arrivals: Iterable[tuple[str, Arrival]], notices: Sequence[Notice] = ()
) -> Pool:
    """Store `(place, item)` pairs in a locked pool. `place` names the row in errors.

    `notices` is read after the last item, so a reader may add to it as it goes.
    """
    return _write_items(lambda: nullcontext(connection), pool, arrivals, notices)(connection)


def upload_pool(
    store: Store, attempt: Attempt | None, name: str | None, classes: Sequence[str] | None, table: Table
) -> dict[str, Any]:
    """Store a new pool, and describe it. It is hidden until it is whole, so other writes can go in between."""
    with store.write() as connection:
        draft = pools.create(connection, name, classes)
    described = None
    try:
        publish = _write_items(store.write, draft, table.items, table.notices)
        described = write_once(store, attempt, lambda connection: publish(connection).describe())
        return described
    finally:
        if described is None or described["id"] != draft.id:
            with store.write() as connection:
                pools.remove_draft(connection, draft.key)


def _write_items(
    transaction: Callable[[], AbstractContextManager[Connection]],
    pool: Pool,
    arrivals: Iterable[tuple[str, Arrival]],
    notices: Sequence[Notice],
) -> Callable[[Connection], Pool]:
    """Write the segments, and return the last step, which makes them a new version."""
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
            with transaction() as connection:
                _write_segment(connection, pool, rows, facts, places)
            rows, facts, size = [], [], 0
    if rows:
        with transaction() as connection:
            _write_segment(connection, pool, rows, facts, places)
    if not places and pool.version > 0:
        return lambda _connection: pool
    if blanks:
        notices = [
            *notices,
            Notice("blank_texts", f"{blanks} item(s) have a blank text. They are stored, and never picked."),
        ]
    return lambda connection: pools.advance(
        connection, replace(pool, vector_shapes=shapes.shapes), book, notices, added=len(places)
    )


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


def _meta_json(item: Arrival, place: str) -> str | None:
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
