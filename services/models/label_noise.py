"""Estimate the chance that each label is wrong, by Bayes's rule, from the logits of models that did not train on it.

A label is taken to be the true class, except for random slips. Slips land on the classes in proportion to their sizes,
or else a rare class that the model misses would pass for noise. The *lean* is how much they favour small classes.
The rate and the lean are fitted together with a temperature, and with a bias for each class that undoes the class
weights of training.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from entropick.prediction.probabilities import ABSENT, probabilities

from ..tasks.probabilities import has_known_class
from ..tasks.task import Task

SUSPECT = 0.5  # A label is suspect when it is more likely wrong than right.
# The prior: the odds of a slip, the spread of their logarithm, and the spread of the lean.
USUAL_NOISE, NOISE_SPREAD, LEAN_SPREAD = 0.03, 1.0, 0.35
NO_SLIPS, FEWEST_HUMAN_SLIPS = 1e-4, 0.01
LEAST_LIKELIHOOD_RATIO, LEAST_DISAGREEMENT = 20, 0.04


@dataclass(frozen=True)
class LabelDoubt:
    true_answers: np.ndarray  # (items * questions, possible answers) of probabilities
    predicted: np.ndarray  # (items, classes) bool: the likeliest label
    confidence: np.ndarray  # (items,) in that label
    wrong: np.ndarray  # (items,) the chance that the label is wrong
    judged: np.ndarray  # (items,) False where no other item has the class, so that the chance is unknown and 0

    def chance_of(self, task: Task, memberships: np.ndarray) -> np.ndarray:
        """Return the probability that each item's true label is this one."""
        answers = task.answers(memberships)
        return self.true_answers[np.arange(len(answers)), answers].reshape(len(memberships), -1).prod(axis=1)


class _NoiseModel:
    """Its parameters are the log of the logits' scale, the noise, the lean, and then a bias for each class."""

    def __init__(self, logits: np.ndarray, labels: np.ndarray) -> None:
        self.class_count = logits.shape[1]
        self.labels = labels
        self.judged = has_known_class(logits, labels)
        self.is_absent = logits <= ABSENT / 2  # (items, classes)
        self.logits = np.where(self.is_absent, 0, logits).astype(np.float64)
        self.is_label = np.arange(self.class_count) == labels[:, None]  # (items, classes)
        class_fractions = self.is_label.mean(axis=0)  # (classes,)
        self.usual_slips = USUAL_NOISE * class_fractions
        self.smallness = -LEAN_SPREAD * np.log(self.class_count * np.maximum(class_fractions, 1e-9))

    def true_classes(self, parameters: np.ndarray) -> np.ndarray:
        """Return the probabilities of the true class, as (items, classes)."""
        log_scale, biases = parameters[0], parameters[3:]
        return probabilities(np.where(self.is_absent, ABSENT, np.exp(log_scale) * self.logits + biases))

    def slips(self, parameters: np.ndarray) -> np.ndarray:
        """Return the odds of a slip to each class, as (classes,)."""
        noise, lean = parameters[1], parameters[2]
        return self.usual_slips * np.exp(NOISE_SPREAD * noise + lean * self.smallness)

    def loss_and_gradient(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        true_classes = self.true_classes(parameters)
        slips = self.slips(parameters)
        label_is_true = true_classes[self.is_label]  # (items,)
        likelihoods = label_is_true + slips[self.labels]  # (items,) before dividing by `total`
        total = 1 + slips.sum()
        log_likelihood = np.log(likelihoods[self.judged] / total).sum()

        responsibility = self.judged * label_is_true / likelihoods  # (items,) that no slip gave the label
        by_logits = responsibility[:, None] * (self.is_label - true_classes)  # (items, classes)
        by_scale = np.exp(parameters[0]) * (by_logits * self.logits).sum()
        slip_evidence = np.bincount(self.labels, self.judged / likelihoods, self.class_count)  # (classes,)
        by_slips = slips * (slip_evidence - self.judged.sum() / total)
        gradient = np.r_[by_scale, NOISE_SPREAD * by_slips.sum(), self.smallness @ by_slips, by_logits.sum(axis=0)]

        # Every parameter has a standard normal prior, which keeps small classes and small pools from extremes.
        return parameters @ parameters / 2 - log_likelihood, parameters - gradient

    def fit(self, slip_odds: float | None = None) -> OptimizeResult:
        """With `slip_odds`, the rate of slips is held there."""
        start = np.zeros(3 + self.class_count)
        bounds = [(-6.0, 6.0)] * len(start)
        if slip_odds is not None:
            start[1] = np.log(slip_odds / USUAL_NOISE) / NOISE_SPREAD
            bounds[1] = (start[1], start[1])
        return minimize(self.loss_and_gradient, start, jac=True, bounds=bounds, options={"maxiter": 60})


def looks_generated(task: Task, logits: np.ndarray, memberships: np.ndarray) -> bool:
    """People slip even on clear texts. A model's or a rule's labels are only ever contradicted near a boundary.

    An easy task has no contradictions at all, and so says nothing.
    """
    logits, labels = task.questions(logits), task.answers(memberships)
    if not len(labels) or np.mean(logits.argmax(axis=1) != labels) < LEAST_DISAGREEMENT:
        return False
    model = _NoiseModel(logits, labels)
    fits = (model.fit(slip_odds) for slip_odds in (NO_SLIPS, FEWEST_HUMAN_SLIPS))
    without_slips, with_slips = (fit.x[1] ** 2 / 2 - fit.fun for fit in fits)  # The rate's own prior is taken out.
    return bool(without_slips - with_slips > np.log(LEAST_LIKELIHOOD_RATIO))


def doubt_labels(task: Task, logits: np.ndarray, memberships: np.ndarray) -> LabelDoubt:
    """A label that answers several questions is wrong if any answer is."""
    item_count, class_count = logits.shape
    labels = task.answers(memberships)
    model = _NoiseModel(task.questions(logits), labels)
    parameters = model.fit().x

    true_classes = model.true_classes(parameters)
    label_is_true = true_classes[model.is_label]  # (items,)
    slips = model.slips(parameters)[labels]  # (items,)
    wrong = model.judged * slips * (1 - label_is_true) / (label_is_true + slips)
    is_likeliest = true_classes.argmax(axis=1)[:, None] == np.arange(true_classes.shape[1])
    with np.errstate(divide="ignore"):
        log_right = np.log1p(-wrong).reshape(item_count, -1).sum(axis=1)
    return LabelDoubt(
        true_answers=true_classes,
        predicted=task.by_class(is_likeliest, class_count),
        confidence=true_classes.max(axis=1).reshape(item_count, -1).prod(axis=1),
        wrong=np.abs(np.expm1(log_right)),
        judged=np.all(model.judged.reshape(item_count, -1), axis=1),
    )
