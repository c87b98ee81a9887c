"""The estimator of kind `encoder`."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from entropick.prediction.shapes import Shapes, head_shapes

from ...dataset.snapshot import Snapshot
from ...dataset.training_sets import TrainingSet
from ...runtime.cache import content_key
from ...settings import Settings
from ...text.corpus import Corpus
from ...text.embeddings import ComputedEmbeddings
from ..estimator import Confirmed, Estimator, Predictor
from ..linear_heads import embedding_predictor, fit_head
from ..trained import TrainedModel
from ..traits import Inputs
from .allowed import require_allowed
from .loading import encoder_of, load_encoder, unreadable_warnings
from .reference import EncoderOptions
from .sentence_encoder import SentenceEncoder


@dataclass(frozen=True)
class Encoder(Estimator[EncoderOptions]):
    kind = "encoder"
    options_type = EncoderOptions
    inputs = Inputs(has_embeddings=True, uses_encoder=True)

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        return replace(self, options=EncoderOptions(encoder=require_allowed(settings, self.options.encoder)))

    def _load(self, settings: Settings) -> SentenceEncoder:
        return load_encoder(settings, self.options.encoder, "simplest")

    def confirmed(self, corpus: Corpus, rows: np.ndarray) -> Confirmed:
        return Confirmed(self, warnings=unreadable_warnings(self.options.encoder, corpus, rows))

    def embed(self, corpus: Corpus) -> ComputedEmbeddings:
        return self._load(corpus.settings).embeddings(corpus)

    def fingerprint(self, corpus: Corpus, rows: np.ndarray) -> str:
        return content_key(super().fingerprint(corpus, rows), repr(self._load(corpus.settings).reference))

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        vectors = self.embed(corpus)(training_set.rows)  # (examples, dimensions)
        arrays, head_settings = fit_head(vectors, training_set)
        settings = {"dimensions": vectors.shape[1], **dict(self._load(corpus.settings).reference)}
        return TrainedModel(self.kind, training_set.classes, arrays, settings | head_settings)

    @classmethod
    def array_shapes(cls, model: TrainedModel) -> Shapes:
        return head_shapes(model.settings["dimensions"], len(model.classes))

    @classmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        return embedding_predictor(model.arrays, encoder_of(model, corpus.settings).embeddings(corpus))
