"""Find jobs that a dead worker or a lost queue left behind, and queue them again."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from entropick.services.store import idempotency, jobs, parts, pools, reservations
from entropick.services.store.database import Store
from entropick.services.store.outages import cause_of
from entropick.workers.queues import Queue

log = logging.getLogger(__name__)

SWEEP_SECONDS = 2
# A running job touches its record every second or so.
SILENCE_SECONDS = 30
GRACE_SECONDS = 2
SWEEPS_PER_CLEANUP = 15


def sweep(store: Store, queue: Queue) -> None:
    with store.read() as connection:
        silent = jobs.untouched(connection, "running", SILENCE_SECONDS)
    if silent:
        # A long write to SQLite also keeps live jobs from reporting. Let it end, and give them time to.
        with store.write():
            pass
        time.sleep(GRACE_SECONDS)
        with store.write() as connection:
            for job in jobs.untouched(connection, "running", SILENCE_SECONDS):
                log.warning("%s lost its worker", job.id)
                jobs.record_crash(connection, job, "its worker stopped answering")
    with store.read() as connection:
        # Younger ones may be on their way to the queue.
        queued = jobs.untouched(connection, "queued", 1)
    if queued:
        queue.restore(queued)


@contextmanager
def sweeping(store: Store, queue: Queue) -> Iterator[None]:
    stop = threading.Event()

    def keep_sweeping() -> None:
        sweeps = 0
        while not stop.is_set():
            try:
                sweep(store, queue)
                if sweeps % SWEEPS_PER_CLEANUP == 0:
                    with store.write() as connection:
                        idempotency.forget_old(connection)
                        parts.forget_shared(connection)
                        reservations.forget_old(connection)
                        pools.remove_abandoned(connection)
            except Exception as error:  # the database or Redis is away; the next sweep tries again
                log.warning("Recovery is waiting: %s", cause_of(error))
            sweeps += 1
            stop.wait(SWEEP_SECONDS)

    threading.Thread(target=keep_sweeping, name="recovery", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
