"""Add an upload's items to a pool."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from ..errors import Notice, validate_request
from ..items import PlacedItem, Strict
from ..store.contents import pools
from ..store.engine.database import Store
from ..store.engine.idempotency import Attempt, first_answer
from ..store.uploading.appends import StaleAppendError, SteppedAppend, append_items, is_under_way
from ..tables.options import TableOptions
from ..tables.reader import Upload, open_table
from .description import Pool
from .editing import edit_pool

# An append within both limits is one short transaction.
MOST_ITEMS_AT_ONCE, MOST_CHARS_AT_ONCE = 2000, 2**20
TRIES_IN_STEPS = 2


def add_items(store: Store, pool_id: str, upload: Upload, options: TableOptions, attempt: Attempt | None) -> Pool:
    with store.read() as connection:
        options = options.for_pool(multi_label=pools.get(connection, pool_id).multi_label)

    def append(*, may_take_steps: bool) -> Pool:
        upload.file.seek(0)
        with open_table(upload, options, store.settings) as table:
            validate_request(Strict, table.body_fields)  # A body may have nothing beside its items.
            first_items, has_more = _first_items(table.items)
            items = chain(first_items, table.items) if has_more else first_items
            if has_more and may_take_steps:
                return _append_in_steps(store, pool_id, iter(items), table.summary.warnings, attempt)
            return edit_pool(store, pool_id, attempt, lambda edit: append_items(edit, items, table.summary.warnings))

    for _ in range(TRIES_IN_STEPS):
        with suppress(StaleAppendError):  # The classes have changed meanwhile, or the append has lost its turn.
            return append(may_take_steps=True)
    return append(may_take_steps=False)


def is_append_under_way(store: Store, pool_id: str) -> bool:
    with store.read() as connection:
        return is_under_way(connection, pools.get(connection, pool_id).key)


def _first_items(items: Iterator[PlacedItem]) -> tuple[list[PlacedItem], bool]:
    """Read what one transaction may take, and tell whether more may follow."""
    first_items, chars = [], 0
    for place, item in items:
        first_items.append((place, item))
        chars += len(item.text) + len(item.embedding or ())
        if len(first_items) > MOST_ITEMS_AT_ONCE or chars > MOST_CHARS_AT_ONCE:
            return first_items, True
    return first_items, False


def _append_in_steps(
    store: Store, pool_id: str, items: Iterator[PlacedItem], warnings: list[Notice], attempt: Attempt | None
) -> Pool:
    with pools.editing(store, pool_id) as edit:
        if answer := first_answer(edit.connection, attempt, Pool):
            return answer
        append = SteppedAppend(edit)
    try:
        append.write(store, items)
        return edit_pool(store, pool_id, attempt, lambda edit: append.publish(edit, warnings), long_wait=True)
    finally:
        append.discard(store)
