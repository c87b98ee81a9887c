"""Report a running job's progress, and end its process when the job must stop.

The work is never interrupted by an exception: one that is raised at any point can leave a transaction open, and
compiled code turns it into an error of its own.
"""

import logging
import os
import signal
import threading
import time
from contextlib import suppress
from contextvars import copy_context

from ..services.jobs import running
from ..services.runtime.progress import Progress
from ..services.store.engine.database import Store
from ..services.store.engine.outages import DATABASE_ERRORS
from ..services.store.work.jobs import JobRecord

log = logging.getLogger(__name__)

REPORT_SECONDS = 0.3
STOPPED = 75  # the exit status


class Watcher:
    """A job stops on SIGTERM, when it is cancelled or out of time, and when its worker is gone."""

    def __init__(self, store: Store, job: JobRecord, progress: Progress, worker_pid: int) -> None:
        self._store, self._job, self._progress, self._worker_pid = store, job, progress, worker_pid
        self._deadline = time.monotonic() + store.settings.job_timeout_seconds
        self._terminated, self._done = False, threading.Event()
        self._thread = threading.Thread(target=copy_context().run, args=(self._watch,), daemon=True)

    def __enter__(self) -> None:
        signal.signal(signal.SIGTERM, self._terminate)
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _terminate(self, *_: object) -> None:
        self._terminated = True

    def _watch(self) -> None:
        while not self._done.wait(REPORT_SECONDS):
            late = time.monotonic() > self._deadline
            if late or self._terminated or os.getppid() != self._worker_pid or not self._still_wanted():
                log.info("It ran out of time" if late else "It was stopped")
                # Neither call changes a job that was cancelled. If the database is away, recovery finds the job.
                with suppress(*DATABASE_ERRORS):
                    (running.record_timeout if late else running.give_back)(self._store, self._job)
                os._exit(STOPPED)

    def _still_wanted(self) -> bool:
        try:
            return running.report_progress(self._store, self._job, self._progress)
        except DATABASE_ERRORS:
            return True
