"""Notes that texts are gone, and that their traces must follow. `operations/erasing.py` does that."""

import time
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from ..engine import idempotency
from ..engine.database import Store
from ..engine.outages import require_room
from ..schema import erasures, pools, shared_arrays
from ..schema import jobs as job_table
from ..work import jobs, llm_accounts
from .pools import PoolEdit

COMMIT_SECONDS = 1  # A job that starts this soon after an erasure was noted may still see the old texts.
QUOTES_TEXTS = "texts_already_in_pool"  # the one stored warning that does


class Erasure(NamedTuple):
    key: int
    pool_id: str
    created_at: float


def begin(edit: PoolEdit) -> None:
    """Call this in the transaction that deletes or replaces texts. Jobs that have spread over workers start again.

    Their subjobs would see other texts than they did. Any other running job is given some time to finish.
    """
    edit.pool = replace(edit.pool.without_warnings(QUOTES_TEXTS), text_revision=edit.pool.text_revision + 1)
    idempotency.forget_warning(edit.connection, edit.pool.id, QUOTES_TEXTS)
    edit.connection.execute(insert(erasures).values(pool_id=edit.pool.id, created_at=time.time()))
    has_spread = (job_table.c.status == "waiting") | job_table.c.key.in_(select(shared_arrays.c.job_key))
    jobs.restart(edit.connection, (job_table.c.pool_key == edit.pool.key) & has_spread)


def readers_of(erasure: Erasure) -> ColumnElement[bool]:
    """Return the condition for the running jobs that may have read the texts.

    One that is asking the LLM follows such changes itself and stores no words. A restart would only cost money.
    """
    of_pool = job_table.c.pool_key.in_(select(pools.c.key).filter_by(id=erasure.pool_id))
    began_before = job_table.c.started_at <= erasure.created_at + COMMIT_SECONDS
    return of_pool & (job_table.c.status == "running") & began_before & ~llm_accounts.HAS_ITS_TURN


def began_during(connection: Connection, job: jobs.JobRecord) -> bool:
    since_start = erasures.c.created_at >= (job.started_at or 0)
    query = select(erasures.c.key).filter_by(pool_id=job.pool_id).where(since_start)
    return connection.execute(query).first() is not None


def older_than(connection: Connection, seconds: float) -> list[Erasure]:
    query = select(erasures).where(erasures.c.created_at <= time.time() - seconds)
    return [Erasure(*row) for row in connection.execute(query)]


def finish(connection: Connection, done: list[Erasure]) -> None:
    for erasure in done:
        connection.execute(delete(erasures).filter_by(key=erasure.key))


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
