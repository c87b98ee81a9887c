"""Create, find, list, edit and delete pools.

A new pool is a draft at version 0, which nobody sees. Saving it at version 1 publishes it.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, Row, Select, delete, insert, select, update

from ..errors import InvalidError, NotFoundError, Notice, listed, quoted
from ..items import normalized_label
from ..limits import Limits
from .classes import ClassCounter
from .database import Store, limits_of
from .schema import items, pools

WARNINGS_KEPT = 20
DRAFT_SECONDS = 15 * 60


@dataclass(frozen=True)
class PoolRecord:
    key: int
    id: str
    name: str | None
    version: int
    item_count: int
    classes: list[str]  # A label is stored as a position in this list.
    class_counts: list[int]
    classes_declared: bool
    vector_shapes: dict[str, Any]  # the length of an "embedding", and the class names of "probabilities"
    warnings: list[Notice]
    created_at: float

    def class_counter(self, limits: Limits) -> ClassCounter:
        return ClassCounter(self.classes, self.class_counts, self.classes_declared, limits)

    def class_order(self) -> list[int]:
        """Give the stored class numbers in an order that does not depend on the order of the file."""
        numbers = list(range(len(self.classes)))
        if not self.classes_declared:
            numbers.sort(key=lambda number: normalized_label(self.classes[number]))
        return numbers

    def visible_class_counts(self) -> dict[str, int]:
        """An undeclared class is only shown while it has labels."""
        return {
            self.classes[number]: self.class_counts[number]
            for number in self.class_order()
            if self.classes_declared or self.class_counts[number]
        }

    def next_version(self, counter: ClassCounter, warnings: Sequence[Notice] = (), added_items: int = 0) -> Self:
        classes, class_warnings = counter.finish()
        new_warnings = [*warnings, *class_warnings]
        old_warnings = [warning for warning in self.warnings if warning not in new_warnings]
        return replace(
            self,
            version=self.version + 1,
            item_count=self.item_count + added_items,
            classes=classes,
            class_counts=counter.counts,
            warnings=(old_warnings + new_warnings)[-WARNINGS_KEPT:],
        )


@dataclass
class PoolEdit:
    """A transaction in which no other writer can change the pool. Every function that changes one takes this."""

    connection: Connection
    pool: PoolRecord

    def save(self, pool: PoolRecord) -> None:
        save(self.connection, pool)
        self.pool = pool


@contextmanager
def editing(store: Store, pool_id: str) -> Iterator[PoolEdit]:
    with store.write() as connection:
        locked = _PUBLISHED.with_for_update(key_share=True)
        yield PoolEdit(connection, _find(connection, locked, pool_id))


_PUBLISHED = select(pools).where(pools.c.version > 0)


def _record(row: Row) -> PoolRecord:
    return replace(PoolRecord(**row._asdict()), warnings=[Notice(**warning) for warning in row.warnings])


def _find(connection: Connection, query: Select, pool_id: str) -> PoolRecord:
    row = connection.execute(query.where(pools.c.id == pool_id)).first()
    if row is None:
        raise NotFoundError("pool_not_found", f"There is no pool {quoted(pool_id)}. GET /v1/pools lists them.")
    return _record(row)


def get(connection: Connection, pool_id: str) -> PoolRecord:
    return _find(connection, _PUBLISHED, pool_id)


def page(connection: Connection, limit: int, before_key: int | None) -> list[PoolRecord]:
    query = _PUBLISHED.order_by(pools.c.key.desc()).limit(limit)
    if before_key is not None:
        query = query.where(pools.c.key < before_key)
    return [_record(row) for row in connection.execute(query)]


def all_ids(connection: Connection) -> set[str]:
    return set(connection.execute(select(pools.c.id)).scalars())


def save(connection: Connection, pool: PoolRecord) -> None:
    """Publish a draft. A pool that others can see is saved through a `PoolEdit`."""
    changing = ("version", "item_count", "classes", "class_counts", "vector_shapes", "created_at")
    values = {name: getattr(pool, name) for name in changing}
    values["warnings"] = [asdict(warning) for warning in pool.warnings]
    connection.execute(update(pools).where(pools.c.key == pool.key).values(values))


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


def create_draft(connection: Connection, name: str | None, classes: Sequence[str] | None) -> PoolRecord:
    names = [name.strip() for name in classes or []]
    if len({normalized_label(name) for name in names if name}) < len(names):
        raise InvalidError("bad_classes", f"Classes must differ in more than case or spacing: {listed(names)}.")
    if len(names) > (limits := limits_of(connection)).max_classes:
        raise limits.refusal("max_classes", f"{len(names)} classes are too many", "Merge some.")
    statement = insert(pools).values(
        id=new_id("pool"),
        name=name,
        version=0,
        item_count=0,
        classes=names,
        class_counts=[0] * len(names),
        classes_declared=bool(names),
        vector_shapes={},
        warnings=[],
        created_at=time.time(),
    )
    return _record(connection.execute(statement.returning(pools)).one())


def renew_draft(connection: Connection, key: int) -> None:
    """Note that a draft's upload is still going, so that it is not removed as abandoned."""
    connection.execute(update(pools).where(pools.c.key == key, pools.c.version == 0).values(created_at=time.time()))


def remove(edit: PoolEdit) -> None:
    """Delete a pool with its items, labels, jobs and models."""
    _delete(edit.connection, pools.c.key == edit.pool.key)


def remove_draft(connection: Connection, key: int) -> None:
    """A pool that has been published meanwhile stays."""
    _delete(connection, (pools.c.key == key) & (pools.c.version == 0))


def remove_abandoned_drafts(connection: Connection) -> None:
    """These are left by an API that dies during an upload."""
    _delete(connection, (pools.c.version == 0) & (pools.c.created_at < time.time() - DRAFT_SECONDS))


def _delete(connection: Connection, which: ColumnElement[bool]) -> None:
    for key in connection.execute(delete(pools).where(which).returning(pools.c.key)).scalars().all():
        connection.execute(delete(items).where(items.c.pool_key == key))
