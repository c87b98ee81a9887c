"""Kind `provided`: the probabilities that the user sent with the items, or else a model on their embeddings."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from entropick.prediction.shapes import Shapes, head_shapes

from ..dataset.snapshot import Snapshot
from ..dataset.training_sets import TrainingSet
from ..errors import InvalidError, counted
from ..items import VECTOR_TYPES, Split, Strict
from ..runtime.cache import content_key
from ..settings import Settings
from ..text.corpus import Corpus
from ..text.embeddings import Embeddings, unit_rows
from .estimator import Estimator, Predictor
from .linear_heads import BYTES_PER_WEIGHT, embedding_predictor, fit_head
from .trained import Scores, TrainedModel
from .traits import Inputs, Traits


@dataclass(frozen=True)
class Provided(Estimator[Strict]):
    uses_probabilities: bool = False
    uses_embeddings: bool = True
    probability_classes: list[str] = field(default_factory=list)

    kind = "provided"
    options_type = Strict
    traits = Traits(reads_texts=False)

    def with_columns_of(self, snapshot: Snapshot, rows: np.ndarray) -> Self:
        """Use probabilities if all of `rows` have them, and embeddings if the labeled rows have those too."""
        provided, in_use = snapshot.provided, rows_in_use(snapshot, rows)
        return replace(
            self,
            uses_probabilities=bool(len(rows) and provided.has_probabilities[rows].all()),
            uses_embeddings=bool(len(in_use) and provided.has_embedding[in_use].all()),
            probability_classes=provided.probability_classes,
        )

    @property
    def scoring_column(self) -> str | None:
        if self.uses_probabilities:
            return "probabilities"
        return "embeddings" if self.uses_embeddings else None

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        estimator, provided = self.with_columns_of(snapshot, rows), snapshot.provided
        if len(rows) and estimator.scoring_column is None:
            without_probabilities = (~provided.has_probabilities[rows]).sum()
            without_embedding = (~provided.has_embedding[rows_in_use(snapshot, rows)]).sum()
            raise InvalidError(
                "vectors_missing",
                "Kind provided needs probabilities on every candidate, or an embedding on every item. "
                f"{counted(without_probabilities, 'candidate has', 'candidates have')} no probabilities, and "
                f"{counted(without_embedding, 'item has', 'items have')} no embedding.",
                without_probabilities=without_probabilities,
                without_embedding=without_embedding,
            )
        dimensions, classes = provided.embedding_size, len(snapshot.classes)
        size = BYTES_PER_WEIGHT * dimensions * classes
        if estimator.scoring_column == "embeddings" and size > settings.max_model_bytes:
            what = f"A model of {classes} classes on embeddings of {dimensions} numbers would take about {size} bytes"
            remedy = "Use shorter embeddings, or a model of kind linear."
            raise settings.refusal("max_model_bytes", what, remedy, classes=classes, dimensions=dimensions, size=size)
        return estimator

    @property
    def inputs(self) -> Inputs:
        if self.uses_probabilities:
            classes = self.probability_classes
            return Inputs("probabilities", classes, needs_labels=False, has_embeddings=self.uses_embeddings)
        return Inputs("embedding", has_embeddings=self.uses_embeddings)

    def fingerprint(self, corpus: Corpus, rows: np.ndarray) -> str:
        return content_key(self.kind, rows)  # Items with the same text may have different embeddings.

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        if self.uses_probabilities:
            settings = training_set.task.settings_without_fitting(self.probability_classes)
            return TrainedModel(self.kind, self.probability_classes, arrays={}, settings=settings)
        vectors = _embeddings(corpus)(training_set.rows)  # (examples, dimensions)
        arrays, settings = fit_head(vectors, training_set)
        return TrainedModel(self.kind, training_set.classes, arrays, {"dimensions": vectors.shape[1]} | settings)

    @classmethod
    def array_shapes(cls, model: TrainedModel) -> Shapes:
        return head_shapes(model.settings["dimensions"], len(model.classes))

    @classmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        if model.arrays:
            return embedding_predictor(model.arrays, _embeddings(corpus))

        def as_logits(rows: np.ndarray) -> Scores:
            segment = corpus.segment_of(rows[0])
            given = _read_vectors(corpus, "probabilities", segment)[rows - segment.start]  # (rows, classes)
            return Scores.all_known(model.task.logits_of(given))

        return as_logits

    def embed(self, corpus: Corpus) -> Embeddings | None:
        return _embeddings(corpus) if self.uses_embeddings else None


def rows_in_use(snapshot: Snapshot, scored_rows: np.ndarray) -> np.ndarray:
    """Return the rows that a scorer reads: those that it scores, learns from and is measured on."""
    return np.r_[scored_rows, snapshot.rows(Split.TRAIN), snapshot.rows(Split.VALIDATION)]


def _embeddings(corpus: Corpus) -> Embeddings:
    """The vectors are scaled to length 1, as an encoder's are."""

    def read_segment(segment: range) -> np.ndarray:
        return unit_rows(_read_vectors(corpus, "embedding", segment))

    return corpus.derived("provided embeddings", lambda: Embeddings(corpus, read_segment))


def _read_vectors(corpus: Corpus, column: str, segment: range) -> np.ndarray:
    """Return (rows in the segment, numbers), with zeros for the items that have no vector."""
    blobs = corpus.read(column, segment)
    zeros = bytes(max(len(blob or b"") for blob in blobs))
    data = b"".join(blob or zeros for blob in blobs)
    return np.frombuffer(data, VECTOR_TYPES[column]).reshape(len(segment), -1)
