"""How an encoder turns a text into one vector, as its own configuration says."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from .allowed import UnusableEncoderError

POOLING_FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "lasttoken": "lasttoken",
    "weightedmean_tokens": "weightedmean",
}
USUAL_MAX_TOKENS = 512


@dataclass(frozen=True)
class Recipe:
    pooling: str = "mean"
    prompt: str = ""
    max_tokens: int = 128
    lower_case: bool = False
    dense_layers: tuple[str, ...] = ()  # their folders


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def read_recipe(folder: Path, name: str) -> Recipe:
    """The files are those of sentence-transformers. An encoder that has none is mean-pooled."""
    modules = [(module["type"].rpartition(".")[2], module["path"]) for module in read_json(folder / "modules.json")]
    pooling_folder = next((path for kind, path in modules if kind == "Pooling"), "1_Pooling")
    sentence = read_json(folder / "sentence_bert_config.json")
    return Recipe(
        pooling=_pooling(read_json(folder / pooling_folder / "config.json")),
        prompt=_prompt(folder, name),
        max_tokens=sentence.get("max_seq_length") or _tokenizers_length(folder),
        lower_case=bool(sentence.get("do_lower_case")),
        dense_layers=tuple(path for kind, path in modules if kind == "Dense"),
    )


def _pooling(config: dict[str, Any]) -> str:
    flagged = (mode for flag, mode in POOLING_FLAGS.items() if config.get(f"pooling_mode_{flag}"))
    mode = config.get("pooling_mode") or next(flagged, "mean")
    if mode not in ("mean", *POOLING_FLAGS.values()):
        raise UnusableEncoderError(f"its pooling {mode!r} is not supported")
    return mode


def _prompt(folder: Path, name: str) -> str:
    config = read_json(folder / "config_sentence_transformers.json")
    prompts = {key.lower(): prompt for key, prompt in (config.get("prompts") or {}).items()}
    if prompt := prompts.get("classification") or prompts.get((config.get("default_prompt_name") or "").lower()):
        return prompt
    # The E5 models were trained with this prefix, and say so only in their README.
    return "query: " if re.search(r"(^|[-/_])e5([-_]|$)", name.lower()) else ""


def _tokenizers_length(folder: Path) -> int:
    truncation = read_json(folder / "tokenizer.json").get("truncation") or {}
    declared = read_json(folder / "tokenizer_config.json").get("model_max_length", USUAL_MAX_TOKENS)
    return truncation.get("max_length") or int(min(declared, USUAL_MAX_TOKENS))


def pool(states: np.ndarray, mode: str) -> np.ndarray:
    """From (texts, length, dimensions) with no padding to (texts, dimensions)."""
    if mode in ("cls", "lasttoken"):
        return states[:, 0 if mode == "cls" else -1]
    if mode == "weightedmean":
        return np.average(states, axis=1, weights=np.arange(1, states.shape[1] + 1))
    return states.max(axis=1) if mode == "max" else states.mean(axis=1)


class DenseLayer:
    def __init__(self, folder: Path) -> None:
        arrays = load_file(folder / "model.safetensors")
        self._weights, self._bias = arrays["linear.weight"], arrays.get("linear.bias", 0)
        self._has_tanh = read_json(folder / "config.json").get("activation_function", "Tanh").endswith("Tanh")

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        vectors = np.einsum("ij,kj->ik", vectors, self._weights) + self._bias
        return np.tanh(vectors) if self._has_tanh else vectors
