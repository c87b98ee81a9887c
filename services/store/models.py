"""Trained models: plain arrays, with an id that follows from what they were trained on."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select, update

from entropick.services.errors import NotFoundError, quoted
from entropick.services.store.cache import Arrays, pack, unpack
from entropick.services.store.database import insert_if_absent
from entropick.services.store.schema import models


@dataclass(frozen=True)
class Model:
    id: str  # empty for a model that is not stored
    kind: str
    classes: list[str]
    settings: dict[str, Any]
    metrics: dict[str, Any]
    arrays: Arrays

    def describe(self) -> dict[str, Any]:
        return {"id": self.id, "kind": self.kind, "classes": self.classes, "settings": self.settings, **self.metrics}


def save(connection: Connection, pool_key: int, model: Model) -> None:
    values = vars(model) | {"arrays": pack(model.arrays)}
    insert_if_absent(connection, models, pool_key=pool_key, used_at=time.time(), **values)


def touch(connection: Connection, model_id: str) -> None:
    connection.execute(update(models).where(models.c.id == model_id).values(used_at=time.time()))


def find(connection: Connection, model_id: str) -> Model | None:
    row = connection.execute(select(models).where(models.c.id == model_id)).first()
    return None if row is None else Model(row.id, row.kind, row.classes, row.settings, row.metrics, unpack(row.arrays))


def latest(connection: Connection, pool_key: int) -> Row | None:
    """The id and the metrics of the last used model that predicts from texts."""
    query = select(models.c.id, models.c.metrics).where(
        models.c.pool_key == pool_key, models.c.kind.not_in(("provided", "vectors"))
    )
    return connection.execute(query.order_by(models.c.used_at.desc()).limit(1)).first()


def get(connection: Connection, model_id: str) -> Model:
    model = find(connection, model_id)
    if model is None:
        raise NotFoundError(
            "model_not_found",
            f"There is no model {quoted(model_id)}. A pool keeps its latest ones: select again for a new one.",
        )
    return model
