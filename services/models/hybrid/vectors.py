"""The pretrained vectors that a hybrid model stands on: the static ones, or an encoder's."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from ...errors import ConflictError
from ...settings import Settings
from ...text.corpus import Corpus
from ..encoder.loading import encoder_of, load_encoder
from ..encoder.sentence_encoder import SentenceEncoder
from ..trained import TrainedModel
from .static_vectors import NAME, StaticVectors, package

ByRows = Callable[[np.ndarray], np.ndarray]


class Pretrained(Protocol):
    reference: dict[str, Any]  # what a model records of them

    def of_rows(self, corpus: Corpus) -> ByRows: ...

    def of_texts(self, texts: Sequence[str], settings: Settings) -> np.ndarray: ...

    def times(self, corpus: Corpus, weights: np.ndarray) -> ByRows:
        """Return a function from the rows of one segment to their vectors times `weights`."""


class _Static:
    def __init__(self) -> None:
        self.reference = {"vectors": NAME, "vectors_fingerprint": package().fingerprint}

    def of_rows(self, corpus: Corpus) -> StaticVectors:
        return corpus.derived("static vectors", lambda: StaticVectors(corpus))

    def of_texts(self, texts: Sequence[str], settings: Settings) -> np.ndarray:
        return StaticVectors(Corpus.from_texts(texts, settings))(np.arange(len(texts)))

    def times(self, corpus: Corpus, weights: np.ndarray) -> ByRows:
        return self.of_rows(corpus).times(weights)


class _Encoded:
    def __init__(self, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        self.reference = dict(encoder.reference)

    def of_rows(self, corpus: Corpus) -> ByRows:
        return self._encoder.embeddings(corpus)

    def of_texts(self, texts: Sequence[str], settings: Settings) -> np.ndarray:
        return self._encoder.embed(texts)

    def times(self, corpus: Corpus, weights: np.ndarray) -> ByRows:
        embeddings, by_output = self.of_rows(corpus), np.ascontiguousarray(weights.T)
        # BLAS would round a row differently at another place in the matrix, and so break ties by file order.
        return lambda rows: np.einsum("ij,kj->ik", embeddings(rows), by_output)


def pretrained(encoder: str | None, settings: Settings) -> Pretrained:
    return _Encoded(load_encoder(settings, encoder, "quickest")) if encoder else _Static()


def pretrained_of(model: TrainedModel, settings: Settings) -> Pretrained:
    """Load the vectors that a model was trained with, or refuse."""
    if model.uses_encoder:
        return _Encoded(encoder_of(model, settings))
    static = _Static()
    if static.reference["vectors_fingerprint"] != model.settings["vectors_fingerprint"]:
        detail = "The installed wordllama has other vectors than this model was trained with."
        raise ConflictError("vectors_changed", f"{detail} Select again for a new model.")
    return static
