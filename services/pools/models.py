"""Use the models that jobs have trained."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile

from pydantic import BaseModel

from ..errors import NotFoundError
from ..models.abilities import ExportsOnnx
from ..models.model_file import write_model
from ..models.predictions import Prediction, predict
from ..models.registry import MODEL_KINDS
from ..models.trained import Model, TrainedModel
from ..store.engine.database import Store
from ..store.work import models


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


def model_file(store: Store, model_id: str) -> Iterator[bytes]:
    """Write the file now, so that a refusal comes before the answer has begun, and return it in blocks."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())  # With an encoder, it can have hundreds of megabytes.
        write_model(_load(store, model_id), store.settings, file)
        on_failure.pop_all()

    def blocks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(2**20), b"")

    return blocks()


def onnx_file(store: Store, model_id: str) -> bytes:
    model = _load(store, model_id)
    kind = MODEL_KINDS[model.kind]
    if not issubclass(kind, ExportsOnnx):
        detail = f"A model of kind {model.kind} is plain arrays, and only kind cnn has an ONNX file."
        raise NotFoundError("no_onnx_file", detail, kind=model.kind)
    return kind.onnx_file(model)
