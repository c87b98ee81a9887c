"""Read items, with the labels that they had at a pool version."""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from entropick.services.items import Split
from entropick.services.store.database import in_batches
from entropick.services.store.pools import Pool
from entropick.services.store.schema import items, label_changes


def positions_of(connection: Connection, pool_key: int, ids: Sequence[str]) -> dict[str, int]:
    """Unknown ids are left out."""
    query = select(items.c.id, items.c.position).where(items.c.pool_key == pool_key)
    return {
        row[0]: row[1] for batch in in_batches(ids) for row in connection.execute(query.where(items.c.id.in_(batch)))
    }


def column_at(connection: Connection, pool_key: int, column: str, positions: Sequence[int]) -> list[Any]:
    """One column's values, in the order of `positions`."""
    query = select(items.c.position, items.c[column]).where(items.c.pool_key == pool_key)
    found = {
        row[0]: row[1]
        for batch in in_batches(positions)
        for row in connection.execute(query.where(items.c.position.in_(batch))).all()
    }
    return [found[position] for position in positions]


def column_between(connection: Connection, pool_key: int, column: str, positions: range) -> Sequence[Any]:
    within = items.c.position.between(positions.start, positions.stop - 1)
    query = select(items.c[column]).where(items.c.pool_key == pool_key, within)
    return connection.execute(query.order_by(items.c.position)).scalars().all()


def states_at(
    connection: Connection, pool_key: int, version: int, positions: Sequence[int]
) -> dict[int, tuple[int | None, int]]:
    """Each position's (label, split)."""
    states = {}
    for batch in in_batches(positions):
        arrived = select(items.c.position, items.c.label, items.c.split).where(
            items.c.pool_key == pool_key, items.c.position.in_(batch)
        )
        changes = label_changes.c
        changed = select(changes.position, changes.label, changes.split).where(
            changes.pool_key == pool_key, changes.position.in_(batch), changes.version <= version
        )
        for query in (arrived, changed.order_by(changes.version)):
            states.update({position: (label, split) for position, label, split in connection.execute(query)})
    return states


def describe(connection: Connection, pool: Pool, version: int, positions: Sequence[int]) -> list[dict[str, Any]]:
    states = states_at(connection, pool.key, version, positions)
    columns = (column_at(connection, pool.key, column, positions) for column in ("id", "text", "meta"))
    described = []
    for position, item_id, text, meta in zip(positions, *columns, strict=True):
        label, split = states[position]
        described.append(
            {
                "id": item_id,
                "text": text.decode(),
                "label": None if label is None else pool.classes[label],
                "split": Split(split).name.lower(),
                "meta": None if meta is None else json.loads(meta),
            }
        )
    return described
