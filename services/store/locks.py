"""A lock that all workers of a database share, and that a dead process lets go of."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import func, select
from xxhash import xxh32_intdigest

from entropick.services.store.database import Store

POLL_SECONDS = 0.1


@contextmanager
def exclusively(store: Store, name: str) -> Iterator[None]:
    number = xxh32_intdigest(name.encode())
    if store.engine.name == "postgresql":
        with store.engine.connect() as connection:
            # A transaction's lock, which ends with the rollback on leaving. Polled, so that a cancel gets through.
            while not connection.execute(select(func.pg_try_advisory_xact_lock(number))).scalar():
                time.sleep(POLL_SECONDS)
            yield
    else:
        with open(f"{store.engine.url.database}.locks", "a") as file:  # noqa: PTH123
            fcntl.lockf(file, fcntl.LOCK_EX, 1, number)
            yield
