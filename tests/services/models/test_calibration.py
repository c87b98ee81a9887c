import numpy as np
import pytest

from entropick.prediction.probabilities import ABSENT, probabilities
from entropick.services.models.label_noise import doubt_labels
from entropick.services.tasks.probabilities import fit_temperature
from entropick.services.tasks.single_label import SINGLE_LABEL


def drawn(count=4000):
    """Logits, and labels that follow them exactly."""
    generator = np.random.default_rng(0)
    logits = generator.normal(0, 4, (count, 3))
    return logits, (probabilities(logits).cumsum(axis=1) < generator.random((count, 1))).sum(axis=1)


@pytest.mark.parametrize("overconfidence", [0.3, 1, 5])
def test_the_temperature_undoes_overconfidence(overconfidence):
    logits, labels = drawn()
    logits = np.c_[logits * overconfidence, np.full(len(labels), ABSENT)]
    labels[:5] = 3
    assert fit_temperature(logits, labels) == pytest.approx(overconfidence, rel=0.1)


def test_a_few_right_answers_do_not_prove_certainty():
    logits = np.tile([[30.0, 0]], (10, 1))
    assert probabilities(logits / fit_temperature(logits, np.zeros(10, int)))[0, 0] == pytest.approx(11 / 12, abs=0.01)
    assert fit_temperature(logits[:3], np.zeros(3, int)) is None


@pytest.mark.parametrize("flipped", [0, 400])
def test_the_chances_of_being_wrong_add_up_to_the_wrong_labels(flipped):
    logits, labels = drawn()
    labels[:flipped] = (labels[:flipped] + np.arange(flipped) % 2 + 1) % 3
    wrong = doubt_labels(SINGLE_LABEL, logits / 2 + [1, 0, 0], np.eye(3, dtype=bool)[labels]).wrong
    assert wrong.sum() == pytest.approx(flipped, abs=80)
    assert (wrong[flipped:] > 0.5).mean() < 0.03


def test_a_rare_class_that_the_model_misses_is_not_taken_for_noise():
    logits = np.random.default_rng(0).normal(0, 1, (612, 2)) + np.array([3, 0])
    labels = np.repeat([0, 1], [600, 12])
    logits[600:, 1] += 1
    wrong = doubt_labels(SINGLE_LABEL, logits, np.eye(2, dtype=bool)[labels]).wrong
    assert (wrong[600:] > 0.5).sum() <= 1
