"""A model as one ZIP file that predicts with no service. It holds no pickle and no text, only single words' keys.

`model.json` has the format's number, the kind, the classes, the settings and the metrics. `arrays.npz` has the weights.
A model that stands on an encoder has that encoder's files under `encoder/`.
"""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, model_validator

from .arrays import Arrays, unpack
from .description import Model, ModelMetrics
from .errors import InvalidError, UnavailableError, quoted
from .links import thresholds_of

FORMAT = 1
MANIFEST, ARRAYS, ENCODER_FOLDER = "model.json", "arrays.npz", "encoder"


class _Version(BaseModel):
    format: int = Field(ge=1)


class Manifest(_Version):
    id: str
    kind: str = Field(min_length=1)
    classes: list[str] = Field(min_length=1)
    settings: dict[str, Any]
    metrics: ModelMetrics

    @model_validator(mode="after")
    def _can_decide(self) -> "Manifest":
        if len(set(self.classes)) < len(self.classes):
            raise ValueError("a class is listed twice")
        if self.metrics.temperature is not None and not 0 < self.metrics.temperature < float("inf"):
            raise ValueError("the temperature is not a positive number")
        if not all(0 <= threshold <= 1 for threshold in thresholds_of(self.settings, self.classes) or ()):
            raise ValueError("a threshold is not a probability")
        return self

    def describe(self) -> Model:
        return Model(id=self.id, kind=self.kind, classes=self.classes, settings=self.settings, **dict(self.metrics))


@dataclass(frozen=True)
class ModelFile:
    path: Path
    manifest: Manifest
    arrays: Arrays

    def unpack_encoder(self, scratch: Path) -> Path:
        with zipfile.ZipFile(self.path) as archive:
            archive.extractall(scratch, [name for name in archive.namelist() if name.startswith(f"{ENCODER_FOLDER}/")])
        return scratch / ENCODER_FOLDER


def open_model_file(path: Path) -> ModelFile:
    """The ZIP's checksums find changed bytes. It is for the model's kind to check that the arrays fit together."""
    with path.open("rb") as file, blaming_the_file(path), zipfile.ZipFile(file) as archive:
        described = archive.read(MANIFEST)
        if _Version.model_validate_json(described).format <= FORMAT:
            return ModelFile(path, Manifest.model_validate_json(described), unpack(archive.read(ARRAYS)))
    raise too_new(path)


@contextmanager
def blaming_the_file(path: Path) -> Iterator[None]:
    """Damage surfaces in zipfile, its decompressors, NumPy and ONNX Runtime, as errors of nearly any type."""
    try:
        yield
    except (ImportError, UnavailableError):  # A missing library or GPU is not the file's fault.
        raise
    except Exception as error:
        detail = f"{quoted(path.name)} is no Entropick model file, or it is damaged."
        raise InvalidError("bad_model_file", f"{detail} Export the model again.", file=path.name) from error


def too_new(path: Path) -> InvalidError:
    detail = f"{quoted(path.name)} comes from a newer Entropick. Upgrade this one."
    return InvalidError("unknown_format", detail, file=path.name)
