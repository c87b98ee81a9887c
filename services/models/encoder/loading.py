"""Load an allowed or an exported encoder. A process keeps it until the operator replaces one of its files."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import TypeAdapter

from ...errors import ConflictError, Notice, UnavailableError, quoted
from ...settings import Settings
from ...text.corpus import Corpus
from ...text.embeddings import unit_rows
from ..trained import TrainedModel
from .allowed import UnusableEncoderError, allowed_encoders, require_allowed
from .earlier_recipe import read_earlier_recipe
from .files import EncoderFiles, derived_folder, find_files, read_outline
from .graph_inputs import require_known_inputs
from .recipe import Recipe, read_recipe
from .reference import EncoderReference, Variant
from .sentence_encoder import SentenceEncoder, fingerprint_of

READABILITY_SAMPLE = 200
# int8 is used if its vectors for the probes are this close to float32's. docs/results.md has what that costs.
LEAST_INT8_COSINE = 0.98
PROBES = (
    "My card was charged twice for one order.",
    "Where is the parcel that I ordered last week?",
    "The film is slow at first, but the last half hour makes up for it.",
    "Shares fell sharply after the company cut its forecast for the year.",
    "thanks!! see u at 8",
    "How many moons does Mars have?",
    "Die Lieferung kam zu spät, und der Karton war beschädigt.",
    "We compared both treatments in a randomized trial of 240 patients, and found no difference after six months.",
)
_RECIPES = TypeAdapter(Recipe)


def load_encoder(
    settings: Settings,
    name: str | None,
    variant: Variant | Literal["quickest", "simplest"],
    fingerprint: str | None = None,
) -> SentenceEncoder:
    """The quickest variant is int8 where that is faithful. The simplest is plain, for a mean-pooled ONNX graph.

    `fingerprint` is that of a stored model, which keeps the recipe that it was trained with.
    """
    name = require_allowed(settings, name)
    try:
        found = find_files(allowed_encoders(settings)[name])
        changed_at = found.changed_at()
        files = _with_known_digest(found, changed_at)
        recipe = _recipe(name, files, variant, fingerprint, changed_at)
        return _load(name, files, recipe, variant, settings.device, changed_at)
    except Exception as error:  # The hub, the file system, the tokenizer and ONNX each have errors of their own.
        usual_cause = "it needs tokenizer.json, and onnx/model.onnx or model.safetensors, on the hub or in its folder"
        cause = str(error) if isinstance(error, UnusableEncoderError) else usual_cause
        detail = f"The encoder {quoted(name)} cannot be loaded: {cause}. The default model needs no download."
        raise UnavailableError("encoder_unavailable", detail, encoder=name, cause=cause) from error


def encoder_of(model: TrainedModel, settings: Settings) -> SentenceEncoder:
    """Load the encoder that a model was trained with, or refuse."""
    if model.own_encoder:
        return load_bundled(model.own_encoder, settings.device)
    stored = EncoderReference.model_validate(model.settings)
    encoder = load_encoder(settings, stored.encoder, stored.encoder_variant, stored.encoder_fingerprint)
    if stored.encoder_fingerprint not in (None, encoder.reference.encoder_fingerprint):
        revision = f" (revision {stored.encoder_revision})" if stored.encoder_revision else ""
        raise ConflictError(
            "encoder_changed",
            f"The encoder {quoted(stored.encoder)} is no longer the one that this model was trained with{revision}. "
            "Select again for a new model, or have the operator put the earlier files back.",
            encoder=stored.encoder,
            revision=stored.encoder_revision,
        )
    return encoder


def files_to_bundle(encoder: SentenceEncoder, *, with_graph: bool) -> dict[str, Path | bytes]:
    """An exported model holds the very graph that the service ran, so nothing is fetched or converted."""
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
        files |= {name: graph.parent / name for name in read_outline(graph).external_data}
    return files


@lru_cache(maxsize=4)
def load_bundled(folder: Path, device: str) -> SentenceEncoder:
    reference = EncoderReference.model_validate_json((folder / "reference.json").read_bytes())
    recipe = _RECIPES.validate_json((folder / "recipe.json").read_bytes())
    return SentenceEncoder(reference, EncoderFiles(folder), recipe, lambda: folder / "model.onnx", device)


def can_read(name: str | None, corpus: Corpus, rows: np.ndarray) -> bool:
    def check() -> bool:
        texts = corpus.texts(corpus.sample(rows, READABILITY_SAMPLE).tolist())
        return load_encoder(corpus.settings, name, "float32").can_read(texts)

    return corpus.derived(f"{name} can read", check)


def unreadable_warnings(name: str | None, corpus: Corpus, rows: np.ndarray) -> list[Notice]:
    if can_read(name, corpus, rows):
        return []
    detail = f"The encoder {quoted(name)} cannot read most of these texts."
    return [Notice("encoder_cannot_read", f"{detail} Use a multilingual one, or the default model.", encoder=name)]


@lru_cache(maxsize=8)
def _with_known_digest(files: EncoderFiles, _changed_at: tuple[int, ...]) -> EncoderFiles:
    """Return the first of equal objects, which has already worked out its digest."""
    return files


@lru_cache(maxsize=16)
def _recipe(
    name: str, files: EncoderFiles, variant: str, fingerprint: str | None, _changed_at: tuple[int, ...]
) -> Recipe:
    if variant == "plain":
        return Recipe()
    if fingerprint:
        earlier = read_earlier_recipe(files.folder, name)
        if fingerprint_of(files, earlier, variant) == fingerprint:
            return earlier
    return read_recipe(files.folder, name, graph_pools=files.outline.pools)


@lru_cache(maxsize=4)
def _load(
    name: str, files: EncoderFiles, recipe: Recipe, variant: str, device: str, changed_at: tuple[int, ...]
) -> SentenceEncoder:
    require_known_inputs(files)
    if variant == "simplest" and files.graph and recipe.pooling == "mean":
        return _load(name, files, Recipe(), "plain", device, changed_at)
    if variant in ("simplest", "quickest"):
        use_int8 = device != "cuda" and _is_faithful_in_int8(name, files, recipe)
        encoder = SentenceEncoder.of_files(name, files, recipe, "int8" if use_int8 else "float32", device)
        _ = encoder.session  # Any failure to convert it shows now, while another model can still stand in.
        return encoder
    return SentenceEncoder.of_files(name, files, recipe, variant, device)  # type: ignore[arg-type]


def _is_faithful_in_int8(name: str, files: EncoderFiles, recipe: Recipe) -> bool:
    record = derived_folder("graphs", files.digest) / "int8-cosine"
    if not (record.exists() and record.read_text()):
        exact = SentenceEncoder.of_files(name, files, recipe, "float32", "cpu").embed(PROBES)
        try:
            rounded = SentenceEncoder.of_files(name, files, recipe, "int8", "cpu").embed(PROBES)
        except Exception:  # Not every graph can be quantized, and float32 will do.
            rounded = 0 * exact
        # Some encoders give all texts nearly one direction, which would hide the differences that matter.
        centre = exact.mean(axis=0)
        cosines = (unit_rows(exact - centre) * unit_rows(rounded - centre)).sum(axis=1)
        record.write_text(str(cosines.mean()))
    return float(record.read_text()) >= LEAST_INT8_COSINE
