"""Write an entire pool as a file, as it was at one version."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from ..items import VECTOR_TYPES
from ..store import items, pools, snapshots
from ..store.database import Store
from ..store.pools import PoolRecord
from ..tables.pool_file import pool_fields
from ..tables.writing import Download, as_csv, as_jsonl

PoolFormat = Literal["jsonl", "csv"]
CSV_COLUMNS = ("id", "text", "label", "split")


def export_pool(store: Store, pool_id: str, form: PoolFormat) -> Download:
    with store.read() as connection:
        pool = pools.get(connection, pool_id)
    records = _records(store, pool)
    if form == "csv":
        return as_csv(records, CSV_COLUMNS, byte_order_mark=True).named(pool.id)
    return as_jsonl(_with_pool_fields(records, pool)).named(pool.id)


def _with_pool_fields(records: Iterator[dict[str, Any]], pool: PoolRecord) -> Iterator[dict[str, Any]]:
    classes = pool.classes if pool.classes_declared else None
    if not pool.item_count:
        yield {"name": pool.name, "classes": classes, "items": []}
    for position, record in enumerate(records):
        filled = {name: value for name, value in record.items() if value is not None}
        yield filled if position else filled | pool_fields(pool.name, classes)


def _records(store: Store, pool: PoolRecord) -> Iterator[dict[str, Any]]:
    with store.read() as connection:
        snapshot = snapshots.load(connection, pool, pool.version)
    # A pool that is uploaded without splits gets pruned, and one with them does not, so the file must not add any.
    hides_train_split = snapshot.uploaded_fully_labeled
    for start, stop in pairwise(snapshot.segment_bounds.tolist()):
        positions = range(start, stop)
        with store.read() as connection:
            pools.get(connection, pool.id)  # If it is deleted meanwhile, the download must break off.
            stored = items.read(connection, pool, pool.version, positions)
            vectors = {name: items.column_at(connection, pool.key, name, positions) for name in pool.vector_shapes}
        for number, item in enumerate(stored):
            record = vars(item) | {name: _vector(pool, name, blobs[number]) for name, blobs in vectors.items()}
            if hides_train_split and item.split == "train":
                record["split"] = None
            yield record


def _vector(pool: PoolRecord, name: str, blob: bytes | None) -> list[float] | dict[str, float] | None:
    if blob is None:
        return None
    values = np.frombuffer(blob, VECTOR_TYPES[name]).tolist()
    if name == "embedding":
        return values
    classes = pool.vector_shapes[name]
    has_names = classes != [str(number) for number in range(len(values))]
    return dict(zip(classes, values, strict=True)) if has_names else values
