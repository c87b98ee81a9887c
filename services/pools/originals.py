"""Return the records as they were uploaded."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..errors import InvalidError
from ..items import VECTOR_TYPES
from ..store.contents import items, pools
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.engine.statements import in_batches
from ..tables.export_formats import ExportOptions, write
from ..tables.originals import unpack_rows
from ..tables.own_exports.completion_reupload import PREFIX
from ..tables.writing import Contents, Download

ITEMS_PER_READ = 2000
MOST_COLUMNS = 1000


class OriginalRecord(NamedTuple):
    position: int
    fields: dict[str, Any]
    has_header: bool = True


def read_originals(store: Store, pool: PoolRecord, positions: Sequence[int]) -> Iterator[OriginalRecord]:
    """An item that has no stored original gives its id, its text, its label and its meta."""
    for batch in in_batches(positions, ITEMS_PER_READ):
        with store.read_consistently() as connection:
            pools.get(connection, pool.id)  # If it is deleted meanwhile, the download must break off.
            stored = items.read(connection, pool, batch)
            columns = [items.column_at(connection, pool.key, name, batch) for name in ("original", "embedding")]
        for position, packed, embedding in zip(batch, *columns, strict=True):
            if item := stored.get(position):
                if packed is None:
                    own = {"id": item.id, "text": item.text, "label": item.label}
                    yield OriginalRecord(position, own | (item.meta or {}) | own)
                else:
                    for original in unpack_rows(packed):
                        numbers = None if original.embedding_at is None else _shortest_numbers(embedding)
                        yield OriginalRecord(position, original.record(item.text, numbers), original.names is not None)


def _shortest_numbers(embedding: bytes) -> list[float]:
    """0.1 comes back as 0.1, and not as the nearest float32."""
    return np.frombuffer(embedding, VECTOR_TYPES["embedding"]).astype(str).astype(float).tolist()


def write_originals(
    read: Callable[[], Iterator[OriginalRecord]], options: ExportOptions, *, for_excel: bool
) -> Download:
    """A table must know all its columns first, so it reads the records twice."""
    records = (record.fields for record in read())
    if not options.is_table:
        return write(Contents(records), options)
    columns: dict[str, Any] = {}
    has_header = False
    for record in read():
        columns |= dict.fromkeys(record.fields)
        has_header |= record.has_header
        check_column_count(len(columns))
    return write(Contents(records, list(columns), for_excel=for_excel, has_header=has_header), options)


def check_column_count(count: int) -> None:
    if count > MOST_COLUMNS:
        detail = f"The records have over {MOST_COLUMNS} different keys, too many for columns."
        raise InvalidError("too_many_columns", f"{detail} Export them as JSONL.", limit=MOST_COLUMNS)


def beside_originals(
    store: Store, pool: PoolRecord, records: Iterator[tuple[int, dict[str, Any]]], added: Sequence[str]
) -> Iterator[OriginalRecord]:
    """The added fields have a prefix, so that they replace none of the record's own."""
    while batch := dict(islice(records, ITEMS_PER_READ)):
        for position, fields, _ in read_originals(store, pool, list(batch)):
            yield OriginalRecord(position, fields | {PREFIX + name: batch[position][name] for name in added})
