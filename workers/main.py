"""Start a worker on whichever queue the settings name."""

import gc
import os

from threadpoolctl import threadpool_limits

from entropick.services.memory import keep_freed_memory
from entropick.services.training.devices import resolve_device
from entropick.workers import local_worker, rq_worker
from entropick.workers.runner import shared_store
from entropick.workers.warmup import warm_up


def work() -> None:
    keep_freed_memory()
    # A job spreads its own work over threads. BLAS's would fight those, and make results depend on their number.
    threadpool_limits(1)
    store = shared_store()
    # Through the environment too, for a job that is spawned and not forked.
    store.settings.device = os.environ["ENTROPICK_DEVICE"] = resolve_device(store.settings.device)
    # A child starts sooner after this. Its fork would hang if CUDA or a thread pool had been started here.
    warm_up(store.settings.model_copy(update={"device": "cpu", "threads": 1}))
    # Frozen objects are never scanned, so the child never copies their pages.
    gc.freeze()
    (rq_worker if store.settings.redis_url else local_worker).work(store.settings)
