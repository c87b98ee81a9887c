"""Kind `linear`: a linear model on TF-IDF, with character n-grams where they help."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from entropick.prediction.shapes import Shapes, linear_shapes

from ..dataset.training_sets import TrainingSet
from ..items import Strict
from ..text.corpus import Corpus
from .abilities import ForgetsWords
from .estimator import Estimator, Predictor
from .linear_heads import fit_head
from .term_features import term_features, term_predictor, with_only_terms
from .trained import Scores, TrainedModel
from .traits import Traits


class LinearOptions(Strict):
    ngrams: bool | None = Field(
        default=None,
        description="linear: character 3- to 5-grams. By default they are added if over 8% of a new text's words are "
        "likely to be unknown, as with few labels or tweets.",
    )


class LinearSuccessorOptions(LinearOptions):
    ngrams: bool | None = Field(default=False, description="linear: character n-grams. Null: where they help.")


@dataclass(frozen=True)
class Linear(Estimator[LinearOptions], ForgetsWords):
    kind = "linear"
    options_type = LinearOptions
    traits = Traits(successor_options_type=LinearSuccessorOptions, warm_up_options=LinearOptions())
    with_only_words = staticmethod(with_only_terms)

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        class_count = len(training_set.classes)
        features = term_features(corpus, training_set.rows, class_count, self.options.ngrams)
        head, settings = fit_head(features.matrix, training_set)
        arrays = features.as_arrays(head["weights"]) | {"bias": head["bias"]}
        return TrainedModel(self.kind, training_set.classes, arrays, {"ngrams": features.uses_ngrams} | settings)

    @classmethod
    def array_shapes(cls, model: TrainedModel) -> Shapes:
        return linear_shapes(model.arrays, len(model.classes))

    @classmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        by_terms = term_predictor(model.arrays, corpus)

        def predict(rows: np.ndarray) -> Scores:
            scores = by_terms(rows)
            return Scores(scores.logits + model.arrays["bias"], scores.known)

        return predict
