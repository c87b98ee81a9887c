"""The thread in each API that recovers lost jobs and deletes what has expired."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from ..services.jobs.queue import Queue
from ..services.operations.housekeeping import delete_expired
from ..services.operations.recovery import recover_jobs
from ..services.store.database import Store
from ..services.store.outages import cause_of

log = logging.getLogger(__name__)

SWEEP_SECONDS = 2
SWEEPS_PER_CLEANUP = 15


@contextmanager
def sweeping(store: Store, queue: Queue) -> Iterator[None]:
    stop = threading.Event()

    def keep_sweeping() -> None:
        for sweep in count():
            try:
                recover_jobs(store, queue)
                if sweep % SWEEPS_PER_CLEANUP == 0:
                    delete_expired(store)
            except Exception as error:  # The database or Redis is away, and the next sweep tries again.
                log.warning("Recovery is waiting: %s", cause_of(error))
            if stop.wait(SWEEP_SECONDS):
                return

    threading.Thread(target=keep_sweeping, name="sweeper", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
