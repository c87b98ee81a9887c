"""A model as one ZIP file that predicts with no service. It holds no pickle and no text, only single words' keys.

`model.json` has the format's number, the kind, the classes, the settings and the metrics. `arrays.npz` has the weights.
A model that stands on an encoder has that encoder's files under `encoder/`.
"""

import zipfile
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from pydantic import BaseModel

from ..errors import InvalidError, quoted
from ..runtime.cache import pack, unpack
from ..settings import Settings
from .encoder.loading import encoder_of, files_to_bundle
from .registry import MODEL_KINDS
from .trained import ModelMetrics, TrainedModel

FORMAT = 1
SUFFIX = "entropick"
ENCODER_FOLDER = "encoder"


class _Version(BaseModel):
    format: int


class _Header(_Version):
    id: str
    kind: str
    classes: list[str]
    settings: dict[str, Any]
    metrics: ModelMetrics


def write_model(model: TrainedModel, settings: Settings, target: IO[bytes]) -> None:
    emptied = {name: model.arrays[name][:0] for name in MODEL_KINDS[model.kind].traits.private_arrays}
    encoder_files = {}
    if model.uses_encoder:  # A fine-tuned model has a graph of its own.
        encoder_files = files_to_bundle(encoder_of(model, settings), with_graph="graph" not in model.arrays)
    header = _Header(format=FORMAT, **{name: getattr(model, name) for name in _Header.model_fields if name != "format"})
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr("model.json", header.model_dump_json(indent=2))
        archive.writestr("arrays.npz", pack(model.arrays | emptied))
        for name, content in encoder_files.items():
            if isinstance(content, Path):
                archive.write(content, f"{ENCODER_FOLDER}/{name}")
            else:
                archive.writestr(f"{ENCODER_FOLDER}/{name}", content)


def read_model(path: Path, scratch: Path) -> TrainedModel:
    """Any encoder is unpacked into `scratch`, which must last as long as the model is used."""
    try:
        with zipfile.ZipFile(path) as archive:
            described = archive.read("model.json")
            if _Version.model_validate_json(described).format > FORMAT:
                raise _too_new(path)
            header = _Header.model_validate_json(described)
            arrays = unpack(archive.read("arrays.npz"))
            archive.extractall(scratch, [name for name in archive.namelist() if name.startswith(f"{ENCODER_FOLDER}/")])
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError):
        detail = f"{quoted(path.name)} is no Entropick model file, or it is damaged."
        raise InvalidError("bad_model_file", f"{detail} Export the model again.", file=path.name) from None
    if header.kind not in MODEL_KINDS:
        raise _too_new(path)
    model = TrainedModel(header.kind, header.classes, arrays, header.settings, header.metrics, header.id)
    return replace(model, own_encoder=scratch / ENCODER_FOLDER) if model.uses_encoder else model


def _too_new(path: Path) -> InvalidError:
    detail = f"{quoted(path.name)} comes from a newer Entropick. Upgrade this one."
    return InvalidError("unknown_format", detail, file=path.name)
