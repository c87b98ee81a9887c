"""Start a worker on whichever queue the settings name."""

import gc
import os

from threadpoolctl import threadpool_limits

from ..services.runtime.memory import keep_freed_memory
from . import local_worker, rq_worker
from .devices import resolve_device
from .runner import process_store
from .warmup import warm_up


def work() -> None:
    keep_freed_memory()
    # A job spreads its own work over threads. Those of BLAS would fight them, and make results depend on their number.
    threadpool_limits(1)
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):  # for libraries that load later
        os.environ[variable] = "1"
    settings = process_store().settings
    settings.device = resolve_device(settings.device)
    os.environ["ENTROPICK_DEVICE"] = settings.device  # for a job process that is spawned and not forked
    # A job process starts sooner after this. Its fork would hang if CUDA or a thread pool had been started here.
    warm_up(settings.model_copy(update={"device": "cpu", "threads": 1}))
    gc.freeze()  # Frozen objects are never scanned, so a job process never copies their pages.
    worker = rq_worker if settings.redis_url else local_worker
    worker.work(settings)
