"""The built-in vectors, which are WordLlama's, from its makers' own package.

A text's vector is the sum of its words' tokens' vectors, scaled to length 1. The sum is linear in the words. So scoring
a pool needs only the length of each text's sum, and a score for each distinct word.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from safetensors.numpy import load
from tokenizers import Tokenizer
from xxhash import xxh3_64

from .arrays import Arrays
from .errors import ConflictError
from .sparse_rows import SparseRows
from .words import Words

NAME = "wordllama/l2_supercat_256"
DIMENSIONS = 256
WORDS_PER_CALL = 20_000
FEW_WORDS = 100  # For so few, waking the tokenizer's threads takes longer than the work.
REMEMBERED_WORDS = 20_000
TOKENS_PER_PRODUCT = 256
_LOADING = threading.Lock()


def load_wordllama() -> "_WordLlama":
    with _LOADING:  # Threads that ask at once wait for the first.
        return _read_wordllama()


@dataclass(frozen=True)
class _WordLlama:
    tokenizer: Tokenizer
    table: np.ndarray  # (tokens, dimensions) float16
    fingerprint: str

    def table_for(self, tokens: SparseRows) -> np.ndarray:
        """SciPy needs float32. Converting the whole table is a tenth of a cold start, and NumPy can do without."""
        return self.float32_table if tokens.suits_scipy else self.table

    @cached_property
    def float32_table(self) -> np.ndarray:
        return self.table.astype(np.float32)


@cache
def _read_wordllama() -> _WordLlama:
    """Only its two data files are read. Importing it would set up logging, and can call the hub."""
    installed = distribution("wordllama")
    files = ("wordllama/tokenizers/l2_supercat_tokenizer_config.json", "wordllama/weights/l2_supercat_256.safetensors")
    tokenizer, weights = (installed.locate_file(name).read_bytes() for name in files)  # type: ignore[attr-defined]
    [table] = load(weights).values()
    digest = xxh3_64(tokenizer)
    digest.update(weights)
    return _WordLlama(Tokenizer.from_buffer(tokenizer), table, digest.hexdigest())


def require_same_vectors(settings: dict[str, Any]) -> None:
    """`settings` are a model's."""
    if load_wordllama().fingerprint != settings["vectors_fingerprint"]:
        detail = "The installed wordllama has other vectors than this model was trained with."
        raise ConflictError("vectors_changed", f"{detail} Select again for a new model.")


@lru_cache(REMEMBERED_WORDS)
def _tokens_of(word: str) -> list[int]:
    return load_wordllama().tokenizer.encode(word, add_special_tokens=False).ids


def tokenize(words: Sequence[str]) -> Arrays:
    tokenizer, tokens = load_wordllama().tokenizer, []
    if len(words) <= FEW_WORDS:
        tokens = [_tokens_of(word) for word in words]
    else:
        for start in range(0, len(words), WORDS_PER_CALL):
            encoded = tokenizer.encode_batch_fast(words[start : start + WORDS_PER_CALL], add_special_tokens=False)
            tokens += [encoding.ids for encoding in encoded]
    offsets = np.cumsum([0, *map(len, tokens)], dtype=np.int32)
    return {"tokens": np.array([token for word in tokens for token in word], np.uint16), "offsets": offsets}


class TokenScores:
    """The tokens' vectors times `weights`, which is (dimensions, outputs). They are worked out on first use."""

    def __init__(self, weights: np.ndarray) -> None:
        self._wordllama, self._weights = load_wordllama(), weights
        self._scores = np.zeros((len(self._wordllama.table), weights.shape[1]), np.result_type(np.float32, weights))
        self._finished_blocks: set[int] = set()

    def summed(self, tokens: SparseRows) -> np.ndarray:
        """From (words, tokens) to (words, outputs)."""
        table = self._wordllama.table_for(tokens)
        # The blocks are fixed, because BLAS rounds a row by its place in the matrix.
        used_blocks = np.flatnonzero(np.bincount(tokens.columns // TOKENS_PER_PRODUCT))
        for number in set(used_blocks.tolist()) - self._finished_blocks:
            block = slice(number * TOKENS_PER_PRODUCT, (number + 1) * TOKENS_PER_PRODUCT)
            self._scores[block] = table[block].astype(np.float32, copy=False) @ self._weights
            self._finished_blocks.add(number)
        return tokens.times(self._scores)


class TokenizedTexts:
    def __init__(self, words: Words, tokenized: Arrays) -> None:
        """`tokenized` is what `tokenize` gives for the words' spellings."""
        self._words = words
        self._wordllama = load_wordllama()
        token_count = len(self._wordllama.table)
        self._tokens = SparseRows.of_ones(tokenized["tokens"], tokenized["offsets"], token_count)  # (words, tokens)

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """Return (rows, dimensions)."""
        counts = self._words.counts(rows).count_through(self._tokens)  # (rows, tokens)
        return counts.times(self._wordllama.table_for(counts))

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        sums = self.sums(rows)
        return np.sqrt(np.einsum("ij,ij->i", sums, sums))

    def scorer(self, token_scores: TokenScores) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """Return a function from rows and their `lengths` to (rows, outputs)."""
        word_scores = token_scores.summed(self._tokens)  # (distinct words, outputs)
        return lambda rows, lengths: self._words.counts(rows).times(word_scores) / np.maximum(lengths, 1e-9)[:, None]
