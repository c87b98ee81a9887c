"""Find the jobs that a dead worker or a lost queue has left behind, and queue them again."""

import logging
import time

from ..jobs.queue import Queue
from ..store.engine.database import Store
from ..store.work import jobs

log = logging.getLogger(__name__)

GRACE_SECONDS = 2


def recover_jobs(store: Store, queue: Queue) -> None:
    silence = store.settings.worker_silence_seconds  # A running job touches its record several times a second.
    with store.read() as connection:
        silent = jobs.untouched(connection, "running", silence)
    if silent:
        # A long write to SQLite also keeps live jobs from reporting. Wait for it to end, and give them time to report.
        with store.write():
            pass
        time.sleep(GRACE_SECONDS)
        with store.write() as connection:
            for job in jobs.untouched(connection, "running", silence):
                log.warning("%s lost its worker", job.id)
                jobs.record_crash(connection, job, "its worker stopped answering")
    with store.read() as connection:
        queued = jobs.untouched(connection, "queued", seconds=1)  # Younger ones may be on their way to the queue.
    if queued:
        queue.restore(queued)
