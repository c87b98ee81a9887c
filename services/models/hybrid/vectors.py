"""The pretrained vectors that a hybrid model stands on: the static ones, or an encoder's.

The static ones are WordLlama's, from its makers' own package. A text's vector is the sum of its words' tokens' vectors.
That is linear in the words. So scoring a pool needs no vector for each text, but only a score for each distinct word.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from typing import Any

import numpy as np
from cachetools import cached
from safetensors.numpy import load
from tokenizers import Tokenizer
from xxhash import xxh3_64_hexdigest

from ...errors import ConflictError
from ...runtime.cache import Arrays
from ...settings import Settings
from ...text.corpus import Corpus
from ...text.embeddings import Embeddings, unit_rows
from ...text.words import count_matrix
from ..encoder.loading import encoder_of, load_encoder
from ..encoder.sentence_encoder import SentenceEncoder
from ..trained import TrainedModel

VectorsOfRows = Callable[[np.ndarray], np.ndarray]

NAME = "wordllama/l2_supercat_256"
WORDS_PER_CALL = 20_000
TOKENS_PER_PRODUCT = 256


@dataclass(frozen=True)
class _WordLlama:
    tokenizer: Tokenizer
    table: np.ndarray  # (tokens, dimensions)
    fingerprint: str


@cached({}, condition=threading.Condition())  # Threads that ask at once wait for the first.
def load_wordllama() -> _WordLlama:
    """Only its two data files are read. Importing it would set up logging, and can call the hub."""
    installed = distribution("wordllama")
    files = ("wordllama/tokenizers/l2_supercat_tokenizer_config.json", "wordllama/weights/l2_supercat_256.safetensors")
    tokenizer, weights = (installed.locate_file(name).read_bytes() for name in files)  # type: ignore[attr-defined]
    [table] = load(weights).values()
    return _WordLlama(
        Tokenizer.from_buffer(tokenizer), table.astype(np.float32), xxh3_64_hexdigest(tokenizer + weights)
    )


def _tokenize(words: Sequence[str]) -> Arrays:
    tokenizer, tokens = load_wordllama().tokenizer, []
    for start in range(0, len(words), WORDS_PER_CALL):
        encoded = tokenizer.encode_batch_fast(words[start : start + WORDS_PER_CALL], add_special_tokens=False)
        tokens += [encoding.ids for encoding in encoded]
    offsets = np.cumsum([0, *map(len, tokens)], dtype=np.int32)
    return {"tokens": np.array([token for word in tokens for token in word], np.uint16), "offsets": offsets}


class StaticVectors:
    """Call it with rows for (rows, dimensions), each of length 1, or 0 for a text without words."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._words = words = corpus.words
        self._table = load_wordllama().table
        key = corpus.key("tokens", load_wordllama().fingerprint, words.keys)
        tokenized = corpus.cache.get_or_compute(key, lambda: _tokenize(words.spellings.tolist()))
        self._tokens = count_matrix(tokenized["tokens"], tokenized["offsets"], len(self._table))  # (words, tokens)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return unit_rows(self._sums(rows))

    def _sums(self, rows: np.ndarray) -> np.ndarray:
        return (self._words.counts(rows) @ self._tokens) @ self._table

    def _lengths(self, segment: range) -> np.ndarray:
        def compute() -> Arrays:
            sums = self._sums(np.array(segment))
            return {"lengths": np.sqrt(np.einsum("ij,ij->i", sums, sums))}

        key = self._corpus.segment_key(segment, "static lengths", load_wordllama().fingerprint)
        return self._corpus.derived(key, lambda: self._corpus.cache.get_or_compute(key, compute)["lengths"])

    def times(self, weights: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Return a function from the rows of one segment to their vectors times `weights`."""
        token_scores = np.zeros((len(self._table), weights.shape[1]), np.result_type(self._table, weights))
        # A few texts need few tokens. The blocks are fixed, because BLAS rounds a row by its place in the matrix.
        for start in TOKENS_PER_PRODUCT * np.flatnonzero(np.bincount(self._tokens.indices // TOKENS_PER_PRODUCT)):
            block = slice(start, start + TOKENS_PER_PRODUCT)
            token_scores[block] = self._table[block] @ weights
        word_scores = self._tokens @ token_scores  # (distinct words, outputs)

        def multiply(rows: np.ndarray) -> np.ndarray:
            segment = self._corpus.segments[self._corpus.segment_numbers(rows[:1])[0]]
            lengths = self._lengths(segment)[rows - segment.start]
            return (self._words.counts(rows) @ word_scores) / np.maximum(lengths, 1e-9)[:, None]

        return multiply


@dataclass(frozen=True)
class Pretrained:
    encoder: SentenceEncoder | None  # None for the static vectors

    @property
    def reference(self) -> dict[str, Any]:
        """What a model records of them."""
        if self.encoder:
            return dict(self.encoder.reference)
        return {"vectors": NAME, "vectors_fingerprint": load_wordllama().fingerprint}

    def of_rows(self, corpus: Corpus) -> Embeddings | StaticVectors:
        if self.encoder:
            return self.encoder.embeddings(corpus)
        return corpus.derived("static vectors", lambda: StaticVectors(corpus))

    def of_texts(self, texts: Sequence[str], settings: Settings) -> np.ndarray:
        if self.encoder:
            return self.encoder.embed(texts)
        return StaticVectors(Corpus.from_texts(texts, settings))(np.arange(len(texts)))


def pretrained(encoder: str | None, settings: Settings) -> Pretrained:
    return Pretrained(load_encoder(settings, encoder, "quickest") if encoder else None)


def pretrained_of(model: TrainedModel, settings: Settings) -> Pretrained:
    """Load the vectors that a model was trained with, or refuse."""
    if not model.uses_encoder and load_wordllama().fingerprint != model.settings["vectors_fingerprint"]:
        detail = "The installed wordllama has other vectors than this model was trained with."
        raise ConflictError("vectors_changed", f"{detail} Select again for a new model.")
    return Pretrained(encoder_of(model, settings) if model.uses_encoder else None)
