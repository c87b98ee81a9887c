"""An encoder inside an exported model: the very graph that the service ran, so nothing is fetched or converted."""

from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from .files import EncoderFiles, external_data
from .recipe import Recipe
from .reference import EncoderReference
from .sentence_encoder import SentenceEncoder

_RECIPES = TypeAdapter(Recipe)


def files_to_bundle(encoder: SentenceEncoder, *, with_graph: bool) -> dict[str, Path | bytes]:
    files: dict[str, Path | bytes] = {
        "recipe.json": _RECIPES.dump_json(encoder.recipe),
        "reference.json": encoder.reference.model_dump_json().encode(),
        "tokenizer.json": encoder.files.tokenizer,
    }
    for layer in encoder.recipe.dense_layers:
        files |= {f"{layer}/{path.name}": path for path in (encoder.files.folder / layer).iterdir()}
    if with_graph:
        graph = encoder.graph()
        files["model.onnx"] = graph
        files |= {name: graph.parent / name for name in external_data(graph)}
    return files


@lru_cache(maxsize=4)
def load_bundled(folder: Path, device: str) -> SentenceEncoder:
    reference = EncoderReference.model_validate_json((folder / "reference.json").read_bytes())
    recipe = _RECIPES.validate_json((folder / "recipe.json").read_bytes())
    return SentenceEncoder(reference, EncoderFiles(folder), recipe, lambda: folder / "model.onnx", device)
