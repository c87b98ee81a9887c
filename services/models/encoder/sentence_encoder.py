"""Load a sentence encoder from the hub or from a folder, and run it on ONNX Runtime."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

from ...errors import UnavailableError, quoted
from ...runtime.cache import content_key
from ...runtime.onnx_sessions import open_session
from ...settings import Settings
from ...text.corpus import Corpus
from ...text.embeddings import unit_rows
from .allowed import allowed_encoders, is_folder, require_allowed

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

MAX_TOKENS = 128  # The MiniLM encoders were trained on this length.
MAX_CHARACTERS = 40 * MAX_TOKENS
BATCH_TOKENS = 512
UNKNOWN_TOKENS = ("[UNK]", "<unk>")


class SentenceEncoder:
    def __init__(self, graph: Path, tokenizer_file: Path, device: str) -> None:
        self._graph = graph
        self._device = device
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.no_padding()
        # It is known by its content, so that machines agree. Bytes from all over the file tell two models apart.
        weights = np.memmap(graph, np.uint8, "r")
        sampled_bytes = weights[:: len(weights) // 512 + 1]
        self.fingerprint = content_key(str(MAX_TOKENS), str(len(weights)), sampled_bytes, weights[-65536:])

    @cached_property
    def _session(self) -> "InferenceSession":
        return open_session(str(self._graph), self._device)

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._tokenizer.encode(text[:MAX_CHARACTERS]).ids for text in texts]

    def unknown_fraction(self, texts: Sequence[str]) -> float:
        """Give the fraction of tokens that the encoder does not know. It is high for a script that it cannot read."""
        unknown_ids = [self._tokenizer.token_to_id(token) for token in UNKNOWN_TOKENS]
        is_unknown = [token in unknown_ids for tokens in self._tokenize(texts) for token in tokens]
        return float(np.mean(is_unknown)) if is_unknown else 0.0

    def embed_segment(self, corpus: Corpus, segment: range) -> np.ndarray:
        """Give (rows in the segment, dimensions), each of length 1."""
        tokens = self._tokenize(corpus.texts(segment))
        batches = _equal_length_batches(tokens)
        session = self._session  # It is opened here, or else each thread would open one.

        def embed_batch(positions: list[int]) -> np.ndarray:
            return _embed(session, np.array([tokens[position] for position in positions]))

        rows_left = len(corpus) - segment.start
        with corpus.progress.stage("embedding", len(segment) / (rows_left + len(segment))):
            vectors = np.concatenate(list(corpus.in_threads(embed_batch, batches)))
        return vectors[np.argsort(np.concatenate(batches))]


def _embed(session: "InferenceSession", tokens: np.ndarray) -> np.ndarray:
    """From (texts, length) to the graph's own sentence embedding if it has one, or else to the mean of its tokens'."""
    possible = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
    inputs = {wanted.name: possible[wanted.name] for wanted in session.get_inputs()}
    outputs = [output.name for output in session.get_outputs()]
    output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
    [vectors] = session.run([output], inputs)  # (texts, dimensions) or (texts, length, dimensions)
    return unit_rows(vectors.mean(axis=1) if vectors.ndim == 3 else vectors)


def _equal_length_batches(tokens: list[list[int]]) -> list[list[int]]:
    """Group the texts' positions. With no padding, no time is wasted and no vector depends on its batch."""
    by_length = defaultdict(list)
    for position, text in enumerate(tokens):
        by_length[len(text)].append(position)
    batches = []
    for length, positions in by_length.items():
        size = max(1, BATCH_TOKENS // max(length, 1))
        batches += [positions[start : start + size] for start in range(0, len(positions), size)]
    return batches


def load_encoder(settings: Settings, name: str | None) -> SentenceEncoder:
    name = require_allowed(settings, name)
    try:
        graph, tokenizer_file = _files(allowed_encoders(settings)[name])
        changed_at = (graph.stat().st_mtime_ns, tokenizer_file.stat().st_mtime_ns)
        return _load(graph, tokenizer_file, settings.device, changed_at)
    except Exception as error:  # The hub, the file system and the tokenizer each have errors of their own.
        raise UnavailableError(
            "encoder_unavailable",
            f"The encoder {quoted(name)} cannot be loaded ({type(error).__name__}). It needs tokenizer.json and "
            "onnx/model.onnx, on the hub or in its folder. Kind linear needs no download.",
        ) from error


@lru_cache(maxsize=2)
def _load(graph: Path, tokenizer_file: Path, device: str, _changed_at: tuple[int, int]) -> SentenceEncoder:
    """A worker keeps the encoder for later jobs, until the operator replaces one of its files."""
    return SentenceEncoder(graph, tokenizer_file, device)


def _files(source: str) -> tuple[Path, Path]:
    """Give the paths of the ONNX graph and of the tokenizer."""
    if is_folder(source):
        folder = Path(source).expanduser()
        graph = folder / "model.onnx"
        return graph if graph.exists() else folder / "onnx/model.onnx", folder / "tokenizer.json"

    def fetch(file: str) -> Path:
        # What is cached is used as it is, so no call goes out and an update on the hub changes no picks.
        cached = try_to_load_from_cache(source, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(source, file))

    return fetch("onnx/model.onnx"), fetch("tokenizer.json")
