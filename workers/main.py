"""Start a worker on whichever queue the settings name."""

import gc
import logging
import os
import signal
import time
from collections.abc import Callable
from functools import partial

from threadpoolctl import threadpool_limits

from ..services.jobs.queue import QUICK_MARK
from ..services.jobs.running import next_queued_id
from ..services.runtime.memory import keep_freed_memory
from ..services.store.engine.outages import DATABASE_ERRORS, cause_of
from .devices import resolve_device
from .job_process import JobProcess
from .queues import RedisQueue, open_queue, worker_name
from .rq_worker import take_jobs_from_redis
from .runner import TRIM_SECONDS, process_store, try_trimming_caches
from .warmup import warm_up

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05


def work() -> None:
    keep_freed_memory()
    # A job spreads its own work over threads. Those of BLAS would fight them, and make results depend on their number.
    threadpool_limits(1)
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):  # for libraries that load later
        os.environ[variable] = "1"
    settings = process_store().settings
    settings.device = resolve_device(settings.device)
    os.environ["ENTROPICK_DEVICE"] = settings.device  # for a job process that is spawned and not forked
    gc.disable()  # What the libraries make at import is no garbage.
    # A job process starts sooner after this. Its fork would hang if CUDA or a thread pool had been started here.
    warm_up(settings.model_copy(update={"device": "cpu", "threads": 1}))
    gc.freeze()  # Frozen objects are never scanned, so a job process never copies their pages.
    gc.enable()

    queue = open_queue(settings)
    name = worker_name(os.getpid()) + (QUICK_MARK if settings.quick_only else "")
    announce = partial(queue.announce, name)
    process = JobProcess(announce)
    try:
        if isinstance(queue, RedisQueue):
            take_jobs_from_redis(settings, queue, process, announce)
        else:
            _take_jobs_from_database(process, announce)
    finally:
        process.close()
        queue.retire(name)


def _take_jobs_from_database(process: JobProcess, announce: Callable[[], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: process.interrupt())
    trim_at = 0.0
    while not process.stopping:
        if time.monotonic() > trim_at:
            try_trimming_caches()
            trim_at = time.monotonic() + TRIM_SECONDS
        announce()
        process.collect_ended()
        if job_id := _next_job():
            process.run(job_id)
        else:
            time.sleep(POLL_SECONDS)


def _next_job() -> str | None:
    try:
        return next_queued_id(process_store())
    except DATABASE_ERRORS as error:
        log.warning("The database is away: %s", cause_of(error))
        time.sleep(1)
        return None
