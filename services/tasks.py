"""Do a job's work: the one service that workers call."""

from typing import Any

from entropick.services.progress import Progress
from entropick.services.selection.job import run_selection
from entropick.services.store import pools, snapshots
from entropick.services.store.database import Store
from entropick.services.store.jobs import Job
from entropick.services.text.corpus import Corpus
from entropick.services.training.workbench import Workbench

HANDLERS = {"selection": run_selection}


def perform(store: Store, job: Job, progress: Progress) -> dict[str, Any]:
    with progress.stage("reading", 0.02), store.read() as connection:
        pool = pools.get(connection, job.pool_id)
        snapshot = snapshots.load(connection, pool, job.pool_version)
    bench = Workbench(store, pool, Corpus.from_pool(store, snapshot, progress))
    return HANDLERS[job.kind](bench, snapshot, job.request)
