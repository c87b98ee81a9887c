"""Append items to a pool, a segment at a time."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, insert

from entropick.services.errors import Notice
from entropick.services.items import Arrival
from entropick.services.limits import Limits
from entropick.services.store import pools
from entropick.services.store.database import Store, insert_rows, limits_of
from entropick.services.store.idempotency import Attempt, write_once
from entropick.services.store.items import positions_of
from entropick.services.store.outages import DATABASE_ERRORS, require_room
from entropick.services.store.packing import Packer, Segment, repeated_id
from entropick.services.store.pools import Pool
from entropick.services.store.schema import items, segments
from entropick.services.tables.reader import Table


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
    packer = Packer(pool, limits)
    for segment in packer.segments(arrivals):
        with transaction() as connection:
            _write_segment(connection, pool, segment, packer.places)
    if not packer.places and pool.version > 0:
        return lambda _connection: pool
    shaped, notices = replace(pool, vector_shapes=packer.vectors.shapes), [*notices, *packer.notices()]
    return lambda connection: pools.advance(connection, shaped, packer.book, notices, added=len(packer.places))


def _write_segment(connection: Connection, pool: Pool, segment: Segment, places: dict[str, str]) -> None:
    require_room(connection, segment.size)
    pools.renew_draft(connection, pool.key)
    if pool.item_count:
        for item_id, position in positions_of(connection, pool.key, [row[2] for row in segment.rows]).items():
            raise repeated_id(item_id, f"at position {position} of the pool and in {places[item_id].lower()}")
    insert_rows(connection, items, segment.rows)
    values = {"start": segment.rows[0][1], "version": pool.version + 1, "facts": segment.facts.tobytes()}
    connection.execute(insert(segments).values(pool_key=pool.key, **values))
