"""Store the items of a new pool, a segment at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from ...errors import Notice
from ...items import PlacedItem
from .. import schema
from ..contents import pools, segments
from ..contents.pools import PoolRecord
from ..engine.database import Store, insert_rows
from ..engine.outages import DATABASE_ERRORS, require_room
from .item_ids import ItemIds
from .packing import Packer, Segment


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
            with store.write(long_wait=True) as connection:
                pools.renew_draft(connection, draft.key)
                write_segment(connection, draft, segment, ids)
        yield packer.next_version(warnings)
    except BaseException:
        discard_draft(store, draft.key)
        raise
    with store.read() as connection:
        is_left = pools.is_draft(connection, draft.key)
    if is_left:
        discard_draft(store, draft.key)


def discard_draft(store: Store, key: int) -> None:
    """If the database fails here, the draft is later removed as abandoned."""
    with suppress(*DATABASE_ERRORS), store.write(long_wait=True) as connection:
        pools.remove_draft(connection, key)


def write_segment(connection: Connection, pool: PoolRecord, segment: Segment, ids: ItemIds) -> None:
    """The items go to the pool of `ids`, and all other rows to `pool`, which may be a draft that extends that one."""
    require_room(connection, segment.size + segment.original_size)
    item_ids = ids.assign(connection, segment.start, segment.ids, segment.places)
    numbered = enumerate(zip(item_ids, segment.contents, strict=True), segment.start)
    rows = [(ids.pool.key, position, item_id, *rest) for position, (item_id, rest) in numbered]
    insert_rows(connection, schema.items, rows)
    segments.add(connection, pool.key, segment.start, pool.version + 1, segment.facts_with(item_ids))
    insert_rows(connection, schema.label_records, segment.records)
    insert_rows(connection, schema.item_states, segment.states)
