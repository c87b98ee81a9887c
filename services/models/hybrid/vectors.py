"""The pretrained vectors that a hybrid model stands on: the static ones, or an encoder's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import ConflictError
from ...settings import Settings
from ...text.corpus import Corpus
from ...text.embeddings import Embeddings
from ..encoder.loading import encoder_of, load_encoder
from ..encoder.sentence_encoder import SentenceEncoder
from ..trained import TrainedModel
from .static_vectors import NAME, StaticVectors, load_wordllama

VectorsOfRows = Callable[[np.ndarray], np.ndarray]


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

    def times(self, corpus: Corpus, weights: np.ndarray) -> VectorsOfRows:
        """Return a function from the rows of one segment to their vectors times `weights`."""
        return self.of_rows(corpus).times(weights)


def pretrained(encoder: str | None, settings: Settings) -> Pretrained:
    return Pretrained(load_encoder(settings, encoder, "quickest") if encoder else None)


def pretrained_of(model: TrainedModel, settings: Settings) -> Pretrained:
    """Load the vectors that a model was trained with, or refuse."""
    if not model.uses_encoder and load_wordllama().fingerprint != model.settings["vectors_fingerprint"]:
        detail = "The installed wordllama has other vectors than this model was trained with."
        raise ConflictError("vectors_changed", f"{detail} Select again for a new model.")
    return Pretrained(encoder_of(model, settings) if model.uses_encoder else None)
