"""Create, find, list, edit and delete pools.

A new pool is a draft at version 0, which nobody sees. Saving it at version 1 publishes it.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from sqlalchemy import BindParameter, ColumnElement, Connection, Row, Select, bindparam, delete, insert, select, update

from ...errors import NotFoundError, Notice, quoted
from ...finishing.goal import Goal
from ...items import normalized_label
from ...labels.classes import Classes
from ...labels.counting import ClassCounter
from ..engine.database import Store
from ..engine.statements import in_batches
from ..schema import items, pools
from . import class_lists

WARNINGS_KEPT = 20
DRAFT_SECONDS = 15 * 60


@dataclass(frozen=True)
class PoolRecord:
    key: int
    id: str
    created_at: float
    name: str | None = None
    guidelines: str | None = None
    goal: Goal = field(default_factory=Goal)
    version: int = 0
    classes: Classes = field(default_factory=Classes)
    item_count: int = 0  # with the deleted ones, so this is the next item's position
    deleted_count: int = 0
    disputed_count: int = 0
    record_count: int = 0
    text_revision: int = 0  # how often texts were deleted or replaced
    progress_changes: int = 0  # how often its progress moved on within a version
    # The length of an "embedding", and the class names of "probabilities".
    vector_shapes: dict[str, Any] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)
    extends_key: int | None = None  # for the draft of an append

    @property
    def revision(self) -> int:
        return self.version + self.progress_changes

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
        repeated = {warning.detail for warning in new_warnings}  # An old one may have been stored without its params.
        earlier = self.without_warnings("similar_labels").warnings  # The counter says so again, while it is true.
        old_warnings = [warning for warning in earlier if warning.detail not in repeated]
        kept_warnings = (old_warnings + new_warnings)[-WARNINGS_KEPT:]
        return replace(self, version=self.version + 1, classes=classes, warnings=kept_warnings)

    def without_warnings(self, *codes: str) -> Self:
        return replace(self, warnings=[warning for warning in self.warnings if warning.code not in codes])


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
def editing(store: Store, pool_id: str, *, long_wait: bool = False) -> Iterator[PoolEdit]:
    with store.write(long_wait=long_wait) as connection:
        yield PoolEdit(connection, _find(connection, _LOCKED_BY_ID, pool_id))


_PUBLISHED = select(pools).where(pools.c.version > 0)
# Almost every request runs these, and building a statement takes longer than running it.
_BY_ID = _PUBLISHED.where(pools.c.id == bindparam("id"))
_LOCKED_BY_ID = _BY_ID.with_for_update(key_share=True)
_SAVE = update(pools).where(pools.c.key == bindparam("pool_key"))
_PLAIN_FIELDS = [field.name for field in fields(PoolRecord) if field.name not in ("classes", "goal", "warnings")]


def _record(row: Row) -> PoolRecord:
    columns = row._asdict()
    return PoolRecord(
        **{name: columns[name] for name in _PLAIN_FIELDS},
        classes=class_lists.from_columns(columns),
        goal=Goal.model_validate(row.goal or {}),
        warnings=[Notice.from_stored(warning) for warning in row.warnings],
    )


def _columns(pool: PoolRecord) -> dict[str, Any]:
    plain = {name: getattr(pool, name) for name in _PLAIN_FIELDS if name != "key"}
    as_json = {"goal": pool.goal.model_dump(), "warnings": [asdict(warning) for warning in pool.warnings]}
    return plain | class_lists.as_columns(pool.classes) | as_json


def _find(connection: Connection, query: Select, pool_id: str) -> PoolRecord:
    row = connection.execute(query, {"id": pool_id}).first()
    if row is None:
        raise not_found(pool_id)
    return _record(row)


def not_found(pool_id: str) -> NotFoundError:
    return NotFoundError("pool_not_found", f"There is no pool {quoted(pool_id)}. It may have been deleted.", id=pool_id)


def get(connection: Connection, pool_id: str) -> PoolRecord:
    return _find(connection, _BY_ID, pool_id)


def at_version(connection: Connection, pool_id: str, version: int) -> PoolRecord:
    """Return the pool for reading an earlier version, whose classes have the names that they had then."""
    pool = get(connection, pool_id)
    return replace(pool, version=version, classes=class_lists.former(connection, pool.key, version) or pool.classes)


def page(connection: Connection, limit: int, before_key: int | None, words: str | None = None) -> list[PoolRecord]:
    query = _PUBLISHED.order_by(pools.c.key.desc()).limit(limit)
    if before_key is not None:
        query = query.where(pools.c.key < before_key)
    if words:  # The names are compared here, because SQLite knows the letter case of no script but ASCII.
        wanted = normalized_label(words).split()
        names = connection.execute(query.with_only_columns(*pools.c["key", "id", "name"]).limit(None))
        keys = [row.key for row in names if all(word in normalized_label(row.name or row.id) for word in wanted)]
        query = query.where(pools.c.key.in_(keys[:limit]))
    return [_record(row) for row in connection.execute(query)]


def with_ids(connection: Connection, pool_ids: Sequence[str]) -> list[PoolRecord]:
    batches = (select(pools).where(pools.c.id.in_(batch)) for batch in in_batches(pool_ids))
    return [_record(row) for batch in batches for row in connection.execute(batch)]


def has_drafts(connection: Connection) -> bool:
    return connection.execute(select(pools.c.key).where(pools.c.version == 0).limit(1)).first() is not None


def save(connection: Connection, pool: PoolRecord) -> None:
    """Publish a draft. A pool that others can see is saved through a `PoolEdit`."""
    changing = {name: value for name, value in _columns(pool).items() if name not in ("id", "progress_changes")}
    connection.execute(_SAVE, changing | {"pool_key": pool.key})


def note_progress(connection: Connection, pool_key: int) -> None:
    """Tell those who follow the pool's revision to look again, though no item or setting has changed."""
    connection.execute(update(pools).filter_by(key=pool_key).values(progress_changes=pools.c.progress_changes + 1))


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


