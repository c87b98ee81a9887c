"""Start a worker on whichever queue the settings name."""

import gc

import torch._dynamo  # noqa: F401  The optimizer imports this on first use, which would cost each job seconds.

from entropick.workers import local_worker, rq_worker
from entropick.workers.runner import shared_store


def work() -> None:
    store = shared_store()
    # Jobs are forks of this process. Frozen objects are never scanned, so their pages are never copied.
    gc.freeze()
    (rq_worker if store.settings.redis_url else local_worker).work(store.settings)
