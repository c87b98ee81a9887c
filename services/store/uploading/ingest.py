"""Store the items of a new pool, a segment at a time."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from ...errors import Notice
from ...items import Arrival
from .. import schema
from ..contents import pools, segments
from ..contents.pools import PoolRecord
from ..engine.database import Store
from ..engine.outages import DATABASE_ERRORS, require_room
from ..engine.statements import insert_columns, insert_rows
from .item_ids import ItemIds
from .packing import Packer
from .segment import Segment


@contextmanager
def draft_pool(
    store: Store, pool: PoolRecord, new_items: Iterable[Arrival], warnings: Sequence[Notice] = ()
) -> Iterator[PoolRecord]:
    """Store the items of a pool that stays hidden, and is removed again, unless the caller saves it in this context.

    Each segment has its own transaction, so other writes go on during a long upload.
    """
    with store.write() as connection:
        draft = pools.create_draft(connection, pool)
    try:
        packer, ids = Packer(draft, store.settings), ItemIds(draft)
        with packed_ahead(packer.segments(new_items)) as packed:
            for segment in packed:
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


@contextmanager
def packed_ahead(packed: Iterator[Segment]) -> Iterator[Iterator[Segment]]:
    """Read and pack the next segment in another thread, while the database works on this one."""

    def one_ahead() -> Iterator[Segment]:
        segment = next(packed, None)
        while segment:
            upcoming = thread.submit(lambda: next(packed, None))
            yield segment
            segment = upcoming.result()

    with ThreadPoolExecutor(1) as thread:
        yield one_ahead()


def discard_draft(store: Store, key: int) -> None:
    """If the database fails here, the draft is later removed as abandoned."""
    with suppress(*DATABASE_ERRORS), store.write(long_wait=True) as connection:
        pools.remove_draft(connection, key)


def write_segment(connection: Connection, pool: PoolRecord, segment: Segment, ids: ItemIds) -> None:
    """The items go to the pool of `ids`, and all other rows to `pool`, which may be a draft that extends that one."""
    require_room(connection, segment.size + segment.original_size)
    columns = segment.columns
    item_ids = ids.assign(connection, segment.start, columns.ids, columns.places)
    values: dict[str, Sequence] = {
        "pool_key": [ids.pool.key] * len(item_ids),
        "position": range(segment.start, segment.start + len(item_ids)),
        "id": item_ids,
        "label": columns.labels,
        "split": columns.splits,
        "meta": columns.metas,
        "text": columns.texts,
        "embedding": columns.embeddings,
        "probabilities": columns.probabilities,
        "original": columns.originals,
    }
    insert_columns(connection, schema.items, values)
    segments.add(connection, pool.key, segment.start, pool.version + 1, segment.facts_with(item_ids))
    insert_rows(connection, schema.label_records, segment.records)
    insert_rows(connection, schema.item_states, segment.states)
