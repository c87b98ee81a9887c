"""Find an encoder's files in a folder, or fetch them from the hub. That happens once, so later jobs make no call."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import huggingface_hub as hub  # It imports its parts on first use.
from xxhash import xxh3_128

from .allowed import UnusableEncoderError, is_folder

GRAPHS = ("model.onnx", "onnx/model.onnx")
POOLED_OUTPUT = "sentence_embedding"
CONFIGURATION = (
    "config.json",
    "tokenizer_config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "modules.json",
)


def derived_folder(*names: str) -> Path:
    """Return a folder for what is made from an encoder. It is in the hub's cache, beside the downloads."""
    return hub.cached_assets_path("entropick", *names)


@dataclass(frozen=True)
class GraphOutline:
    inputs: tuple[str, ...] = ()
    pools: bool = False  # It gives a vector for each text, and not for each token.
    external_data: tuple[str, ...] = ()  # A large graph keeps its weights in files of their own.


@dataclass(frozen=True)
class EncoderFiles:
    folder: Path
    revision: str | None = None  # the hub's commit

    @property
    def tokenizer(self) -> Path:
        return self.folder / "tokenizer.json"

    @property
    def graph(self) -> Path | None:
        return next((self.folder / name for name in GRAPHS if (self.folder / name).exists()), None)

    @property
    def safetensors(self) -> list[Path]:
        return sorted(self.folder.glob("model*.safetensors"))

    @cached_property
    def outline(self) -> GraphOutline:
        return read_outline(self.graph) if self.graph else GraphOutline()

    @property
    def graph_data(self) -> list[Path]:
        return [self.graph.parent / name for name in self.outline.external_data] if self.graph else []

    def changed_at(self) -> tuple[int, ...]:
        files = [*self.folder.glob("*"), *self.folder.glob("*/*")]
        return tuple(file.stat().st_mtime_ns for file in sorted(files) if file.is_file())

    @cached_property
    def digest(self) -> str:
        """This covers every byte of the weights and of the tokenizer, and no path, so that machines agree."""
        weights = [self.graph, *self.graph_data] if self.graph else self.safetensors
        if not weights:
            raise UnusableEncoderError("it has neither onnx/model.onnx nor model.safetensors")
        digest = xxh3_128()
        for path in (*weights, *sorted(self.folder.glob("*_Dense/model.safetensors")), self.tokenizer):
            with path.open("rb") as file:
                while block := file.read(2**22):
                    digest.update(block)
        return digest.hexdigest()


def read_outline(path: Path) -> GraphOutline:
    import onnx  # It is slow to import, and many services allow no encoder.
    from onnx.external_data_helper import ExternalDataInfo, uses_external_data

    graph = onnx.load(path, load_external_data=False).graph
    weights = {tensor.name for tensor in graph.initializer}  # Old exporters list them among the inputs.
    locations = {ExternalDataInfo(tensor).location for tensor in graph.initializer if uses_external_data(tensor)}
    has_pooled_output = any(output.name == POOLED_OUTPUT for output in graph.output)
    return GraphOutline(
        inputs=tuple(value.name for value in graph.input if value.name not in weights),
        pools=has_pooled_output or len(graph.output[0].type.tensor_type.shape.dim) == 2,
        external_data=tuple(sorted(locations)),
    )


def find_files(source: str, *, for_training: bool = False) -> EncoderFiles:
    if is_folder(source):
        return EncoderFiles(Path(source).expanduser())
    # What is cached is used as it is, so an update on the hub changes no picks.
    cached = hub.try_to_load_from_cache(source, "tokenizer.json")
    folder = Path(cached if isinstance(cached, str) else hub.hf_hub_download(source, "tokenizer.json")).parent
    files = EncoderFiles(folder, revision=folder.name)
    complete = derived_folder("fetched", source) / f"{files.revision}-{'training' if for_training else 'scoring'}"
    has_weights = files.safetensors or (files.graph and not for_training)
    if complete.exists() and (files.safetensors or files.graph):
        return files
    try:
        _fetch(source, files, for_training=for_training)
        complete.touch()
    except Exception:
        if not has_weights:  # With weights in the cache, a machine that cannot reach the hub goes on.
            raise
    return files


def _fetch(repository: str, files: EncoderFiles, *, for_training: bool) -> None:
    available = hub.HfApi().list_repo_files(repository, revision=files.revision)

    def download(name: str) -> None:
        hub.hf_hub_download(repository, name, revision=files.revision)

    for name in available:
        is_module = name.split("/")[0].endswith(("_Pooling", "_Dense")) and name.endswith((".json", ".safetensors"))
        if name in CONFIGURATION or is_module:
            download(name)
    graph = next((name for name in reversed(GRAPHS) if name in available), None)
    if graph:
        download(graph)
        for location in read_outline(files.folder / graph).external_data:
            download((Path(graph).parent / location).as_posix())
    if for_training or not graph:
        for name in available:
            if name.startswith("model") and ".safetensors" in name:
                download(name)
