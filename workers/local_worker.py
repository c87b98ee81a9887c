"""The worker for a machine with no Redis: it polls the database, and runs each job in a child process."""

import logging
import multiprocessing
import os
import signal
import sys
import time
from types import FrameType

from sqlalchemy.exc import OperationalError

from entropick.services.settings import Settings
from entropick.services.store import jobs
from entropick.workers.queues import LocalQueue, worker_name
from entropick.workers.runner import TIDY_SECONDS, record_death, run_job, shared_store, tidy

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05


class LocalWorker:
    def __init__(self, settings: Settings) -> None:
        self._queue = LocalQueue(settings)
        self._name = worker_name(os.getpid())
        self._stopping = False

    def work(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        tidy_at = 0.0
        try:
            while not self._stopping:
                if time.monotonic() > tidy_at:
                    tidy()
                    tidy_at = time.monotonic() + TIDY_SECONDS
                self._queue.announce(self._name)
                if job_id := self._next_job():
                    self._run(job_id)
                else:
                    time.sleep(POLL_SECONDS)
        finally:
            self._queue.retire(self._name)

    def _stop(self, _signal: int, _frame: FrameType | None) -> None:
        self._stopping = True

    def _next_job(self) -> str | None:
        try:
            with shared_store().read() as connection:
                return next((job.id for job in jobs.untouched(connection, "queued", 0, limit=1)), None)
        except OperationalError as error:
            log.warning("The database is away: %s", error.orig)
            time.sleep(1)
            return None

    def _run(self, job_id: str) -> None:
        shared_store().engine.dispose()
        # Forking is unsafe on macOS.
        context = (
            multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
        )
        child = context.Process(target=run_job, args=(job_id,))
        child.start()
        while child.exitcode is None:
            if self._stopping:
                child.terminate()
            self._queue.announce(self._name)
            child.join(0.2)
        if child.exitcode:
            record_death(job_id, child.exitcode)


def work(settings: Settings) -> None:
    LocalWorker(settings).work()
