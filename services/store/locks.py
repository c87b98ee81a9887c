"""Locks between all processes that use one database. A process that dies releases its locks."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sqlalchemy import func, select
from xxhash import xxh32_intdigest

from ..errors import ConflictError
from .database import Store

POLL_SECONDS = 0.1


@contextmanager
def exclusively(store: Store, kind: str, name: str) -> Iterator[None]:
    number = xxh32_intdigest(f"{kind} {name}".encode())
    if store.engine.name == "postgresql":
        with store.engine.connect() as connection:
            # The lock ends with the transaction, which is rolled back on leaving. Polling lets a cancel get through.
            while not connection.execute(select(func.pg_try_advisory_xact_lock(number))).scalar():
                time.sleep(POLL_SECONDS)
            yield
    else:
        # Kinds of lock nest, and closing a file drops all of a process's locks on it, so each kind has its own file.
        with Path(f"{store.engine.url.database}.{kind}-locks").open("a") as file:
            fcntl.lockf(file, fcntl.LOCK_EX, 1, number)
            yield


def mark_in_use(file: Path, *, alone: bool = False) -> IO[str]:
    """Mark a SQLite file as in use while the returned file is open. Many services may, but a restore must be alone."""
    mark = Path(f"{file}.in-use").open("a")  # noqa: SIM115
    try:
        fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
    except BlockingIOError:
        mark.close()
        detail = f"A service or a worker is using {file}. Stop it first, or restore into another --data-dir."
        raise ConflictError("store_in_use", detail) from None
    return mark
