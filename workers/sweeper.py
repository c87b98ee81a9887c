"""The threads in each API that recover lost jobs, erase deleted texts and tidy up."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..services.jobs.queue import Queue
from ..services.operations.erasing import erase_traces
from ..services.operations.housekeeping import delete_expired, drop_stale_caches, recover_jobs
from ..services.pools.search import prepare_search
from ..services.store.engine.database import Store
from ..services.store.engine.outages import cause_of

log = logging.getLogger(__name__)

SWEEP_SECONDS = 2
CLEANUP_SECONDS = 20
# Erasing rewrites a SQLite file, so a run of edits is erased together.
PAUSE_AFTER_ERASING_SECONDS = 15


@contextmanager
def sweeping(store: Store, queue: Queue) -> Iterator[None]:
    stop = threading.Event()
    prepared_pools: set[str] = set()

    def erase() -> None:
        if erase_traces(store):
            stop.wait(PAUSE_AFTER_ERASING_SECONDS)

    def clean_up() -> None:
        delete_expired(store)
        drop_stale_caches(store)

    def repeat(name: str, seconds: float, sweep: Callable[[], None]) -> None:
        while True:
            try:
                sweep()
            except Exception as error:  # The database or Redis is away, and the next sweep tries again.
                log.warning("%s is waiting: %s", name, cause_of(error))
            if stop.wait(seconds):
                return

    sweeps = [
        ("Recovery", SWEEP_SECONDS, lambda: recover_jobs(store, queue)),
        ("Erasing", SWEEP_SECONDS, erase),
        ("Indexing", SWEEP_SECONDS, lambda: prepare_search(store, prepared_pools)),
        ("Cleaning up", CLEANUP_SECONDS, clean_up),
    ]
    for sweep in sweeps:
        threading.Thread(target=repeat, args=sweep, name=sweep[0], daemon=True).start()
    try:
        yield
    finally:
        stop.set()
