"""Benchmark pools in a store of their own, opened in this process as a worker opens them."""

import io
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from benchmarks.datasets import Items, as_jsonl
from entropick.services.dataset.snapshot import Snapshot
from entropick.services.jobs import running
from entropick.services.jobs.kind import JobKind
from entropick.services.jobs.starting import start_job
from entropick.services.models.trainer import Trainer
from entropick.services.pools.uploads import NewPoolOptions, create_pool
from entropick.services.runtime.progress import Progress
from entropick.services.settings import Settings
from entropick.services.store.contents import pools, snapshots
from entropick.services.store.engine.database import Store
from entropick.services.store.engine.idempotency import Attempt
from entropick.services.store.engine.upgrade import upgrade
from entropick.services.store.work.models import PoolModels
from entropick.services.tables.reader import Upload
from entropick.workers.queues import open_queue

ENCODER = "Xenova/all-MiniLM-L6-v2"
TRAINABLE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # the same model, with weights for torch


def open_store(work: Path, *, encoder: bool) -> Store:
    store = Store(Settings(data_dir=work, database_url=None, encoders=ENCODER if encoder else "", threads=1))
    upgrade(store)
    return store


def run_job(store: Store, kind: type[JobKind], pool_id: str, request: BaseModel) -> tuple[str, Any]:
    """Do in this process what the API and a worker would, and give the job's id and its result."""
    queue = open_queue(store.settings)
    job_id = start_job(store, queue, kind, pool_id, request)
    job, _ = running.claim(store, job_id, "benchmark", "benchmark")
    outcome, checkpoint = running.run_steps(store, queue, job, Progress())
    running.record_outcome(store, queue, job, outcome, checkpoint)
    return job_id, outcome.result


def open_pool(
    work: Path, name: str, items: Items, *, encoder: bool = True, multi_label: bool = False
) -> tuple[Trainer, Snapshot]:
    """A pool of this name from an earlier run is reused, with its embeddings and models."""
    store = open_store(work, encoder=encoder)
    upload = Upload(io.BytesIO(as_jsonl(items)))
    options = NewPoolOptions(name=name, multi_label=multi_label)
    pool_id = create_pool(store, upload, options, Attempt(name, str(len(items)))).id
    with store.read() as connection:
        pool = pools.get(connection, pool_id)
        snapshot = snapshots.load(connection, pool)
    corpus = snapshots.open_corpus(store, pool, snapshot, store.cache(pool.id), Progress())
    return Trainer(corpus, PoolModels(store, pool)), snapshot
