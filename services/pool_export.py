"""A whole pool as a file, as it was at one version."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from entropick.services.exports import as_csv, as_jsonl
from entropick.services.items import VECTOR_TYPES
from entropick.services.store import items, pools, snapshots
from entropick.services.store.database import Store
from entropick.services.store.pools import Pool
from entropick.services.tables.pool_file import pool_fields

CSV_COLUMNS = ("id", "text", "label", "split")


def export_pool(store: Store, pool: Pool, form: str) -> Iterator[str]:
    """The file's lines."""
    records = _records(store, pool)
    if form == "csv":
        return chain(["\ufeff"], as_csv(records, CSV_COLUMNS))  # without the mark, Excel does not read UTF-8
    return as_jsonl(_with_pool_fields(records, pool))


def _with_pool_fields(records: Iterator[dict[str, Any]], pool: Pool) -> Iterator[dict[str, Any]]:
    classes = pool.classes if pool.classes_declared else None
    if not pool.item_count:
        yield {"name": pool.name, "classes": classes, "items": []}
    for position, record in enumerate(records):
        filled = {name: value for name, value in record.items() if value is not None}
        yield filled if position else filled | pool_fields(pool.name, classes)


def _records(store: Store, pool: Pool) -> Iterator[dict[str, Any]]:
    with store.read() as connection:
        snapshot = snapshots.load(connection, pool, pool.version)
    bounds, plain = snapshot.segment_bounds.tolist(), snapshot.came_plainly_labeled
    for segment in map(range, bounds, bounds[1:]):
        with store.read() as connection:
            pools.get(connection, pool.id)  # if it is deleted meanwhile, the download must break, and not end
            records = items.describe(connection, pool, pool.version, segment)
            vectors = {name: items.column_between(connection, pool.key, name, segment) for name in pool.vector_shapes}
        for place, record in enumerate(records):
            if plain and record["split"] == "train":
                record["split"] = None  # a pool without splits is pruned, and one with them is not
            yield record | {name: _vector(pool, name, blobs[place]) for name, blobs in vectors.items()}


def _vector(pool: Pool, name: str, blob: bytes | None) -> Any:
    if blob is None:
        return None
    values, shape = np.frombuffer(blob, VECTOR_TYPES[name]).tolist(), pool.vector_shapes[name]
    named = name == "probabilities" and shape != [str(number) for number in range(len(values))]
    return dict(zip(shape, values, strict=True)) if named else values
