"""Read items, with the labels that they had at a pool version."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from sqlalchemy import Connection, select

from ..items import Split, SplitName
from .database import in_batches
from .pools import PoolRecord
from .schema import items, label_changes


@dataclass(frozen=True)
class StoredItem:
    id: str
    text: str
    label: str | None
    split: SplitName
    meta: dict[str, Any] | None


def positions_of(connection: Connection, pool_key: int, ids: Sequence[str]) -> dict[str, int]:
    """Unknown ids are left out."""
    query = select(items.c.id, items.c.position).where(items.c.pool_key == pool_key)
    positions: dict[str, int] = {}
    for batch in in_batches(ids):
        positions.update(connection.execute(query.where(items.c.id.in_(batch))).all())
    return positions


def column_at(connection: Connection, pool_key: int, column: str, positions: Sequence[int]) -> Sequence[Any]:
    """Give one column's values, in the order of `positions`."""
    of_pool = items.c.pool_key == pool_key
    if isinstance(positions, range):
        within = items.c.position.between(positions.start, positions.stop - 1)
        in_order = select(items.c[column]).where(of_pool, within).order_by(items.c.position)
        return connection.execute(in_order).scalars().all()
    query = select(items.c.position, items.c[column]).where(of_pool)
    values: dict[int, Any] = {}
    for batch in in_batches(positions):
        values.update(connection.execute(query.where(items.c.position.in_(batch))).all())
    return [values[position] for position in positions]


def states_at(
    connection: Connection, pool_key: int, version: int, positions: Sequence[int]
) -> dict[int, tuple[int | None, int]]:
    """Give each position's label and split."""
    states = {}
    for batch in in_batches(positions):
        uploaded = select(*items.c["position", "label", "split"]).where(
            items.c.pool_key == pool_key, items.c.position.in_(batch)
        )
        changes = label_changes.c
        changed = select(*changes["position", "label", "split"]).where(
            changes.pool_key == pool_key, changes.position.in_(batch), changes.version <= version
        )
        for query in (uploaded, changed.order_by(changes.version)):
            states.update({position: (label, split) for position, label, split in connection.execute(query)})
    return states


def read(connection: Connection, pool: PoolRecord, version: int, positions: Sequence[int]) -> list[StoredItem]:
    states = states_at(connection, pool.key, version, positions)
    ids, texts, metas = (column_at(connection, pool.key, column, positions) for column in ("id", "text", "meta"))
    stored = []
    for position, item_id, text, meta in zip(positions, ids, texts, metas, strict=True):
        label, split = states[position]
        stored.append(
            StoredItem(
                id=item_id,
                text=text.decode(),
                label=None if label is None else pool.classes[label],
                split=cast(SplitName, Split(split).name.lower()),
                meta=None if meta is None else json.loads(meta),
            )
        )
    return stored
