"""A corpus's dense vectors: from an encoder, or as the items brought them."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from entropick.services.items import VECTOR_TYPES
from entropick.services.store.cache import Arrays, content_key
from entropick.services.text import encoders
from entropick.services.text.corpus import Corpus, WorkSplit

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

    def key_of(segment: range) -> str:
        return content_key("embeddings", encoder.key, corpus.text_hashes[segment.start : segment.stop])

    def read(segment: range) -> np.ndarray:
        arrays = corpus.stored(key_of(segment))
        if arrays is None:
            corpus.cache.put(key_of(segment), arrays := embed_segment(corpus, encoder, segment))
        return arrays["vectors"]

    def begin() -> Embeddings:
        if helpers := corpus.helpers:
            keys = {key_of(segment): number for number, segment in enumerate(corpus.segments)}
            missing = {key: n for key, n in keys.items() if key not in helpers.left and not corpus.cache.has(key)}
            if len(missing) > 1 and helpers.count():
                shares = [{"encoder": name, "pieces": [{"key": key, "segment": n}]} for key, n in missing.items()]
                raise WorkSplit("embedding", shares)
        return Embeddings(corpus, read)

    return corpus.derived(encoder.key, begin)


def embed_segment(corpus: Corpus, encoder: encoders.Encoder, segment: range) -> Arrays:
    tokens = encoder.tokenize([text.decode() for text in corpus.read("text", segment)])
    batches = encoders.equal_length_batches(tokens)
    encoder.session  # noqa: B018  Opened here, or each thread would open one.
    with corpus.progress.stage("embedding", len(segment) / (len(corpus.text_hashes) - segment.start + len(segment))):
        parts = list(corpus.in_threads(lambda batch: encoder.embed(np.array([tokens[i] for i in batch])), batches))
    return {"vectors": np.concatenate(parts)[np.argsort(np.concatenate(batches))].astype(np.float16)}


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
