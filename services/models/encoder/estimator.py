"""The estimator of kind `encoder`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field

from ...dataset.snapshot import Snapshot
from ...dataset.training_sets import TrainingSet
from ...items import Name, Strict
from ...runtime.cache import content_key
from ...settings import Settings
from ...text.corpus import Corpus
from ...text.embeddings import ComputedEmbeddings
from ..estimator import Estimator, Predictor
from ..logistic import embedding_predictor, fit_logistic
from ..trained import TrainedModel
from .allowed import require_allowed

if TYPE_CHECKING:
    from .sentence_encoder import SentenceEncoder

# The encoder cannot read a pool if more than this fraction of a sample's tokens are unknown to it.
MOST_UNKNOWN, READING_SAMPLE = 0.1, 200


class EncoderOptions(Strict):
    encoder: Name | None = Field(default=None, description="One that the operator allows. Default: the first.")


@dataclass(frozen=True)
class Encoder(Estimator[EncoderOptions]):
    kind = "encoder"
    options_type = EncoderOptions
    slow_to_embed = True
    runs_on_onnx_runtime = True

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        return replace(self, options=EncoderOptions(encoder=require_allowed(settings, self.options.encoder)))

    @property
    def has_embeddings(self) -> bool:
        return True

    def _load(self, settings: Settings) -> "SentenceEncoder":
        from .sentence_encoder import load_encoder

        return load_encoder(settings, self.options.encoder)

    def can_read(self, corpus: Corpus, rows: np.ndarray) -> bool:
        texts = corpus.texts(corpus.sample(rows, READING_SAMPLE).tolist())
        return self._load(corpus.settings).unknown_fraction(texts) <= MOST_UNKNOWN

    def embed(self, corpus: Corpus) -> ComputedEmbeddings:
        encoder = self._load(corpus.settings)
        embed_segment = partial(encoder.embed_segment, corpus)
        return corpus.derived(
            encoder.fingerprint, lambda: ComputedEmbeddings(corpus, encoder.fingerprint, embed_segment)
        )

    def fingerprint(self, corpus: Corpus, rows: np.ndarray) -> str:
        return content_key(super().fingerprint(corpus, rows), self._load(corpus.settings).fingerprint)

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        vectors = self.embed(corpus)(training_set.rows)  # (examples, dimensions)
        arrays = fit_logistic(vectors, training_set.labels, len(training_set.classes))
        settings = {"dimensions": vectors.shape[1], "encoder": self.options.encoder}
        return TrainedModel(self.kind, training_set.classes, arrays, settings)

    @classmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        estimator = cls(EncoderOptions(encoder=model.settings["encoder"]))
        return embedding_predictor(model.arrays, estimator.embed(corpus))
