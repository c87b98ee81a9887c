"""Predict with an exported model, with no service running."""

import os
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from entropick.client import answers
from entropick.client.batches import prediction_requests
from entropick.prediction.errors import UnavailableError, quoted
from entropick.prediction.model_file import ModelFile, open_model_file
from entropick.prediction.text_model import LIGHT_KINDS, is_light

if TYPE_CHECKING:
    from entropick.services.models.from_file import ModelFromFile


class LocalModel:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        file = open_model_file(Path(path))
        self._model = LIGHT_KINDS[file.manifest.kind](file) if is_light(file.manifest) else _with_full_package(file)
        self.info = answers.Model.model_validate(file.manifest.describe().model_dump())

    @property
    def reads_texts(self) -> bool:
        return self._model.reads_texts

    def predict(
        self, texts: Iterable[str] | None = None, *, embeddings: Iterable[Sequence[float]] | None = None
    ) -> list[answers.Prediction]:
        """Predict as `Client.predict` does. A model of kind `provided` takes `embeddings` in place of texts."""
        return [
            answers.Prediction.model_validate(prediction)
            for request in prediction_requests(texts, embeddings)
            for prediction in self._model.predict(request.get("texts"), request.get("embeddings"))
        ]


def load_model(path: str | os.PathLike[str]) -> LocalModel:
    """Open a file from `GET /v1/models/{id}/export`."""
    return LocalModel(path)


def _with_full_package(file: ModelFile) -> "ModelFromFile":
    if find_spec("entropick.services") is None:
        kind, encoder = file.manifest.kind, file.manifest.settings.get("encoder")
        what = f"A model of kind {quoted(kind)}" + (" with an encoder" if encoder else "")
        remedy = "Uninstall entropick-client, and run `pip install .` in a clone."
        detail = f"{what} needs the full entropick package, and this is the client's predict extra. {remedy}"
        raise UnavailableError("needs_full_package", detail, kind=kind, encoder=encoder)
    from entropick.services.models.from_file import ModelFromFile

    return ModelFromFile(file)
