"""The worker for a machine with no Redis: it polls the database, and hands each job to its child process."""

import logging
import signal
import time
from types import FrameType

from ..services.jobs.running import next_queued_id
from ..services.settings import Settings
from ..services.store.engine.outages import DATABASE_ERRORS, cause_of
from .job_process import JobProcess
from .queues import LocalQueue, announced_name
from .runner import TIDY_SECONDS, process_store, tidy

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05


class LocalWorker:
    def __init__(self, settings: Settings) -> None:
        self._queue = LocalQueue(settings)
        self._name = announced_name(settings)
        self._process = JobProcess(lambda: self._queue.announce(self._name))

    def work(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        tidy_at = 0.0
        try:
            while not self._process.stopping:
                if time.monotonic() > tidy_at:
                    tidy()
                    tidy_at = time.monotonic() + TIDY_SECONDS
                self._queue.announce(self._name)
                if job_id := self._next_job():
                    self._process.run(job_id)
                else:
                    time.sleep(POLL_SECONDS)
        finally:
            self._process.close()
            self._queue.retire(self._name)

    def _stop(self, _signal: int, _frame: FrameType | None) -> None:
        self._process.interrupt()

    def _next_job(self) -> str | None:
        try:
            return next_queued_id(process_store())
        except DATABASE_ERRORS as error:
            log.warning("The database is away: %s", cause_of(error))
            time.sleep(1)
            return None


def work(settings: Settings) -> None:
    LocalWorker(settings).work()
