"""Add items to a pool that others are using. An append is all or nothing, and those of one pool take turns.

A large one is written in many short transactions, so that labels are saved meanwhile. Its items wait beyond the pool's
`item_count`, where nobody looks. Its other rows wait in a draft, which also tells other appends that it is under way.
"""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeVar

from sqlalchemy import Table, update

from ...errors import Notice, UnavailableError
from ...items import PlacedItem
from .. import schema
from ..contents import pools
from ..contents.pools import PoolEdit
from ..engine.database import LONG_WAIT_SECONDS, Store, limits_of
from .ingest import discard_draft, write_segment
from .item_ids import ItemIds
from .packing import Packer

Value = TypeVar("Value")

# An append that has written nothing for this long is taken for dead, and loses its turn.
SILENCE_SECONDS = 30
POLL_SECONDS = 0.25
# An append that waits holds one of the API's forty threads, and labels need those too.
_waiting_places = threading.Semaphore(16)


class AppendUnderWayError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("append_under_way", "Another upload is being added to this pool. Try again when it is done.")


class StaleAppendError(Exception):
    """What an append has written no longer fits the pool, so it must start again."""


def in_turn(transaction: Callable[[], Value], *, may_refuse: bool = True) -> Value:
    """Repeat a transaction that adds items, until no other append is under way."""
    deadline = time.monotonic() + LONG_WAIT_SECONDS
    with ExitStack() as waiting:
        has_place = False
        while True:
            try:
                return transaction()
            except AppendUnderWayError:
                if not has_place and (has_place := _waiting_places.acquire(blocking=False)):
                    waiting.callback(_waiting_places.release)
                if may_refuse and (not has_place or time.monotonic() > deadline):
                    raise
                time.sleep(POLL_SECONDS)


def _take_turn(edit: PoolEdit) -> None:
    if draft := pools.draft_extending(edit.connection, edit.pool.key):
        if draft.created_at > time.time() - SILENCE_SECONDS:
            raise AppendUnderWayError
        pools.remove_draft(edit.connection, draft.key)


def append_items(edit: PoolEdit, new_items: Iterable[PlacedItem], warnings: Sequence[Notice] = ()) -> None:
    """Append in the caller's transaction. `warnings` is read after the last item, so a reader may add to it."""
    packer, ids = Packer(edit.pool, limits_of(edit.connection)), ItemIds(edit.pool)
    if new_items != []:  # This comes before any item is read, so a caller may try again with the same iterator.
        _take_turn(edit)
    for segment in packer.segments(new_items):
        write_segment(edit.connection, edit.pool, segment, ids)
    if packer.item_count > edit.pool.item_count:
        edit.save(packer.next_version(warnings))


class SteppedAppend:
    """Call `write` and then `publish`, and in any case `discard`."""

    def __init__(self, edit: PoolEdit) -> None:
        _take_turn(edit)
        self._pool = edit.pool
        self._draft = pools.create_draft(edit.connection, pools.new_pool(extends_key=edit.pool.key))
        self._as_draft = replace(edit.pool, key=self._draft.key)
        self._packer = Packer(self._as_draft, limits_of(edit.connection))

    def write(self, store: Store, new_items: Iterable[PlacedItem]) -> None:
        ids = ItemIds(self._pool)
        for segment in self._packer.segments(new_items):
            with pools.editing(store, self._pool.id, long_wait=True) as edit:
                self._keep_turn(edit)
                write_segment(edit.connection, self._as_draft, segment, ids)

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
        edit.save(self._packer.next_version(warnings))
        pools.remove_draft(edit.connection, self._draft.key)

    def discard(self, store: Store) -> None:
        discard_draft(store, self._draft.key)
