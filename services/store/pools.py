"""Pools: create, find, list, delete, and step to the next version."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from entropick.services.errors import InvalidError, NotFoundError, Notice, listed, quoted
from entropick.services.limits import Limits
from entropick.services.store.classes import ClassBook, fold
from entropick.services.store.database import Store, limits_of
from entropick.services.store.schema import items, pools

WARNINGS_KEPT = 20
DRAFT_SECONDS = 15 * 60


@dataclass(frozen=True)
class Pool:
    key: int
    id: str
    name: str | None
    version: int
    item_count: int
    classes: list[str]
    class_counts: list[int]
    classes_declared: bool
    vector_shapes: dict[str, Any]
    warnings: list[dict[str, str]]
    created_at: float

    def class_book(self, limits: Limits) -> ClassBook:
        return ClassBook(self.classes, self.class_counts, self.classes_declared, limits)

    def class_order(self) -> list[int]:
        """Stored class numbers in an order that the order of the file does not decide."""
        numbers = range(len(self.classes))
        return list(numbers) if self.classes_declared else sorted(numbers, key=lambda n: fold(self.classes[n]))

    def describe(self) -> dict[str, Any]:
        counts = {
            self.classes[number]: self.class_counts[number]
            for number in self.class_order()
            if self.classes_declared or self.class_counts[number]
        }
        labeled = sum(self.class_counts)
        return {
            "id": self.id,
            "name": self.name,
            "version": self.version,
            "classes": list(counts),
            "counts": {"items": self.item_count, "labeled": labeled, "unlabeled": self.item_count - labeled},
            "class_counts": counts,
            "warnings": self.warnings,
            "created_at": self.created_at,
        }


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


def create(connection: Connection, name: str | None, classes: Sequence[str] | None) -> Pool:
    """A draft: an empty pool at version 0, which nobody sees. Its first items make it version 1."""
    names = [name.strip() for name in classes or []]
    if len({fold(name) for name in names if name}) < len(names):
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
    return Pool(**connection.execute(statement.returning(pools)).one()._asdict())


def get(connection: Connection, pool_id: str, *, lock: bool = False) -> Pool:
    """With `lock`, other writers to this pool wait until the transaction ends."""
    query = select(pools).where(pools.c.id == pool_id, pools.c.version > 0)
    row = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if row is None:
        raise NotFoundError("pool_not_found", f"There is no pool {quoted(pool_id)}. GET /v1/pools lists them.")
    return Pool(*row)


def page(connection: Connection, limit: int, before: int | None) -> list[Pool]:
    query = select(pools).where(pools.c.version > 0).order_by(pools.c.key.desc()).limit(limit)
    return [Pool(*row) for row in connection.execute(query if before is None else query.where(pools.c.key < before))]


def advance(
    connection: Connection, pool: Pool, book: ClassBook, notices: Sequence[Notice] = (), added: int = 0
) -> Pool:
    """Close a write to a locked pool."""
    classes, merges = book.close()
    fresh = [asdict(notice) for notice in (*notices, *merges)]
    statement = update(pools).where(pools.c.key == pool.key)
    statement = statement.values(
        version=pool.version + 1,
        item_count=pool.item_count + added,
        classes=classes,
        class_counts=book.counts,
        vector_shapes=pool.vector_shapes,
        warnings=([old for old in pool.warnings if old not in fresh] + fresh)[-WARNINGS_KEPT:],
    )
    return Pool(**connection.execute(statement.returning(pools)).one()._asdict())


def replace_warning(connection: Connection, pool: Pool, code: str, notices: Sequence[Notice]) -> Pool:
    """For a warning about the pool as it is now. This makes no new version."""
    warnings = [old for old in pool.warnings if old["code"] != code] + [asdict(notice) for notice in notices]
    connection.execute(update(pools).where(pools.c.key == pool.key).values(warnings=warnings))
    return replace(pool, warnings=warnings)


def remove(store: Store, pool_id: str) -> None:
    """Delete a pool with its items, labels, jobs, models and caches."""
    with store.write() as connection:
        pool = get(connection, pool_id, lock=True)
        _delete(connection, pools.c.key == pool.key)
    store.cache(pool.id).clear()


def renew_draft(connection: Connection, key: int) -> None:
    """Its upload is still going."""
    connection.execute(update(pools).where(pools.c.key == key, pools.c.version == 0).values(created_at=time.time()))


def remove_draft(connection: Connection, key: int) -> None:
    _delete(connection, (pools.c.key == key) & (pools.c.version == 0))


def remove_abandoned(connection: Connection) -> None:
    """The drafts of uploads whose API died."""
    _delete(connection, (pools.c.version == 0) & (pools.c.created_at < time.time() - DRAFT_SECONDS))


def _delete(connection: Connection, which: ColumnElement[bool]) -> None:
    for key in connection.execute(delete(pools).where(which).returning(pools.c.key)).scalars().all():
        connection.execute(delete(items).where(items.c.pool_key == key))
