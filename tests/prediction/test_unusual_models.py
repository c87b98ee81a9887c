"""Few labels, no labels and suggestions each give a hybrid model other arrays. Its file is sound all the same."""

from dataclasses import replace

import numpy as np
import pytest

import entropick
from entropick.services.dataset.training_sets import TrainingSet
from entropick.services.models.encoder.reference import EncoderOptions
from entropick.services.models.hybrid.estimator import Hybrid
from entropick.services.models.hybrid.training import Suggestions
from entropick.services.models.model_file import write_model
from entropick.services.models.predictions import predict
from entropick.services.tasks.multi_label import MultiLabel
from entropick.services.tasks.single_label import SINGLE_LABEL
from entropick.services.text.corpus import Corpus

CLASSES = ["great", "awful", "unseen"]
TEXTS = ["a great film", "", "zebra 斑马", "awful " * 80]


@pytest.mark.parametrize("task", [SINGLE_LABEL, MultiLabel()], ids=lambda task: task.name)
@pytest.mark.parametrize("label_count", [0, 1, 12])
@pytest.mark.parametrize("suggestion_count", [0, 20])
def test_the_file_predicts_as_the_service_does(tmp_path, task, label_count, suggestion_count):
    labels = np.arange(40) % 2
    corpus = Corpus.from_texts([f"film {row} is {CLASSES[label]}" for row, label in enumerate(labels)])
    suggested = Suggestions(np.arange(40 - suggestion_count, 40), labels, np.eye(len(CLASSES), dtype=bool))
    training_set = TrainingSet(CLASSES, np.arange(label_count), labels[:label_count], task=task)
    model = Hybrid(EncoderOptions(), suggested=suggested).fit(corpus, training_set)
    with (tmp_path / "model").open("wb") as file:
        write_model(replace(model, id="model_1"), corpus.settings, file)

    from_file = entropick.load_model(tmp_path / "model").predict(TEXTS)
    expected = predict(model, corpus.settings, TEXTS)
    assert [answer.model_dump() for answer in from_file] == [answer.model_dump() for answer in expected]
