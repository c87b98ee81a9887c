"""Create, find, list, edit and delete pools.

A new pool is a draft at version 0, which nobody sees. Saving it at version 1 publishes it.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, Row, Select, delete, insert, select, update

from ..errors import NotFoundError, Notice, quoted
from ..labels.classes import Classes
from ..labels.counting import ClassCounter
from . import class_lists
from .database import Store, in_batches
from .schema import items, pools

WARNINGS_KEPT = 20
DRAFT_SECONDS = 15 * 60


@dataclass(frozen=True)
class PoolRecord:
    key: int
    id: str
    created_at: float
    name: str | None = None
    guidelines: str | None = None
    version: int = 0
    classes: Classes = field(default_factory=Classes)
    item_count: int = 0  # with the deleted ones, so this is the next item's position
    deleted_count: int = 0
    disputed_count: int = 0
    record_count: int = 0
    text_revision: int = 0  # how often texts were deleted or replaced
    # The length of an "embedding", and the class names of "probabilities".
    vector_shapes: dict[str, Any] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)

    @property
    def text_stamp(self) -> str:
        """What is cached for the pool's texts together has this in its name."""
        return f"r{self.text_revision}"

    @property
    def multi_label(self) -> bool:
        return self.classes.task.name == "multi_label"

    def has_the_texts_of(self, other: "PoolRecord") -> bool:
        return (self.item_count, self.text_revision) == (other.item_count, other.text_revision)

    def next_version(self, counter: ClassCounter, warnings: Sequence[Notice] = ()) -> Self:
        classes, class_warnings = counter.finish()
        new_warnings = [*warnings, *class_warnings]
        old_warnings = [warning for warning in self.warnings if warning not in new_warnings]
        kept_warnings = (old_warnings + new_warnings)[-WARNINGS_KEPT:]
        return replace(self, version=self.version + 1, classes=classes, warnings=kept_warnings)


class PoolEdit:
    """A transaction in which no other writer can change the pool. Every function that changes one takes this."""

    def __init__(self, connection: Connection, pool: PoolRecord) -> None:
        self.connection = connection
        self.pool = pool
        self._saved_classes = pool.classes

    def save(self, pool: PoolRecord) -> None:
        class_lists.keep_former(self.connection, pool.key, pool.version, self._saved_classes, pool.classes)
        save(self.connection, pool)
        self.pool, self._saved_classes = pool, pool.classes


@contextmanager
def editing(store: Store, pool_id: str) -> Iterator[PoolEdit]:
    with store.write() as connection:
        locked = _PUBLISHED.with_for_update(key_share=True)
        yield PoolEdit(connection, _find(connection, locked, pool_id))


_PUBLISHED = select(pools).where(pools.c.version > 0)
_PLAIN_FIELDS = [field.name for field in fields(PoolRecord) if field.name not in ("classes", "warnings")]


def _record(row: Row) -> PoolRecord:
    columns = row._asdict()
    return PoolRecord(
        **{name: columns[name] for name in _PLAIN_FIELDS},
        classes=class_lists.from_columns(columns),
        warnings=[Notice(**warning) for warning in row.warnings],
    )


def _columns(pool: PoolRecord) -> dict[str, Any]:
    plain = {name: getattr(pool, name) for name in _PLAIN_FIELDS if name != "key"}
    return plain | class_lists.as_columns(pool.classes) | {"warnings": [asdict(warning) for warning in pool.warnings]}


def _find(connection: Connection, query: Select, pool_id: str) -> PoolRecord:
    row = connection.execute(query.where(pools.c.id == pool_id)).first()
    if row is None:
        raise NotFoundError("pool_not_found", f"There is no pool {quoted(pool_id)}. GET /v1/pools lists them.")
    return _record(row)


def get(connection: Connection, pool_id: str) -> PoolRecord:
    return _find(connection, _PUBLISHED, pool_id)


def at_version(connection: Connection, pool_id: str, version: int) -> PoolRecord:
    """Give the pool for reading an earlier version, whose classes have the names that they had then."""
    pool = get(connection, pool_id)
    return replace(pool, version=version, classes=class_lists.former(connection, pool.key, version) or pool.classes)


def page(connection: Connection, limit: int, before_key: int | None) -> list[PoolRecord]:
    query = _PUBLISHED.order_by(pools.c.key.desc()).limit(limit)
    if before_key is not None:
        query = query.where(pools.c.key < before_key)
    return [_record(row) for row in connection.execute(query)]


def with_ids(connection: Connection, pool_ids: Sequence[str]) -> list[PoolRecord]:
    batches = (select(pools).where(pools.c.id.in_(batch)) for batch in in_batches(pool_ids))
    return [_record(row) for batch in batches for row in connection.execute(batch)]


def has_drafts(connection: Connection) -> bool:
    return connection.execute(select(pools.c.key).where(pools.c.version == 0).limit(1)).first() is not None


def save(connection: Connection, pool: PoolRecord) -> None:
    """Publish a draft. A pool that others can see is saved through a `PoolEdit`."""
    changing = {name: value for name, value in _columns(pool).items() if name != "id"}
    connection.execute(update(pools).where(pools.c.key == pool.key).values(changing))


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


def new_pool(**values: Any) -> PoolRecord:
    """Give a pool that is not stored yet."""
    return PoolRecord(key=0, id=new_id("pool"), created_at=time.time(), **values)


def create_draft(connection: Connection, pool: PoolRecord) -> PoolRecord:
    return _record(connection.execute(insert(pools).values(_columns(pool)).returning(pools)).one())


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
