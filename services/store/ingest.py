"""Store uploaded items, a segment at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, insert

from ..errors import Notice
from ..items import PlacedItem
from . import pools
from .database import Store, insert_rows, limits_of
from .items import positions_of
from .outages import DATABASE_ERRORS, require_room
from .packing import Packer, Segment, repeated_id
from .pools import PoolEdit, PoolRecord
from .schema import items, segments


def append_items(edit: PoolEdit, new_items: Iterable[PlacedItem], warnings: Sequence[Notice] = ()) -> None:
    """`warnings` is read after the last item, so a reader may add to it as it goes."""
    packer = Packer(edit.pool, limits_of(edit.connection))
    for segment in packer.segments(new_items):
        _write_segment(edit.connection, edit.pool, segment, packer)
    if packer.place_of_id:
        edit.save(packer.next_version(warnings))


@contextmanager
def draft_pool(
    store: Store,
    name: str | None,
    classes: Sequence[str] | None,
    new_items: Iterable[PlacedItem],
    warnings: Sequence[Notice] = (),
) -> Iterator[PoolRecord]:
    """Store the items of a pool that stays hidden, and is removed again, unless the caller saves it in this context.

    Each segment has its own transaction, so other writes go on during a long upload.
    """
    with store.write() as connection:
        draft = pools.create_draft(connection, name, classes)
    try:
        packer = Packer(draft, store.settings)
        for segment in packer.segments(new_items):
            with store.write() as connection:
                pools.renew_draft(connection, draft.key)
                _write_segment(connection, draft, segment, packer)
        yield packer.next_version(warnings)
    finally:
        # If the database fails here, a draft is later removed as abandoned.
        with suppress(*DATABASE_ERRORS), store.write() as connection:
            pools.remove_draft(connection, draft.key)


def _write_segment(connection: Connection, pool: PoolRecord, segment: Segment, packer: Packer) -> None:
    require_room(connection, segment.size)
    if pool.item_count:
        for item_id, position in positions_of(connection, pool.key, segment.ids).items():
            place = packer.place_of_id[item_id].lower()
            raise repeated_id(item_id, f"at position {position} of the pool and in {place}")
    insert_rows(connection, items, segment.rows)
    values = {"start": segment.start, "version": pool.version + 1, "facts": segment.facts.tobytes()}
    connection.execute(insert(segments).values(pool_key=pool.key, **values))
