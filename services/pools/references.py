"""Tell whether a pool came as references."""

from ..errors import InvalidError
from ..store.contents import items
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..tables.export_formats import ExportOptions
from ..tables.references.fields import TYPE
from .originals import ITEMS_PER_READ


def check_format_fits(store: Store, pool: PoolRecord, options: ExportOptions) -> None:
    """One reference is enough for a format of references, because people add texts of their own to a search."""
    if options.is_for_references and not _has_a_reference(store, pool):
        detail = f"{options.format.upper()} is for a pool that was uploaded as references, and this one holds none."
        raise InvalidError("not_references", f"{detail} Export it as csv, jsonl or xlsx.", format=options.format)


def _has_a_reference(store: Store, pool: PoolRecord) -> bool:
    """A reference has its type in meta, which outlasts an edit of its text."""
    positions = range(pool.item_count)
    for start in positions[::ITEMS_PER_READ]:
        with store.read() as connection:
            metas = items.column_at(connection, pool.key, "meta", positions[start : start + ITEMS_PER_READ])
        if any(meta and f'"{TYPE}"' in meta for meta in metas):
            return True
    return False
