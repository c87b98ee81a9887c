"""How an encoder turns a text into one vector, as its own configuration says."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import quoted
from .allowed import UnusableEncoderError
from .layers import ACTIVATIONS, POOLINGS

# Older files have a flag for each mode. sentence-transformers joins their vectors in this order.
POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
KNOWN_MODULES = ("Transformer", "Pooling", "Dense", "Normalize")  # in the order in which they are run
USUAL_MAX_TOKENS = 512
MOST_TOKENS = 8192  # Attention's memory grows with the square of the length, and takes gigabytes at this one.
NO_LIMIT = 10**20  # transformers writes a larger number for a tokenizer that has no limit.


@dataclass(frozen=True)
class Recipe:
    pooling: str = "mean"  # Several modes are joined with "+".
    prompt: str = ""
    max_tokens: int = 128
    lower_case: bool = False
    dense_layers: tuple[str, ...] = ()  # their folders
    # Stored fingerprints rest on the repr of the fields above, so further ones stay out of it.
    activations: tuple[str, ...] = field(default=(), repr=False)  # of the dense layers; an earlier recipe has none
    skips_prompt: bool = field(default=False, repr=False)  # in pooling
    dimensions: int | None = field(default=None, repr=False)  # to cut the vectors to

    @property
    def key(self) -> str:
        further = (self.activations, self.skips_prompt, self.dimensions)
        return f"{self!r}{further!r}" if any(further) else repr(self)


@dataclass(frozen=True)
class Module:
    """An entry of modules.json."""

    type: str
    path: str

    @property
    def kind(self) -> str:
        return self.type.rpartition(".")[2]


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def read_modules(folder: Path) -> list[Module]:
    return [Module(entry["type"], entry["path"]) for entry in read_json(folder / "modules.json")]


def read_pooling_config(folder: Path) -> dict[str, Any]:
    path = next((module.path for module in read_modules(folder) if module.kind == "Pooling"), "1_Pooling")
    return read_json(folder / path / "config.json")


def read_recipe(folder: Path, name: str, *, graph_pools: bool = False) -> Recipe:
    """The files are those of sentence-transformers. An encoder that has none is mean-pooled.

    With `graph_pools`, the ONNX graph holds all the modules, so none is left to run or to refuse.
    """
    modules = [] if graph_pools else read_modules(folder)
    _require_known(modules)
    dense_layers = tuple(module.path for module in modules if module.kind == "Dense")
    pooling, prompt = read_pooling_config(folder), read_prompt(folder, name)
    skips_prompt = bool(prompt) and not pooling.get("include_prompt", True)
    if skips_prompt and graph_pools:
        raise UnusableEncoderError("its include_prompt is false, but its ONNX graph pools the prompt with the text")
    return Recipe(
        pooling=_pooling(pooling),
        prompt=prompt,
        max_tokens=min(_max_tokens(folder), MOST_TOKENS),
        lower_case=bool(read_json(folder / "sentence_bert_config.json").get("do_lower_case")),
        dense_layers=dense_layers,
        activations=tuple(_activation(folder, layer) for layer in dense_layers),
        skips_prompt=skips_prompt,
        dimensions=read_json(folder / "config_sentence_transformers.json").get("truncate_dim"),
    )


def _require_known(modules: list[Module]) -> None:
    previous = KNOWN_MODULES[0]
    for module in modules:
        is_the_librarys = module.type.startswith("sentence_transformers.")
        if is_the_librarys and module.kind == "Dropout":  # It acts only in training.
            continue
        if not is_the_librarys or module.kind not in KNOWN_MODULES:
            raise UnusableEncoderError(f"its module {module.type} is not supported")
        if KNOWN_MODULES.index(module.kind) < KNOWN_MODULES.index(previous):
            raise UnusableEncoderError(f"its module {module.kind} is not supported after {previous}")
        previous = module.kind


def _pooling(config: dict[str, Any]) -> str:
    flagged = [mode for flag, mode in POOLING_FLAGS.items() if config.get(flag)]
    named = config.get("pooling_mode") or flagged or "mean"
    modes = [named] if isinstance(named, str) else named
    for mode in modes:
        if mode not in POOLINGS:
            raise UnusableEncoderError(f"its pooling {quoted(mode)} is not supported")
    return "+".join(modes)


def _activation(folder: Path, layer: str) -> str:
    """Name a dense layer's activation, or refuse a layer that is more than weights and an activation."""
    if not (folder / layer / "model.safetensors").exists():
        raise UnusableEncoderError(f"its layer {layer} has no model.safetensors")
    config = read_json(folder / layer / "config.json")
    if config.get("use_residual"):
        raise UnusableEncoderError(f"its layer {layer} has use_residual, which is not supported")
    for side in ("module_input_name", "module_output_name"):
        if config.get(side) not in (None, "sentence_embedding"):
            raise UnusableEncoderError(f"its layer {layer} works on {config[side]}, which is not supported")
    path = config.get("activation_function", "torch.nn.Tanh")
    activation = path.rpartition(".")[2]
    if not path.startswith("torch.") or activation not in ACTIVATIONS:
        raise UnusableEncoderError(f"its layer {layer} has the activation {path}, which is not supported")
    return activation


def read_prompt(folder: Path, name: str) -> str:
    config = read_json(folder / "config_sentence_transformers.json")
    prompts = {key.lower(): prompt for key, prompt in (config.get("prompts") or {}).items()}
    if prompt := prompts.get("classification") or prompts.get((config.get("default_prompt_name") or "").lower()):
        return prompt
    # The E5 models were trained with this prefix, and say so only in their README.
    return "query: " if re.search(r"(^|[-/_])e5([-_]|$)", name.lower()) else ""


def _max_tokens(folder: Path) -> int:
    if length := read_json(folder / "sentence_bert_config.json").get("max_seq_length"):
        return length
    length = read_json(folder / "tokenizer_config.json").get("model_max_length")
    if not length or length > NO_LIMIT:
        # This is only what the tokenizer was last used with before it was saved, so it comes last.
        truncation = read_json(folder / "tokenizer.json").get("truncation") or {}
        length = truncation.get("max_length") or USUAL_MAX_TOKENS
    positions = read_json(folder / "config.json").get("max_position_embeddings") or -1  # -1 is no limit
    return int(min(length, positions) if positions > 0 else length)
