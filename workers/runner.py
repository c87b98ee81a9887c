"""The job function. It runs in a child of the worker, whichever queue delivered the id."""

import logging
import os
import socket
from functools import cache

from sqlalchemy import Connection

from entropick.services.errors import DiskFullError, EntropickError
from entropick.services.logs import subject
from entropick.services.progress import Progress
from entropick.services.settings import Settings
from entropick.services.store import jobs
from entropick.services.store.database import Store
from entropick.services.store.housekeeping import trim_caches
from entropick.services.store.jobs import Job
from entropick.services.store.outages import DATABASE_ERRORS, cause_of, is_disk_full
from entropick.services.tasks import perform, record
from entropick.workers.queues import Queue, open_queue, worker_name
from entropick.workers.watcher import Watcher

log = logging.getLogger(__name__)

TIDY_SECONDS = 5


@cache
def shared_store() -> Store:
    """The worker's store, which its child inherits."""
    return Store(Settings())


def run_job(job_id: str) -> bool:
    """False if the job failed, which may have left this process in disorder."""
    store, worker_pid = shared_store(), os.getppid()
    subject.set(job_id)
    try:
        with store.write() as connection:
            job = jobs.claim(connection, job_id, worker_name(worker_pid))
            busy = jobs.running_on(connection, socket.gethostname())
        if not os.environ.get("ENTROPICK_THREADS"):
            store.settings.threads = max(1, _cores() // max(busy, 1))
        return job is None or _run_claimed(store, job, worker_pid)
    except DATABASE_ERRORS as error:
        log.warning("The database failed, so the job is left for recovery: %s", cause_of(error))
        return False


def _run_claimed(store: Store, job: Job, worker_pid: int) -> bool:
    log.info("The %s started%s", job.kind, f", for {job.request['whole']}" if "whole" in job.request else "")
    try:
        progress, queue = Progress(), open_queue(store.settings)
        with Watcher(store, job, progress, worker_pid):
            outcome = perform(store, job, progress, lambda: _others(queue))
        with store.write() as connection:
            due = record(connection, job, outcome, progress)
        for part in due:
            queue.push(part)
    except Exception as error:
        with store.write() as connection:
            _record_failure(connection, job, DiskFullError() if is_disk_full(error) else error)
        return False
    log.info("It finished")
    return True


def _record_failure(connection: Connection, job: Job, error: Exception) -> None:
    if isinstance(error, DATABASE_ERRORS):
        jobs.record_crash(connection, job, f"the database failed ({cause_of(error)})")
    elif isinstance(error, EntropickError):
        log.warning("It failed: %s", error.code)
        jobs.fail(connection, job, error.code, error.detail)
    else:
        log.error("It failed", exc_info=error)
        jobs.fail(connection, job, "internal_error", f"{type(error).__name__}: {error}"[:500])


@cache
def _cores() -> int:
    return Settings().threads


def _others(queue: Queue) -> int:
    return max(len(queue.live_workers() or []) - 1, 0)


def tidy() -> None:
    """Called in the worker, between jobs."""
    store = shared_store()
    try:
        trim_caches(store)
    except (*DATABASE_ERRORS, OSError) as error:
        log.warning("The caches were not trimmed: %s", cause_of(error))


def record_death(job_id: str, exit_code: int) -> None:
    """Called in the worker, when the child that ran a job ended without recording an outcome."""
    store = shared_store()
    reason = f"it was killed by signal {-exit_code}" if exit_code < 0 else f"it exited with status {exit_code}"
    log.warning("The process of %s ended: %s", job_id, reason)
    try:
        with store.write() as connection:
            job = jobs.get(connection, job_id, brief=True)
            if (job.lease or "").startswith(f"{worker_name(os.getpid())}/"):
                jobs.record_crash(connection, job, reason)
    except (EntropickError, *DATABASE_ERRORS) as error:  # deleted, or left for recovery to find
        log.warning("The death of %s was not recorded: %s", job_id, type(error).__name__)
