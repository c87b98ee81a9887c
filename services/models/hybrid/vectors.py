"""The pretrained vectors that a hybrid model stands on: the static ones, or an encoder's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from entropick.prediction.static_vectors import (
    NAME,
    TokenizedTexts,
    TokenScores,
    load_wordllama,
    require_same_vectors,
    tokenize,
)

from ...runtime.cache import Arrays
from ...settings import Settings
from ...text.corpus import Corpus
from ...text.embeddings import Embeddings, unit_rows
from ..encoder.loading import encoder_of, load_encoder
from ..encoder.sentence_encoder import SentenceEncoder
from ..trained import TrainedModel


class StaticVectors:
    """Call it with rows for (rows, dimensions), each of length 1, or 0 for a text without words."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        words = corpus.words
        key = corpus.key("tokens", load_wordllama().fingerprint, words.keys)
        self._texts = TokenizedTexts(
            words, corpus.cache.get_or_compute(key, lambda: tokenize(words.spellings.tolist()))
        )

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return unit_rows(self._texts.sums(rows))

    def _lengths(self, segment: range) -> np.ndarray:
        def compute() -> Arrays:
            return {"lengths": self._texts.lengths(np.array(segment))}

        key = self._corpus.segment_key(segment, "static lengths", load_wordllama().fingerprint)
        return self._corpus.derived(key, lambda: self._corpus.cache.get_or_compute(key, compute)["lengths"])

    def times(self, weights: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Return a function from the rows of one segment to their vectors times `weights`."""
        score = self._texts.scorer(TokenScores(weights))

        def multiply(rows: np.ndarray) -> np.ndarray:
            segment = self._corpus.segment_of(rows[0])
            return score(rows, self._lengths(segment)[rows - segment.start])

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
    if not model.uses_encoder:
        require_same_vectors(model.settings)
    return Pretrained(encoder_of(model, settings) if model.uses_encoder else None)
