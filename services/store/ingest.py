"""Store uploaded items, a segment at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from ..errors import Notice
from ..items import PlacedItem
from . import pools, schema, segments
from .database import Store, insert_rows, limits_of
from .item_ids import ItemIds
from .outages import DATABASE_ERRORS, require_room
from .packing import Packer, Segment
from .pools import PoolEdit, PoolRecord


def append_items(edit: PoolEdit, new_items: Iterable[PlacedItem], warnings: Sequence[Notice] = ()) -> None:
    """`warnings` is read after the last item, so a reader may add to it as it goes."""
    packer, ids = Packer(edit.pool, limits_of(edit.connection)), ItemIds(edit.pool)
    for segment in packer.segments(new_items):
        _write_segment(edit.connection, edit.pool, segment, ids)
    if packer.item_count > edit.pool.item_count:
        edit.save(packer.next_version(warnings))


@contextmanager
def draft_pool(
    store: Store, pool: PoolRecord, new_items: Iterable[PlacedItem], warnings: Sequence[Notice] = ()
) -> Iterator[PoolRecord]:
    """Store the items of a pool that stays hidden, and is removed again, unless the caller saves it in this context.

    Each segment has its own transaction, so other writes go on during a long upload.
    """
    with store.write() as connection:
        draft = pools.create_draft(connection, pool)
    try:
        packer, ids = Packer(draft, store.settings), ItemIds(draft)
        for segment in packer.segments(new_items):
            with store.write() as connection:
                pools.renew_draft(connection, draft.key)
                _write_segment(connection, draft, segment, ids)
        yield packer.next_version(warnings)
    finally:
        # If the database fails here, a draft is later removed as abandoned.
        with suppress(*DATABASE_ERRORS), store.write() as connection:
            pools.remove_draft(connection, draft.key)


def _write_segment(connection: Connection, pool: PoolRecord, segment: Segment, ids: ItemIds) -> None:
    require_room(connection, segment.size + segment.original_size)
    item_ids = ids.settle(connection, segment.start, segment.ids, segment.places)
    facts = segment.facts_with(item_ids)
    numbered = enumerate(zip(item_ids, segment.contents, strict=True), segment.start)
    insert_rows(
        connection, schema.items, [(pool.key, position, item_id, *rest) for position, (item_id, rest) in numbered]
    )
    segments.add(connection, pool.key, segment.start, pool.version + 1, facts)
    insert_rows(connection, schema.label_records, segment.records)
    insert_rows(connection, schema.item_states, segment.states)
