"""What an item's records came to at each pool version that changed them. Jobs read this, and not the records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, select

from ...items import Split
from ...labels.rules import ItemLabels, Placement
from ..contents.pools import PoolRecord
from ..engine.statements import in_batches, is_among
from ..schema import item_states, items
from . import label_records


class ItemState(NamedTuple):
    label: int | None
    split: int
    # The rest is None while the item is as it was uploaded.
    suggestion: int | None = None
    disputed: bool | None = None
    settled: bool | None = None
    overridden: bool | None = None
    placed_split: int | None = None
    placed_version: int | None = None
    suggestion_confidence: float | None = None

    @classmethod
    def of(cls, labels: ItemLabels) -> "ItemState":
        outcome = (labels.label, labels.split.value, labels.suggestion, labels.disputed, labels.settled)
        placement = (labels.placement.split.value, labels.placement.version)
        return cls(*outcome, labels.overridden, *placement, labels.suggestion_confidence)

    @property
    def has_records(self) -> bool:
        return self.placed_split is not None

    @property
    def is_open(self) -> bool:
        return self.label is None and self.split != Split.SKIPPED


_UPLOADED = select(*items.c["position", "label", "split"]).filter_by(pool_key=bindparam("pool_key"))
_CHANGED = select(*item_states.c["position", *ItemState._fields, "version"]).filter_by(pool_key=bindparam("pool_key"))


def states_at(
    connection: Connection, pool_key: int, version: int | None, positions: Sequence[int]
) -> dict[int, ItemState]:
    """With no version, return the latest. Deleted items are left out."""
    states: dict[int, ItemState] = {}
    for batch in in_batches(positions):
        uploaded = connection.execute(_UPLOADED.where(is_among(items.c.position, batch)), {"pool_key": pool_key})
        states |= {position: ItemState(label, split) for position, label, split in uploaded}
        states |= changed_states_at(connection, pool_key, version, batch)
    return states


def changed_states_at(
    connection: Connection, pool_key: int, version: int | None, batch: Sequence[int]
) -> dict[int, ItemState]:
    """Return only the states that are not just those of the upload."""
    rows = connection.execute(_CHANGED.where(is_among(item_states.c.position, batch)), {"pool_key": pool_key})
    return {
        position: ItemState(*state)
        for position, *state, changed_in in sorted(rows, key=lambda row: row.version)
        if version is None or changed_in <= version
    }


def labels_of(
    connection: Connection, pool: PoolRecord, states: dict[int, ItemState], *, is_outdated: bool = False
) -> dict[int, ItemLabels]:
    """Return all that stands of these items, whose states must be their latest unless the pool `is_outdated`."""
    read = label_records.standing_then if is_outdated else label_records.current
    records = read(connection, pool, [position for position in states if states[position].has_records])

    def rebuilt(position: int, state: ItemState) -> ItemLabels:
        if state.placed_split is None:
            return ItemLabels.as_uploaded(pool.classes.resolve(state.label), state.split)
        placement = Placement(Split(state.placed_split), state.placed_version or 0)
        return ItemLabels(tuple(records.get(position, ())), bool(state.overridden), placement)

    return {position: rebuilt(position, state) for position, state in states.items()}


def shared_labels_of(connection: Connection, pool: PoolRecord, states: dict[int, ItemState]) -> dict[int, ItemLabels]:
    """Like `labels_of`, but items that are as they were uploaded share one object for each label and split.

    A writer must not use this, because it tells records apart by their identity.
    """
    example_of = {state: position for position, state in states.items() if not state.has_records}
    own = {position: state for position, state in states.items() if example_of.get(state, position) == position}
    labels = labels_of(connection, pool, own)
    return {position: labels[example_of.get(state, position)] for position, state in states.items()}


def current_labels(connection: Connection, pool: PoolRecord, positions: Sequence[int]) -> dict[int, ItemLabels]:
    return labels_of(connection, pool, states_at(connection, pool.key, pool.version, positions))


def changed_since(connection: Connection, pool_key: int, version: int) -> Sequence[int]:
    query = select(item_states.c.position).where(item_states.c.pool_key == pool_key, item_states.c.version > version)
    return connection.execute(query.distinct()).scalars().all()


def ever_disputed(connection: Connection, pool_key: int) -> Sequence[int]:
    query = select(item_states.c.position).where(item_states.c.pool_key == pool_key, item_states.c.disputed)
    return connection.execute(query.distinct()).scalars().all()


def relabeled_in(connection: Connection, pool: PoolRecord, positions: Sequence[int], item_count: int) -> np.ndarray:
    """Return, for each item, the last version that gave it another label than it had. Only `positions` are read."""
    versions = np.zeros(item_count, int)
    labels: dict[int, int | None] = {}
    table = item_states.c
    query = select(table.position, table.label, table.version).where(table.pool_key == pool.key)
    query = query.where(table.label.is_not(None), table.version <= pool.version).order_by(table.version)
    for batch in in_batches(positions):
        for position, stored_label, version in connection.execute(query.where(table.position.in_(batch))):
            label = pool.classes.resolve(stored_label)
            if labels.get(position, label) != label:
                versions[position] = version
            labels[position] = label
    return versions
