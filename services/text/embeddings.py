"""Dense vectors for a corpus, read a segment at a time so that a pool of any size fits in memory."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..runtime.cache import Arrays
from .corpus import Corpus

SEGMENTS_IN_MEMORY = 16

VectorsOfRows = Callable[[np.ndarray], np.ndarray]  # from (rows,) to (rows, dimensions)


class Embeddings:
    """Call it with at least one row for (rows, dimensions) float32."""

    def __init__(self, corpus: Corpus, read_segment: Callable[[range], np.ndarray]) -> None:
        self._corpus = corpus
        self._read_segment = lru_cache(SEGMENTS_IN_MEMORY)(read_segment)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        segment_numbers = self._corpus.segment_numbers(rows)  # (rows,)
        blocks = []
        for number in np.unique(segment_numbers).tolist():
            segment = self._corpus.segments[number]
            rows_in_segment = rows[segment_numbers == number] - segment.start
            blocks.append(self._read_segment(segment)[rows_in_segment])
        vectors = np.empty((len(rows), blocks[0].shape[1]), np.float32)
        vectors[np.argsort(segment_numbers, kind="stable")] = np.concatenate(blocks)
        return vectors

    def times(self, weights: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Return a function from rows to their vectors times `weights`, which is (dimensions, outputs)."""
        by_output = np.ascontiguousarray(weights.T)
        # BLAS would round a row differently at another place in the matrix, and so break ties by file order.
        return lambda rows: np.einsum("ij,kj->ik", self(rows), by_output)


class ComputedEmbeddings(Embeddings):
    """Embeddings that take long to compute. They are cached, and several workers can each compute some segments."""

    def __init__(self, corpus: Corpus, name: str, embed_segment: Callable[[range], np.ndarray]) -> None:
        """`name` must change whenever a text would get another vector."""
        super().__init__(corpus, lambda segment: self.arrays_of(segment)["vectors"])
        self._name = name
        self._embed_segment = embed_segment

    def key_of(self, segment: range) -> str:
        return self._corpus.segment_key(segment, "embeddings", self._name)

    def arrays_of(self, segment: range) -> Arrays:
        def compute() -> Arrays:
            return {"vectors": self._embed_segment(segment).astype(np.float16)}

        return self._corpus.cache.get_or_compute(self.key_of(segment), compute)

    def missing_segments(self) -> list[int]:
        corpus = self._corpus
        return [number for number, segment in enumerate(corpus.segments) if not corpus.cache.has(self.key_of(segment))]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. A row of zeros stays as it is."""
    squared_lengths = np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64)  # (rows,)
    lengths = np.sqrt(squared_lengths)[:, None]
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
