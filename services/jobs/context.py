"""What a running job works with."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from ..models.trainer import Trainer
from ..runtime.progress import Progress
from ..store.contents import items, pools, snapshots
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.work import jobs
from ..store.work.job_arrays import JobArrays
from ..store.work.jobs import JobRecord
from ..store.work.models import PoolModels
from .queue import Queue, count_general


class JobContext:
    """The pool as it was when the job was requested."""

    def __init__(
        self, store: Store, queue: Queue, job: JobRecord, progress: Progress, free_worker: Callable[[], None]
    ) -> None:
        self.store = store
        self.settings = store.settings
        self.job = job
        self.progress = progress
        self.free_worker = free_worker  # A job that only waits from here on calls this, and goes on beside the next.
        self._queue = queue
        self.arrays = JobArrays(store, job)
        with store.read_consistently() as connection:
            self.checkpoint = jobs.read_checkpoint(connection, job)
            self._open(connection, pools.at_version(connection, job.pool_id, job.pool_version))

    def _open(self, connection: Connection, pool: PoolRecord) -> None:
        self.pool, self.snapshot = pool, snapshots.load(connection, pool)
        cache = replace(self.store.cache(pool.id), from_other_workers=self.arrays)
        self.corpus = snapshots.open_corpus(self.store, pool, self.snapshot, cache, self.progress)
        model_store = PoolModels(self.store, pool, self.job)
        self.trainer = Trainer(self.corpus, model_store, self.checkpoint.trained_model_ids)

    def catch_up(self, connection: Connection) -> None:
        """Go on with the pool as it is now."""
        if (pool := pools.get(connection, self.pool.id)).version != self.pool.version:
            self._open(connection, pool)

    @cached_property
    def worker_count(self) -> int:
        return max(count_general(self._queue.live_workers() or []), 1)

    def generator_for(self, draw: str, number: int) -> np.random.Generator:
        """Give fresh randomness. Under the operator's seed it follows from the kind of draw and its number alone."""
        if self.settings.draw_seed is None:
            # A seed that follows from the texts would repeat one draw's luck in every pool that is made from them.
            return np.random.default_rng()
        return np.random.default_rng([self.settings.draw_seed, number, *draw.encode()])

    def ids_of(self, rows: np.ndarray) -> list[str]:
        with self.store.read() as connection:
            return list(items.column_at(connection, self.pool.key, "id", rows.tolist()))

    def rows_of(self, ids: Sequence[str]) -> dict[str, int]:
        """Unknown ids are left out."""
        with self.store.read() as connection:
            return items.positions_of(connection, self.pool.key, ids)
