"""Notes that texts are gone, and that their traces must follow. `operations/erasing.py` does that."""

import time
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from . import jobs
from .database import Store
from .outages import require_room
from .pools import PoolEdit
from .schema import erasures


class Erasure(NamedTuple):
    key: int
    pool_id: str


def begin(edit: PoolEdit) -> None:
    """Call this in the transaction that deletes or replaces texts. Jobs that have read them start again."""
    edit.pool = replace(edit.pool, text_revision=edit.pool.text_revision + 1)
    edit.connection.execute(insert(erasures).values(pool_id=edit.pool.id, created_at=time.time()))
    jobs.restart_those_of(edit.connection, edit.pool.key)


def older_than(connection: Connection, seconds: float) -> list[Erasure]:
    query = select(erasures.c.key, erasures.c.pool_id).where(erasures.c.created_at <= time.time() - seconds)
    return [Erasure(*row) for row in connection.execute(query)]


def finish(connection: Connection, done: list[Erasure]) -> None:
    for erasure in done:
        connection.execute(delete(erasures).where(erasures.c.key == erasure.key))


def rewrite_database(store: Store) -> bool:
    """Rewrite a SQLite file and empty its log. The result is False if a reader still needs the log.

    `secure_delete` would not do, because a page keeps stale copies of the rows that were once moved within it.
    """
    with store.read() as connection:
        if connection.dialect.name != "sqlite":
            return True
        pages, page_size = (
            connection.exec_driver_sql(f"PRAGMA {name}").scalar_one() for name in ("page_count", "page_size")
        )
        require_room(connection, pages * page_size)
        connection.exec_driver_sql("VACUUM")
        is_busy, *_ = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
    return not is_busy
