"""A corpus's dense vectors: from an encoder, or as the items brought them."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from entropick.services.items import VECTOR_TYPES
from entropick.services.store.cache import Arrays, content_key
from entropick.services.text import encoders
from entropick.services.text.corpus import Corpus

# Segments that stay in memory. A pool of any size is read through this window.
SEGMENTS_HELD = 16


class Embeddings:
    def __init__(self, corpus: Corpus, read_segment: Callable[[range], np.ndarray]) -> None:
        self._corpus = corpus
        self._segment = lru_cache(SEGMENTS_HELD)(read_segment)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """(rows, dimensions) float32, for at least one row."""
        segments = self._corpus.segments
        numbers = np.searchsorted(self._corpus.segment_bounds, rows, side="right") - 1
        order = np.argsort(numbers, kind="stable")
        parts = [
            self._segment(segments[n])[rows[numbers == n] - segments[n].start] for n in np.unique(numbers).tolist()
        ]
        vectors = np.empty((len(rows), parts[0].shape[1]), np.float32)
        vectors[order] = np.concatenate(parts)
        return vectors


def encoded(corpus: Corpus, name: str | None) -> Embeddings:
    encoder = encoders.load(corpus.settings, name)

    def embed(segment: range) -> Arrays:
        tokens = encoder.tokenize([text.decode() for text in corpus.read("text", segment)])
        batches = encoders.equal_length_batches(tokens)
        encoder.session  # noqa: B018  Opened here, or each thread would open one.
        with corpus.progress.stage(
            "embedding", len(segment) / (len(corpus.text_hashes) - segment.start + len(segment))
        ):
            parts = list(corpus.in_threads(lambda batch: encoder.embed(np.array([tokens[i] for i in batch])), batches))
        return {"vectors": np.concatenate(parts)[np.argsort(np.concatenate(batches))].astype(np.float16)}

    def read(segment: range) -> np.ndarray:
        key = content_key("embeddings", encoder.key, corpus.text_hashes[segment.start : segment.stop])
        return corpus.cache.get_or_compute(key, lambda: embed(segment))["vectors"]

    return corpus.derived(encoder.key, lambda: Embeddings(corpus, read))


def provided(corpus: Corpus) -> Embeddings:
    """Scaled to length 1, as an encoder's are."""
    return corpus.derived(
        "provided",
        lambda: Embeddings(corpus, lambda segment: encoders.unit_rows(stacked(corpus, "embedding", segment))),
    )


def stacked(corpus: Corpus, column: str, segment: range) -> np.ndarray:
    """A column of vectors, with zeros for the items that have none."""
    blobs = corpus.read(column, segment)
    zeros = bytes(max(len(blob or b"") for blob in blobs))
    return np.frombuffer(b"".join(blob or zeros for blob in blobs), VECTOR_TYPES[column]).reshape(len(segment), -1)