def new_pool(**values: Any) -> PoolRecord:
    """Return a pool that is not stored yet."""
    return PoolRecord(key=0, id=new_id("pool"), created_at=time.time(), **values)


def create_draft(connection: Connection, pool: PoolRecord) -> PoolRecord:
    return _record(connection.execute(insert(pools).returning(pools), _columns(pool)).one())


def is_draft(connection: Connection, key: int) -> bool:
    return connection.execute(select(pools.c.key).filter_by(key=key, version=0)).first() is not None


def draft_extending(connection: Connection, pool_key: int) -> PoolRecord | None:
    row = connection.execute(select(pools).filter_by(extends_key=pool_key)).first()
    return None if row is None else _record(row)


def renew_draft(connection: Connection, key: int) -> bool:
    """Note that a draft's upload is still going. The result is False if it has been removed as abandoned."""
    return connection.execute(update(pools).filter_by(key=key, version=0).values(created_at=time.time())).rowcount > 0


def is_published(pool_key: int | BindParameter) -> ColumnElement[bool]:
    """Return the condition that leaves out the items of an append which is under way."""
    return items.c.position < select(pools.c.item_count).where(pools.c.key == pool_key).scalar_subquery()


def remove(edit: PoolEdit) -> None:
    """Delete a pool with its items, labels, jobs and models."""
    _delete(edit.connection, (pools.c.key == edit.pool.key) | (pools.c.extends_key == edit.pool.key))


def remove_draft(connection: Connection, key: int) -> None:
    """A pool that has been published meanwhile stays."""
    _delete(connection, (pools.c.key == key) & (pools.c.version == 0))


def remove_abandoned_drafts(connection: Connection) -> None:
    """These are left by an API that dies during an upload."""
    _delete(connection, (pools.c.version == 0) & (pools.c.created_at < time.time() - DRAFT_SECONDS))


def _delete(connection: Connection, which: ColumnElement[bool]) -> None:
    deleted = connection.execute(delete(pools).where(which).returning(pools.c.key, pools.c.extends_key)).all()
    for key, extends_key in deleted:
        connection.execute(delete(items).where(items.c.pool_key == key))
        if extends_key is not None:
            connection.execute(delete(items).where(items.c.pool_key == extends_key, ~is_published(extends_key)))
