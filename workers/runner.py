"""The job function. It runs in a child of the worker, whichever queue delivered the id."""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from functools import cache
from types import FrameType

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
from entropick.services.store.parts import Outcome, Pause
from entropick.services.tasks import perform, record
from entropick.workers.queues import Queue, open_queue, worker_name

log = logging.getLogger(__name__)

REPORT_SECONDS = 0.3
TIDY_SECONDS = 5


class Interrupted(BaseException):
    """Not an Exception, so that no library swallows it."""


@cache
def shared_store() -> Store:
    """The worker's store, which its child inherits."""
    return Store(Settings())


def run_job(job_id: str) -> bool:
    """False if the job was cut off at some point, which may have left this process in disorder."""
    store = shared_store()
    subject.set(job_id)
    try:
        with store.write() as connection:
            job = jobs.claim(connection, job_id, worker_name(os.getppid()))
            busy = jobs.running_on(connection, socket.gethostname())
        if not os.environ.get("ENTROPICK_THREADS"):
            store.settings.threads = max(1, _cores() // max(busy, 1))
        return job is None or _run_claimed(store, job)
    except DATABASE_ERRORS as error:
        log.warning("The database failed, so the job is left for recovery: %s", cause_of(error))
        return False


def _run_claimed(store: Store, job: Job) -> bool:
    log.info("The %s started%s", job.kind, f", for {job.request['whole']}" if "whole" in job.request else "")
    try:
        progress, queue = Progress(), open_queue(store.settings)
        outcome = _watched(store, job, progress, lambda: perform(store, job, progress, lambda: _others(queue)))
        with store.write() as connection:
            due = record(connection, job, outcome, progress)
        for part in due:
            queue.push(part)
    except (Interrupted, Exception) as error:
        with store.write() as connection:
            _record_failure(connection, job, DiskFullError() if is_disk_full(error) else error)
        return False
    log.info("It finished")
    return True


def _record_failure(connection: Connection, job: Job, error: BaseException) -> None:
    if isinstance(error, Interrupted):
        log.info("It was stopped")
        jobs.release(connection, job)  # changes nothing if the job was cancelled
    elif isinstance(error, DATABASE_ERRORS):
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


def _watched(store: Store, job: Job, progress: Progress, work: Callable[[], Outcome | Pause]) -> Outcome | Pause:
    """A thread reports progress, and interrupts the work when the job is cancelled or the worker is gone."""
    done, worker = threading.Event(), os.getppid()
    limit = store.settings.job_timeout_seconds
    deadline = time.monotonic() + limit
    reason: BaseException | None = None

    def interrupt(_signal: int, _frame: FrameType | None) -> None:
        nonlocal reason
        if done.is_set():
            return
        done.set()
        timeout = EntropickError("timeout", f"The job ran for over {limit} s (ENTROPICK_JOB_TIMEOUT_SECONDS).")
        raise (reason := timeout if time.monotonic() > deadline else Interrupted())

    def still_wanted() -> bool:
        try:
            with store.write() as connection:
                return jobs.report_progress(connection, job, progress.name, progress.fraction)
        except DATABASE_ERRORS:
            return True

    def watch() -> None:
        while not done.wait(REPORT_SECONDS):
            if os.getppid() != worker or time.monotonic() > deadline or not still_wanted():
                os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGTERM, interrupt)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        return work()
    finally:
        done.set()
        watcher.join()
        if reason:
            raise reason  # compiled code may have turned it into an error of its own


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
