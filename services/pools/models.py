"""Use the models that jobs have trained."""

from collections.abc import Sequence

from pydantic import BaseModel

from ..models.predictions import Prediction, predict
from ..models.registry import MODEL_KINDS
from ..models.trained import Model, TrainedModel
from ..store import models
from ..store.database import Store


class Predictions(BaseModel):
    predictions: list[Prediction]


def _load(store: Store, model_id: str) -> TrainedModel:
    with store.read() as connection:
        return models.get(connection, model_id)


def get_model(store: Store, model_id: str) -> Model:
    return _load(store, model_id).describe()


def predict_with(
    store: Store, model_id: str, texts: Sequence[str] | None, embeddings: Sequence[Sequence[float]] | None
) -> Predictions:
    return Predictions(predictions=predict(_load(store, model_id), store.settings, texts, embeddings))


def onnx_file(store: Store, model_id: str) -> bytes:
    model = _load(store, model_id)
    return MODEL_KINDS[model.kind].onnx_file(model)
