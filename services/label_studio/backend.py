"""Entropick as Label Studio's ML backend, which gives pre-labels."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from ..items import as_text, normalized_label
from ..models.predictions import Prediction, predict
from ..models.registry import MODEL_KINDS
from ..models.trained import Model
from ..store.contents import pools
from ..store.engine.database import Store
from ..store.work import models
from ..tables.tools.label_studio import LabelConfig, Task, flattened, parse_config

NO_MODEL = "entropick-no-model"


class ProjectTasks(BaseModel):
    label_config: str
    tasks: list[Task] = Field(fail_fast=True)


class PreLabel(BaseModel):
    model_version: str
    score: float
    result: list[dict[str, Any]]


class PreLabels(BaseModel):
    results: list[PreLabel | list[Any]] = Field(description="One for each task. An empty list is no pre-label.")


def served_model(connection: Connection, pool_id: str) -> Model | None:
    kinds = [name for name, kind in MODEL_KINDS.items() if kind.traits.reads_texts]
    return models.served(connection, pools.get(connection, pool_id).key, kinds)


def model_version(store: Store, pool_id: str) -> str:
    with store.read() as connection:
        model = served_model(connection, pool_id)
    return model.id if model and model.id else NO_MODEL


def pre_label(store: Store, pool_id: str, request: ProjectTasks) -> PreLabels:
    config = parse_config(request.label_config)
    model_id = model_version(store, pool_id)
    with store.read() as connection:
        model = models.find(connection, model_id)
    if model is None:
        return PreLabels(results=[[] for _ in request.tasks])
    texts = _readable_texts(request.tasks, config, store.settings.max_text_chars)
    predictions = predict(model, store.settings, texts)
    results: list[PreLabel | list[Any]] = []
    for text, prediction in zip(texts, predictions, strict=True):
        offer = _pre_label_of(prediction, config, model_id) if text.strip() else None
        results.append(offer or [])
    return PreLabels(results=results)


def _readable_texts(tasks: Sequence[Task], config: LabelConfig, most_characters: int) -> list[str]:
    """One odd task must not cost the others their pre-labels, so nothing here is refused."""
    texts = [as_text(flattened(task.data).get(config.text_key)) for task in tasks]
    return [text.encode(errors="replace").decode()[:most_characters] if isinstance(text, str) else "" for text in texts]


def _pre_label_of(prediction: Prediction, config: LabelConfig, model_id: str) -> PreLabel | None:
    """Only the project's own choices are offered, in its own spelling."""
    probabilities = {normalized_label(name): value for name, value in prediction.probabilities.items() if value}
    offered = {
        choice: probabilities[key] for choice in config.choices if (key := normalized_label(choice)) in probabilities
    }
    if not offered:
        return None
    if config.is_multiple:
        chosen = config.choices_among(prediction.labels)
        return PreLabel(model_version=model_id, score=prediction.confidence, result=config.suggestion(chosen))
    choice = max(offered, key=offered.__getitem__)
    return PreLabel(model_version=model_id, score=offered[choice], result=config.suggestion([choice]))
