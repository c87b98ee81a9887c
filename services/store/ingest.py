"""Append items to a pool, a segment at a time."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, insert
from xxhash import xxh3_64_intdigest

from entropick.services.errors import InvalidError, Notice, quoted
from entropick.services.items import Arrival, Split
from entropick.services.limits import Limits
from entropick.services.store import pools
from entropick.services.store.database import Store, insert_rows, limits_of
from entropick.services.store.idempotency import Attempt, write_once
from entropick.services.store.items import positions_of
from entropick.services.store.outages import DATABASE_ERRORS, require_room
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
    return _write_items(lambda: nullcontext(connection), limits_of(connection), pool, arrivals, notices)(connection)


def upload_pool(
    store: Store, attempt: Attempt | None, name: str | None, classes: Sequence[str] | None, table: Table
) -> dict[str, Any]:
    """Store a new pool, and describe it. It is hidden until it is whole, so other writes can go in between."""
    with store.write() as connection:
        draft = pools.create(connection, name, classes)
    described = None
    try:
        publish = _write_items(store.write, store.settings, draft, table.items, table.notices)
        described = write_once(store, attempt, lambda connection: publish(connection).describe())
        return described
    finally:
        if described is None or described["id"] != draft.id:
            # If this fails, the draft stays hidden, and is removed as abandoned.
            with suppress(*DATABASE_ERRORS), store.write() as connection:
                pools.remove_draft(connection, draft.key)


def _write_items(
    transaction: Callable[[], AbstractContextManager[Connection]],
    limits: Limits,
    pool: Pool,
    arrivals: Iterable[tuple[str, Arrival]],
    notices: Sequence[Notice],
) -> Callable[[Connection], Pool]:
    """Write the segments, and return the last step, which makes them a new version."""
    book = pool.class_book(limits)
    shapes = VectorShapes(pool)
    places: dict[str, str] = {}
    rows: list[tuple] = []
    facts: list[tuple] = []
    size = blanks = 0
    for position, (place, item) in enumerate(arrivals, pool.item_count):
        if position >= limits.max_items:
            raise limits.refusal("max_items", f"{place} is one item too many for a pool", "Make several pools.")
        if len(item.text) > limits.max_text_chars:
            raise limits.text_too_long(place, item.text)
        item_id = str(position) if item.id is None else item.id
        if item_id in places:
            raise _repeated_id(item_id, f"in {places[item_id].lower()} and in {place.lower()}")
        places[item_id] = place
        label = None if item.label is None else book.add(item.label, place)
        split = SPLITS[item.split or ("candidate" if label is None else "train")]
        text = item.text.encode()
        vectors = shapes.embedding(item, place), shapes.probabilities(item, place)
        meta = _meta_json(item.meta, place, limits) if item.meta else None
        rows.append((pool.key, position, item_id, label, split, meta, text, *vectors))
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
        size += len(text) + len(meta or "") + (len(vectors[0] or b"") + len(vectors[1] or b"")) // 4
        if len(rows) == SEGMENT_ITEMS or size >= SEGMENT_BYTES:
            with transaction() as connection:
                _write_segment(connection, pool, rows, facts, places, size)
            rows, facts, size = [], [], 0
    if rows:
        with transaction() as connection:
            _write_segment(connection, pool, rows, facts, places, size)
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
    connection: Connection, pool: Pool, rows: list[tuple], facts: list[tuple], places: dict[str, str], size: int
) -> None:
    require_room(connection, size)
    pools.renew_draft(connection, pool.key)
    if pool.item_count:
        for item_id, position in positions_of(connection, pool.key, [row[2] for row in rows]).items():
            raise _repeated_id(item_id, f"at position {position} of the pool and in {places[item_id].lower()}")
    insert_rows(connection, items, rows)
    packed = np.array(facts, FACTS).tobytes()
    connection.execute(
        insert(segments).values(pool_key=pool.key, start=rows[0][1], version=pool.version + 1, facts=packed)
    )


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


def _repeated_id(item_id: str, where: str) -> InvalidError:
    return InvalidError(
        "duplicate_id", f"The id {quoted(item_id)} is {where}. Give each item an id of its own. Nothing was stored."
    )
