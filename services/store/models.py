"""Trained models, stored as plain arrays under an id that follows from what they were trained on."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from sqlalchemy import Connection, delete, select, update

from ..errors import NotFoundError, quoted
from ..models.trained import Model, ModelMetrics, TrainedModel
from ..runtime.cache import pack, unpack
from .database import Store, insert_if_absent
from .jobs import UNFINISHED
from .locks import exclusively
from .schema import jobs, models


def find(connection: Connection, model_id: str) -> TrainedModel | None:
    row = connection.execute(select(models).where(models.c.id == model_id)).first()
    if row is None:
        return None
    return TrainedModel(row.kind, row.classes, unpack(row.arrays), row.settings, ModelMetrics(**row.metrics), row.id)


def get(connection: Connection, model_id: str) -> TrainedModel:
    model = find(connection, model_id)
    if model is None:
        detail = f"There is no model {quoted(model_id)}. A pool keeps its latest ones: select again for a new one."
        raise NotFoundError("model_not_found", detail)
    return model


def latest(connection: Connection, pool_key: int, kinds: Collection[str]) -> Model | None:
    """Describe the pool's most recently used model of one of these kinds."""
    query = select(*models.c["id", "kind", "classes", "settings", "metrics"])
    query = query.where(models.c.pool_key == pool_key, models.c.kind.in_(kinds)).order_by(models.c.used_at.desc())
    row = connection.execute(query.limit(1)).first()
    if row is None:
        return None
    return Model(id=row.id, kind=row.kind, classes=row.classes, settings=row.settings, **row.metrics)


@dataclass
class PoolModels:
    """One pool's models, as a `Trainer` uses them."""

    store: Store
    pool_key: int
    pool_id: str

    def get_or_train(self, model_id: str, train: Callable[[], TrainedModel]) -> TrainedModel:
        """Of several workers that need one model, the first trains it while the others wait."""
        if model := self._reuse(model_id):
            return model
        with exclusively(self.store, "model", model_id):
            if model := self._reuse(model_id):
                return model
            model = train()
            with self.store.write() as connection:
                self._save(connection, model)
                self._delete_oldest(connection)
        return model

    def _reuse(self, model_id: str) -> TrainedModel | None:
        with self.store.read() as connection:
            model = find(connection, model_id)
        if model is not None:
            with self.store.write() as connection:
                connection.execute(update(models).where(models.c.id == model_id).values(used_at=time.time()))
        return model

    def _save(self, connection: Connection, model: TrainedModel) -> None:
        values = vars(model) | {"arrays": pack(model.arrays), "metrics": model.metrics.model_dump()}
        insert_if_absent(connection, models, pool_key=self.pool_key, used_at=time.time(), **values)

    def _delete_oldest(self, connection: Connection) -> None:
        """A subjob may need any of the pool's models, so none is deleted while one is unfinished."""
        subjobs = select(jobs.c.key).where(jobs.c.pool_key == self.pool_key, UNFINISHED, jobs.c.parent_key.is_not(None))
        if connection.execute(subjobs.limit(1)).first() is None:
            newest_first = select(models.c.id).filter_by(pool_key=self.pool_key).order_by(models.c.used_at.desc())
            oldest = newest_first.offset(self.store.settings.models_kept)
            connection.execute(delete(models).where(models.c.id.in_(oldest)))
