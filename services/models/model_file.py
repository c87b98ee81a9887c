"""Write a model to a file, and read one of any kind. `entropick/prediction/model_file.py` has the format."""

import zipfile
from dataclasses import replace
from pathlib import Path
from typing import IO

from entropick.prediction.model_file import (
    ARRAYS,
    ENCODER_FOLDER,
    FORMAT,
    MANIFEST,
    Manifest,
    ModelFile,
    blaming_the_file,
    too_new,
)
from entropick.prediction.shapes import check_shapes

from ..runtime.cache import pack
from ..settings import Settings
from .encoder.loading import encoder_of, files_to_bundle
from .predictions import predict
from .registry import MODEL_KINDS
from .trained import TrainedModel

SUFFIX = "entropick"


def write_model(model: TrainedModel, settings: Settings, target: IO[bytes]) -> None:
    emptied = {name: model.arrays[name][:0] for name in MODEL_KINDS[model.kind].traits.private_arrays}
    encoder_files = {}
    if model.uses_encoder:  # A fine-tuned model has a graph of its own.
        encoder_files = files_to_bundle(encoder_of(model, settings), with_graph="graph" not in model.arrays)
    described = {name: getattr(model, name) for name in Manifest.model_fields if name != "format"}
    manifest = Manifest(format=FORMAT, **described)
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
        archive.writestr(ARRAYS, pack(model.arrays | emptied))
        for name, content in encoder_files.items():
            if isinstance(content, Path):
                archive.write(content, f"{ENCODER_FOLDER}/{name}")
            else:
                archive.writestr(f"{ENCODER_FOLDER}/{name}", content)


def read_model(file: ModelFile, scratch: Path, settings: Settings) -> TrainedModel:
    """Any encoder is unpacked into `scratch`, which must last as long as the model is used."""
    manifest = file.manifest
    if manifest.kind not in MODEL_KINDS:
        raise too_new(file.path)
    kind = MODEL_KINDS[manifest.kind]
    model = TrainedModel(manifest.kind, manifest.classes, file.arrays, manifest.settings, manifest.metrics, manifest.id)
    with blaming_the_file(file.path):
        check_shapes(model.arrays, kind.array_shapes(model))
        if model.uses_encoder:
            model = replace(model, own_encoder=file.unpack_encoder(scratch))
        if kind.traits.reads_texts:  # Only a run shows that a graph, an encoder and the weights fit together.
            predict(model, settings, ["a"])
    return model
