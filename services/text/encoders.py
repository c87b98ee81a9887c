"""Frozen sentence encoders on ONNX Runtime: only those that the operator allows."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer, Truncation

from entropick.services.errors import InvalidError, UnavailableError, listed, quoted
from entropick.services.runtime import open_session
from entropick.services.settings import Settings
from entropick.services.store.cache import content_key

# The length that the MiniLM encoders were trained on.
MAX_TOKENS = 128
BATCH_TOKENS = 512
UNKNOWN_TOKENS = ("[UNK]", "<unk>")


def allowed(settings: Settings) -> dict[str, str]:
    """Each encoder's name and its source. A folder goes by its last part, so that no request holds a path."""
    return {Path(source).name if _is_folder(source) else source: source for source in settings.encoder_sources}


def _is_folder(source: str) -> bool:
    return source.startswith(("/", ".", "~")) or Path(source).is_dir()


def resolve(settings: Settings, name: str | None) -> str:
    """The name of an allowed encoder. The first is the default."""
    names = list(allowed(settings))
    if not names:
        detail = "No encoder is allowed. The operator lists hub names or folders in ENTROPICK_ENCODERS."
        raise InvalidError("encoder_not_allowed", f"{detail} Kind linear needs none.")
    if name is not None and name not in names:
        raise InvalidError("encoder_not_allowed", f"The encoder {quoted(name)} is not one of {listed(names)}.")
    return name or names[0]


class Encoder:
    def __init__(self, graph: Path, tokenizer_file: Path, device: str) -> None:
        self._graph, self._device = graph, device
        tokenizer = Tokenizer.from_file(tokenizer_file)
        tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), None
        self._tokenizer = tokenizer.compile()
        # By content, so that machines agree. Samples from all over the weights tell one model from another.
        weights = np.memmap(graph, np.uint8, "r")
        self.key = content_key(
            str(MAX_TOKENS), str(len(weights)), weights[:: len(weights) // 512 + 1], weights[-65536:]
        )

    @cached_property
    def session(self) -> onnxruntime.InferenceSession:
        return open_session(str(self._graph), self._device)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._tokenizer.encode(text[: 40 * MAX_TOKENS]).ids for text in texts]

    def unknown_share(self, texts: Sequence[str]) -> float:
        """High where the encoder cannot read the texts' script."""
        unknown = [self._tokenizer.token_to_id(token) for token in UNKNOWN_TOKENS]
        return float(np.mean([token in unknown for tokens in self.tokenize(texts) for token in tokens] or [False]))

    def embed(self, tokens: np.ndarray) -> np.ndarray:
        """(texts, length) to unit vectors: the graph's own sentence embedding, or else the mean of its tokens'."""
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        outputs = [output.name for output in self.session.get_outputs()]
        [vectors] = self.session.run(
            ["sentence_embedding" if "sentence_embedding" in outputs else outputs[0]],
            {given.name: inputs[given.name] for given in self.session.get_inputs()},
        )
        return unit_rows(vectors.mean(axis=1) if vectors.ndim == 3 else vectors)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))[:, None]
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def equal_length_batches(tokens: list[list[int]]) -> list[list[int]]:
    """Positions. With no padding, no time is wasted, and a text's vector does not depend on its neighbours."""
    groups = defaultdict(list)
    for position, text in enumerate(tokens):
        groups[len(text)].append(position)
    return [
        group[start : start + size]
        for length, group in groups.items()
        for size in [max(1, BATCH_TOKENS // max(length, 1))]
        for start in range(0, len(group), size)
    ]


def load(settings: Settings, name: str | None) -> Encoder:
    name = resolve(settings, name)
    try:
        files = _files(allowed(settings)[name])
        return _load(*files, settings.device, tuple(file.stat().st_mtime_ns for file in files))
    except Exception as error:  # the hub, the file system and the tokenizer each have errors of their own
        raise UnavailableError(
            "encoder_unavailable",
            f"The encoder {quoted(name)} cannot be loaded ({type(error).__name__}). It needs tokenizer.json and "
            "onnx/model.onnx, on the hub or in its folder. Kind linear needs no download.",
        ) from error


@lru_cache(maxsize=2)
def _load(graph: Path, tokenizer_file: Path, device: str, _changed: tuple[int, ...]) -> Encoder:
    """A worker keeps it for later jobs, until the operator replaces a file."""
    return Encoder(graph, tokenizer_file, device)


def _files(source: str) -> tuple[Path, Path]:
    if _is_folder(source):
        folder = Path(source).expanduser()
        graph = folder / "model.onnx"
        return graph if graph.exists() else folder / "onnx/model.onnx", folder / "tokenizer.json"

    def fetch(file: str) -> Path:
        # What is cached is used as it is: no call goes out, and an update on the hub changes no picks.
        cached = try_to_load_from_cache(source, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(source, file))

    return fetch("onnx/model.onnx"), fetch("tokenizer.json")
