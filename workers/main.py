"""Start a worker on whichever queue the settings name."""

import gc

from entropick.services.memory import keep_freed_memory
from entropick.workers import local_worker, rq_worker
from entropick.workers.runner import shared_store


def work() -> None:
    keep_freed_memory()
    store = shared_store()
    # Jobs are forks of this process. Frozen objects are never scanned, so their pages are never copied.
    gc.freeze()
    (rq_worker if store.settings.redis_url else local_worker).work(store.settings)
