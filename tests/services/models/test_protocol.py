"""A new kind of model needs only a name, options, `fit` and `predictor`."""

from dataclasses import replace

import numpy as np

from entropick.prediction.model_file import open_model_file
from entropick.services.dataset.training_sets import TrainingSet
from entropick.services.items import Strict
from entropick.services.models.estimator import Estimator
from entropick.services.models.model_file import read_model, write_model
from entropick.services.models.predictions import predict
from entropick.services.models.registry import MODEL_KINDS
from entropick.services.models.trained import Scores, TrainedModel
from entropick.services.models.trainer import Trainer
from entropick.services.text.corpus import Corpus


class NearestLength(Estimator[Strict]):
    kind = "nearest_length"
    options_type = Strict

    def fit(self, corpus, training_set):
        lengths = corpus.words.lengths(training_set.rows)
        means = lengths @ training_set.memberships / training_set.memberships.sum(axis=0)
        return TrainedModel(self.kind, training_set.classes, {"means": means}, settings={})

    @classmethod
    def predictor(cls, model, corpus):
        return lambda rows: Scores.all_known(-np.abs(corpus.words.lengths(rows)[:, None] - model.arrays["means"]))


def test_a_kind_with_four_members_trains_is_exported_and_predicts(monkeypatch, tmp_path):
    monkeypatch.setitem(MODEL_KINDS, NearestLength.kind, NearestLength)
    corpus = Corpus.from_texts(["yes", "this one goes on and on", "no", "and so does this one"])
    rows = np.arange(4)
    model = Trainer(corpus).model(NearestLength(Strict()), TrainingSet(["short", "long"], rows, rows % 2))

    path = tmp_path / "model.entropick"
    with path.open("wb") as file:
        write_model(replace(model, id="model_1"), corpus.settings, file)
    exported = read_model(open_model_file(path), tmp_path, corpus.settings)
    predictions = predict(exported, corpus.settings, ["maybe", "one more of the longer texts"])
    assert [prediction.label for prediction in predictions] == ["short", "long"]
