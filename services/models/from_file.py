"""Predict with the file of a model of any kind, as `entropick.load_model` does beyond the light kinds."""

import shutil
import weakref
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from entropick.prediction.model_file import ModelFile

from ..settings import Settings
from .model_file import read_model
from .predictions import predict
from .registry import MODEL_KINDS


class ModelFromFile:
    def __init__(self, file: ModelFile) -> None:
        scratch = mkdtemp(prefix="entropick-")
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self._settings = Settings()
        self._model = read_model(file, Path(scratch), self._settings)
        self.reads_texts = MODEL_KINDS[self._model.kind].traits.reads_texts

    def predict(
        self, texts: Sequence[str] | None = None, embeddings: Sequence[Sequence[float]] | None = None
    ) -> list[dict[str, Any]]:
        return [prediction.model_dump() for prediction in predict(self._model, self._settings, texts, embeddings)]
