"""Locks that all processes on a database share, and that a dead one lets go of."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sqlalchemy import func, select
from xxhash import xxh32_intdigest

from entropick.services.errors import ConflictError
from entropick.services.store.database import Store

POLL_SECONDS = 0.1


@contextmanager
def exclusively(store: Store, kind: str, name: str) -> Iterator[None]:
    number = xxh32_intdigest(f"{kind} {name}".encode())
    if store.engine.name == "postgresql":
        with store.engine.connect() as connection:
            # A transaction's lock, which ends with the rollback on leaving. Polled, so that a cancel gets through.
            while not connection.execute(select(func.pg_try_advisory_xact_lock(number))).scalar():
                time.sleep(POLL_SECONDS)
            yield
    else:
        # A file for each kind of lock: closing one drops all of this process's locks on it, and kinds nest.
        with Path(f"{store.engine.url.database}.{kind}-locks").open("a") as file:
            fcntl.lockf(file, fcntl.LOCK_EX, 1, number)
            yield


def mark_in_use(file: Path, *, alone: bool = False) -> IO[str]:
    """For as long as the returned file is open. Services share the mark, and a restore needs it alone."""
    mark = Path(f"{file}.in-use").open("a")  # noqa: SIM115
    try:
        fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
    except BlockingIOError:
        mark.close()
        detail = f"A service or a worker is using {file}. Stop it first, or restore into another --data-dir."
        raise ConflictError("store_in_use", detail) from None
    return mark
