"""Start a worker on whichever queue the settings name."""

import gc

from threadpoolctl import threadpool_limits

from entropick.services.memory import keep_freed_memory
from entropick.workers import local_worker, rq_worker
from entropick.workers.runner import shared_store


def work() -> None:
    keep_freed_memory()
    # A job spreads its own work over threads. BLAS's would fight those, and make results depend on their number.
    threadpool_limits(1)
    store = shared_store()
    # Jobs are forks of this process. Frozen objects are never scanned, so their pages are never copied.
    gc.freeze()
    (rq_worker if store.settings.redis_url else local_worker).work(store.settings)
