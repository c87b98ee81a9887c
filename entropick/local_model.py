"""Predict with an exported model, with no service running."""

import os
import shutil
import weakref
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import mkdtemp

from entropick.client import answers
from entropick.client.batches import prediction_requests
from entropick.services.models.model_file import read_model
from entropick.services.models.predictions import predict
from entropick.services.models.registry import MODEL_KINDS
from entropick.services.settings import Settings


class LocalModel:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        scratch = mkdtemp(prefix="entropick-")
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self._model = read_model(Path(path), Path(scratch))
        self._settings = Settings()
        self.info = answers.Model.model_validate(self._model.describe().model_dump())

    @property
    def reads_texts(self) -> bool:
        return MODEL_KINDS[self._model.kind].traits.reads_texts

    def predict(
        self, texts: Iterable[str] | None = None, *, embeddings: Iterable[Sequence[float]] | None = None
    ) -> list[answers.Prediction]:
        """Predict as `Client.predict` does. A model of kind `provided` takes `embeddings` in place of texts."""
        return [
            answers.Prediction.model_validate(prediction.model_dump())
            for request in prediction_requests(texts, embeddings)
            for prediction in predict(self._model, self._settings, request.get("texts"), request.get("embeddings"))
        ]


def load_model(path: str | os.PathLike[str]) -> LocalModel:
    """Open a file from `GET /v1/models/{id}/export`."""
    return LocalModel(path)
