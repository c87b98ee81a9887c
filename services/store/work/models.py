"""Trained models, stored as plain arrays under an id that follows from what they were trained on."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, select, update

from ...errors import NotFoundError, quoted
from ...models.trained import Model, ModelMetrics, TrainedModel
from ...runtime.cache import pack, unpack
from ..contents import pools
from ..engine.database import Store
from ..engine.statements import insert_if_absent
from ..schema import jobs as job_table
from ..schema import models
from . import jobs
from .jobs import JobRecord

POLL_SECONDS = 0.05
# A running job reports several times a second. Nobody waits for one that has been silent this long.
SILENCE_SECONDS = 3


def find(connection: Connection, model_id: str) -> TrainedModel | None:
    row = connection.execute(select(models).where(models.c.id == model_id)).first()
    if row is None:
        return None
    return TrainedModel(row.kind, row.classes, unpack(row.arrays), row.settings, ModelMetrics(**row.metrics), row.id)


def get(connection: Connection, model_id: str) -> TrainedModel:
    model = find(connection, model_id)
    if model is None:
        detail = f"There is no model {quoted(model_id)}. A pool keeps its latest ones: select again for a new one."
        raise NotFoundError("model_not_found", detail, id=model_id)
    return model


def ids_of_pool(connection: Connection, pool_key: int) -> Sequence[str]:
    return connection.execute(select(models.c.id).where(models.c.pool_key == pool_key)).scalars().all()


def replace_arrays(connection: Connection, model: TrainedModel) -> None:
    connection.execute(update(models).where(models.c.id == model.id).values(arrays=pack(model.arrays)))


def remove(connection: Connection, model: TrainedModel) -> None:
    connection.execute(delete(models).where(models.c.id == model.id))


def serve(connection: Connection, model_id: str) -> None:
    """Make a model the one that gives the pool's pre-labels."""
    connection.execute(update(models).where(models.c.id == model_id).values(served_at=time.time()))


def served(connection: Connection, pool_key: int, kinds: Collection[str]) -> Model | None:
    query = select(*models.c["id", "kind", "classes", "settings", "metrics"])
    query = query.where(models.c.pool_key == pool_key, models.c.kind.in_(kinds), models.c.served_at.is_not(None))
    row = connection.execute(query.order_by(models.c.served_at.desc()).limit(1)).first()
    if row is None:
        return None
    return Model(id=row.id, kind=row.kind, classes=row.classes, settings=row.settings, **row.metrics)


def delete_oldest(connection: Connection, pool_key: int, kept: int) -> None:
    """Keep the most recently used models, the served one, and any that an unfinished job may have used."""
    of_pool = select(models.c.id).filter_by(pool_key=pool_key)
    last_served = of_pool.where(models.c.served_at.is_not(None)).order_by(models.c.served_at.desc()).limit(1)
    begun_jobs = (job_table.c.pool_key == pool_key) & jobs.UNFINISHED & job_table.c.started_at.is_not(None)
    in_use_since = connection.execute(select(func.min(job_table.c.created_at)).where(begun_jobs)).scalar()
    oldest = of_pool.order_by(models.c.used_at.desc()).offset(kept)
    unused = models.c.id.in_(oldest) & models.c.id.not_in(last_served)
    connection.execute(delete(models).where(unused, models.c.used_at <= (in_use_since or time.time())))


@dataclass
class PoolModels:
    """One pool's models, as the `Trainer` of a job uses them."""

    store: Store
    pool: pools.PoolRecord
    job: JobRecord | None = None

    @property
    def scope(self) -> str:
        """A model that has lost erased words must not be taken for one that is trained on their return."""
        return self.pool.id + (self.pool.text_stamp if self.pool.text_revision else "")

    def get_or_train(self, model_id: str, train: Callable[[], TrainedModel]) -> TrainedModel:
        """Of several workers that need one model, the first trains it. The others wait while that one is alive."""
        while not (model := self._reuse(model_id)):
            if self._claim_training(model_id):
                return self._save(train())
            time.sleep(POLL_SECONDS)
        return model

    def _reuse(self, model_id: str) -> TrainedModel | None:
        with self.store.read() as connection:
            model = find(connection, model_id)
        if model is None:
            return None
        with self.store.write() as connection:
            marked = connection.execute(update(models).where(models.c.id == model_id).values(used_at=time.time()))
        return model if marked.rowcount else None  # It may have been deleted just now.

    def _claim_training(self, model_id: str) -> bool:
        if self.job is None:
            return True
        is_alive = (job_table.c.status == "running") & (job_table.c.touched_at > time.time() - SILENCE_SECONDS)
        training_it = (job_table.c.training_model_id == model_id) & (job_table.c.key != self.job.key) & is_alive
        with self.store.read() as connection:
            if jobs.find_all(connection, training_it):
                return False
        with pools.editing(self.store, self.pool.id) as edit:
            if jobs.find_all(edit.connection, training_it) or model_id in ids_of_pool(edit.connection, self.pool.key):
                return False
            jobs.change(edit.connection, jobs.still_leased(self.job), training_model_id=model_id)
        return True

    def _save(self, model: TrainedModel) -> TrainedModel:
        values = {name: getattr(model, name) for name in ("id", "kind", "classes", "settings")}
        values |= {"arrays": pack(model.arrays), "metrics": model.metrics.model_dump()}
        with pools.editing(self.store, self.pool.id) as edit:
            if self.job and not jobs.is_still_leased(edit.connection, self.job):
                return model  # Its job was stopped, perhaps because the model holds the words of erased texts.
            insert_if_absent(edit.connection, models, pool_key=self.pool.key, used_at=time.time(), **values)
            if self.job:
                jobs.change(edit.connection, jobs.still_leased(self.job), training_model_id=None)
        return model
