"""The worker for a machine with no Redis: it polls the database, and hands each job to its child process."""

import logging
import signal
import time

from ..services.jobs.running import next_queued_id
from ..services.settings import Settings
from ..services.store.engine.outages import DATABASE_ERRORS, cause_of
from .job_process import JobProcess
from .queues import LocalQueue, announced_name
from .runner import TRIM_SECONDS, process_store, try_trimming_caches

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05


def work(settings: Settings) -> None:
    queue, name = LocalQueue(settings), announced_name(settings)
    process = JobProcess(lambda: queue.announce(name))
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: process.interrupt())
    trim_at = 0.0
    try:
        while not process.stopping:
            if time.monotonic() > trim_at:
                try_trimming_caches()
                trim_at = time.monotonic() + TRIM_SECONDS
            queue.announce(name)
            if job_id := _next_job():
                process.run(job_id)
            else:
                time.sleep(POLL_SECONDS)
    finally:
        process.close()
        queue.retire(name)


def _next_job() -> str | None:
    try:
        return next_queued_id(process_store())
    except DATABASE_ERRORS as error:
        log.warning("The database is away: %s", cause_of(error))
        time.sleep(1)
        return None
