"""Add items to a pool that others are using. An append is all or nothing, and those of one pool take turns.

A large one is written in many short transactions, so that labels are saved meanwhile. Its items wait beyond the pool's
`item_count`, where nobody looks. Its other rows wait in a draft, which also tells other appends that it is under way.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Table, update

from ...errors import Notice, UnavailableError
from ...items import Arrival
from ...tables.class_warnings import joined_labels, numbers_beside_names, unlabeled_markers
from .. import schema
from ..contents import pools
from ..contents.pools import WARNINGS_KEPT, PoolEdit, PoolRecord
from ..engine.database import Store, limits_of
from .ingest import discard_draft, packed_ahead, write_segment
from .item_ids import ItemIds
from .packing import Packer
from .repeats import Repeats

# An append that has written nothing for this long is taken for dead, and loses its turn.
SILENCE_SECONDS = 30


class AppendUnderWayError(UnavailableError):
    """Nothing was stored. The API waits for the other append, and tries again."""

    def __init__(self) -> None:
        super().__init__("append_under_way", "Another upload is being added to this pool. Try again when it is done.")


class StaleAppendError(Exception):
    """What an append has written no longer fits the pool, so it must start again."""


def is_under_way(connection: Connection, pool_key: int) -> bool:
    draft = pools.draft_extending(connection, pool_key)
    return draft is not None and draft.created_at > time.time() - SILENCE_SECONDS


def _take_turn(edit: PoolEdit) -> None:
    if draft := pools.draft_extending(edit.connection, edit.pool.key):
        if is_under_way(edit.connection, edit.pool.key):
            raise AppendUnderWayError
        pools.remove_draft(edit.connection, draft.key)


def append_items(edit: PoolEdit, new_items: Iterable[Arrival], warnings: Sequence[Notice] = ()) -> None:
    """Append in the caller's transaction. `warnings` is read after the last item, so a reader may add to it."""
    packer, ids = Packer(edit.pool, limits_of(edit.connection)), ItemIds(edit.pool)
    repeats = Repeats(edit.pool)
    if new_items != []:  # A webhook that only brings a label need not wait.
        _take_turn(edit)
    for segment in packer.segments(new_items):
        write_segment(edit.connection, edit.pool, segment, ids)
        repeats.note(segment)
    if packer.item_count > edit.pool.item_count:
        _save(edit, packer.next_version([*warnings, *repeats.warnings(edit.connection)]))


def _save(edit: PoolEdit, pool: PoolRecord) -> None:
    """Warn of the new classes that are probably none, as the first upload does."""
    earlier = {entry.name for entry in edit.pool.classes.visible()}
    names = [entry.name for entry in pool.classes.visible()]
    new_names = [name for name in names if name not in earlier]
    doubts = joined_labels(new_names, names) + unlabeled_markers(new_names)
    doubts += numbers_beside_names(new_names, sorted(earlier))
    edit.save(replace(pool, warnings=(pool.warnings + doubts)[-WARNINGS_KEPT:]))


class SteppedAppend:
    """Call `write` and then `publish`, and in any case `discard`."""

    def __init__(self, edit: PoolEdit) -> None:
        _take_turn(edit)
        self._pool = edit.pool
        self._draft = pools.create_draft(edit.connection, pools.new_pool(extends_key=edit.pool.key))
        self._as_draft = replace(edit.pool, key=self._draft.key)
        self._packer = Packer(self._as_draft, limits_of(edit.connection))
        self._warnings: list[Notice] = []

    def write(self, store: Store, new_items: Iterable[Arrival]) -> None:
        ids, repeats = ItemIds(self._pool), Repeats(self._pool)
        with packed_ahead(self._packer.segments(new_items)) as segments:
            for segment in segments:
                with pools.editing(store, self._pool.id, long_wait=True) as edit:
                    self._keep_turn(edit)
                    write_segment(edit.connection, self._as_draft, segment, ids)
                repeats.note(segment)
        with store.read() as connection:
            self._warnings = repeats.warnings(connection)

    def _keep_turn(self, edit: PoolEdit) -> None:
        if not pools.renew_draft(edit.connection, self._draft.key):
            raise StaleAppendError

    def publish(self, edit: PoolEdit, warnings: Sequence[Notice]) -> None:
        self._keep_turn(edit)
        if not self._packer.rebase(edit.pool):
            raise StaleAppendError
        version = edit.pool.version + 1
        records_since = edit.pool.record_count - self._pool.record_count
        own_values: dict[Table, dict[str, Any]] = {
            schema.segments: {},
            schema.item_states: {"placed_version": version},
            schema.label_records: {"number": schema.label_records.c.number + records_since},
        }
        for table, values in own_values.items():
            of_draft = update(table).filter_by(pool_key=self._draft.key)
            edit.connection.execute(of_draft.values(pool_key=edit.pool.key, version=version, **values))
        _save(edit, self._packer.next_version([*warnings, *self._warnings]))
        pools.remove_draft(edit.connection, self._draft.key)

    def discard(self, store: Store) -> None:
        discard_draft(store, self._draft.key)
