"""Run one job. This happens in a worker's job process, whichever queue delivered the id."""

import logging
import os
import socket
from collections.abc import Callable
from functools import cache

from ..services.errors import EntropickError
from ..services.jobs import running
from ..services.operations.housekeeping import trim_caches
from ..services.runtime.logs import subject
from ..services.runtime.progress import Progress
from ..services.settings import Settings
from ..services.store.engine.database import Store
from ..services.store.engine.outages import DATABASE_ERRORS, cause_of
from ..services.store.work.jobs import JobRecord
from .queues import open_queue, worker_name
from .watcher import Watcher

log = logging.getLogger(__name__)

TRIM_SECONDS = 5


@cache
def process_store() -> Store:
    """Return the worker's store, which its job process inherits."""
    return Store(Settings(), long_wait=True)


@cache
def _cores() -> int:
    return Settings().threads


def run_job(job_id: str, free_worker: Callable[[], None]) -> bool:
    """Return False if the job failed, which may have left this process in disorder."""
    store, worker_pid = process_store(), os.getppid()
    subject.set(job_id)
    try:
        claim = running.claim(store, job_id, worker_name(worker_pid), socket.gethostname())
        if claim is None:
            return True
        job, jobs_on_host = claim
        if not os.environ.get("ENTROPICK_THREADS"):
            store.settings.threads = max(1, _cores() // max(jobs_on_host, 1))
        return _run_claimed(store, job, worker_pid, free_worker)
    except DATABASE_ERRORS as error:
        log.warning("The database failed, so the job is left for recovery: %s", cause_of(error))
        return False


def _run_claimed(store: Store, job: JobRecord, worker_pid: int, free_worker: Callable[[], None]) -> bool:
    try:
        progress, queue = Progress(), open_queue(store.settings)
        with Watcher(store, job, progress, worker_pid):
            outcome, checkpoint = running.run_steps(store, queue, job, progress, free_worker)
        running.record_outcome(store, queue, job, outcome, checkpoint)
    except Exception as error:
        running.record_error(store, job, error)
        return False
    log.info("It finished")
    return True


def try_trimming_caches() -> None:
    """The worker itself calls this, and not its job process."""
    try:
        trim_caches(process_store())
    except (*DATABASE_ERRORS, OSError) as error:
        log.warning("The caches were not trimmed: %s", cause_of(error))


def record_death(job_id: str, exit_code: int) -> None:
    """The worker itself calls this, when its job process has ended without recording an outcome."""
    reason = f"it was killed by signal {-exit_code}" if exit_code < 0 else f"it exited with status {exit_code}"
    log.warning("The process of %s ended: %s", job_id, reason)
    try:
        running.record_death(process_store(), job_id, worker_name(os.getpid()), reason)
    except (EntropickError, *DATABASE_ERRORS) as error:  # The job was deleted, or is left for recovery to find.
        log.warning("The death of %s was not recorded: %s", job_id, type(error).__name__)
