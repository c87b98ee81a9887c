"""Read items, with the labels that they had at a pool version."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import numpy as np
from sqlalchemy import Connection, Integer, bindparam, select

from ...errors import InvalidError, listed
from ...items import LabelValue, Split, SplitName
from ..engine.statements import in_batches, is_among
from ..labeling.item_states import ItemState, states_at
from ..schema import items, text_edits
from .pools import PoolRecord, is_published

_POOL_KEY = bindparam("pool_key", type_=Integer)
_POSITIONS = select(items.c.id, items.c.position).where(
    items.c.pool_key == _POOL_KEY, is_published(_POOL_KEY), items.c.id.in_(bindparam("ids", expanding=True))
)


@dataclass(frozen=True)
class StoredItem:
    id: str
    text: str
    label: LabelValue | None
    split: SplitName
    meta: dict[str, Any] | None


def positions_of(connection: Connection, pool_key: int, ids: Sequence[str]) -> dict[str, int]:
    """Unknown ids are left out."""
    positions: dict[str, int] = {}
    for batch in in_batches(ids):
        positions.update(connection.execute(_POSITIONS, {"pool_key": pool_key, "ids": batch}).all())
    return positions


def require_positions(connection: Connection, pool_key: int, ids: Sequence[str]) -> dict[str, int]:
    positions = positions_of(connection, pool_key, ids)
    if unknown := [item_id for item_id in dict.fromkeys(ids) if item_id not in positions]:
        detail = f"The pool has no item {listed(unknown)}. Nothing was changed."
        raise InvalidError("unknown_item", detail, ids=unknown, count=len(unknown))
    return positions


def positions_from(connection: Connection, pool_key: int, start: int, limit: int) -> Sequence[int]:
    position = items.c.position
    query = select(position).filter_by(pool_key=pool_key).where(position >= start, is_published(pool_key))
    query = query.order_by(position).limit(limit)
    # Until PostgreSQL has statistics on a new pool, it sorts all of it. So look nearby first.
    nearby = connection.execute(query.where(position < start + 2 * limit)).scalars().all()
    return nearby if len(nearby) == limit else connection.execute(query).scalars().all()


def column_at(connection: Connection, pool_key: int, column: str, positions: Sequence[int]) -> Sequence[Any]:
    """Return one column's values, in the order of `positions`. A deleted item has an empty text, and nothing else."""
    of_pool = items.c.pool_key == pool_key
    if isinstance(positions, range):
        within = items.c.position.between(positions.start, positions.stop - 1)
        in_order = select(items.c[column]).where(of_pool, within).order_by(items.c.position)
        if len(found := connection.execute(in_order).scalars().all()) == len(positions):
            return found
    query = select(items.c.position, items.c[column]).where(of_pool)
    values: dict[int, Any] = {}
    for batch in in_batches(positions):
        values.update(connection.execute(query.where(items.c.position.in_(batch))).all())
    missing = b"" if column == "text" else None
    return [values.get(position, missing) for position in positions]


def rows_in(connection: Connection, pool_key: int, positions: range, *columns: str) -> Sequence[Sequence[Any]]:
    """Return the position and these columns of each item, in order. Deleted items are left out."""
    within = items.c.position.between(positions.start, positions.stop - 1)
    query = select(*items.c["position", *columns]).where(items.c.pool_key == pool_key, within)
    return connection.execute(query.order_by(items.c.position)).all()


def read(connection: Connection, pool: PoolRecord, positions: Sequence[int]) -> dict[int, StoredItem]:
    """Return the items by position, as they were at the version that `pool` has. Deleted ones are left out."""
    stored = in_states(connection, pool, states_at(connection, pool.key, pool.version, positions))
    return {position: stored[position] for position in positions if position in stored}


def in_states(connection: Connection, pool: PoolRecord, states: dict[int, ItemState]) -> dict[int, StoredItem]:
    query = select(*items.c["position", "id", "text", "meta"]).where(items.c.pool_key == pool.key)
    stored = {}
    for batch in in_batches(list(states)):
        for position, item_id, text, meta in connection.execute(query.where(is_among(items.c.position, batch))):
            stored[position] = StoredItem(
                id=item_id,
                text=text.decode(),
                label=pool.classes.name_of(states[position].label),
                split=split_name(states[position].split),
                meta=None if meta is None else json.loads(meta),
            )
    return stored


@cache
def split_name(split: int) -> SplitName:
    return cast(SplitName, Split(split).name.lower())


def text_versions(connection: Connection, pool_key: int, item_count: int) -> np.ndarray:
    """Return, for each of the first items, the pool version that last replaced its text, or 0.

    What was drawn or predicted before then was about another text.
    """
    query = select(text_edits.c.position, text_edits.c.version).filter_by(pool_key=pool_key)
    edited_in = np.zeros(item_count, np.int32)
    for position, version in connection.execute(query.where(text_edits.c.position < item_count)):
        edited_in[position] = version
    return edited_in
