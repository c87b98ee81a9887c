"""Make a model's probabilities match how often it is right, on labels that it did not train on."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from entropick.services.scoring.probabilities import ABSENT, log_probabilities, probabilities

LEAST_LABELS = 10
SUSPECT = 0.5  # a label is suspect when it is more likely wrong than right
NOISE_BOUNDS = (0.01, 0.35)


def _judged(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The rows whose class the model has seen. No scaling helps the others."""
    return logits[np.arange(len(labels)), labels] > ABSENT / 2


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float | None:
    """The divisor of the logits with the best likelihood (Guo et al. 2017). None if the labels are too few."""
    judged = _judged(logits, labels)
    logits, labels = logits[judged], labels[judged]
    if len(labels) < LEAST_LABELS:
        return None
    rows = np.arange(len(labels))
    rivals = np.where(np.arange(logits.shape[1]) == labels[:, None], ABSENT, logits).argmax(axis=1)
    has_rival = logits[rows, rivals] > ABSENT / 2
    # As Platt does, allow for one mistake more: a few labels that are all right do not prove certainty.
    doubt = has_rival / (len(labels) + 2)

    def loss(log_temperature: float) -> float:
        logs = log_probabilities(logits / np.exp(log_temperature))
        return -((1 - doubt) * logs[rows, labels] + doubt * logs[rows, rivals]).mean()

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 4), method="bounded", options={"xatol": 0.01}).x))


@dataclass(frozen=True)
class LabelDoubt:
    probabilities: np.ndarray  # of each item's true class
    wrong: np.ndarray  # the chance that its label is wrong


def doubt_labels(logits: np.ndarray, labels: np.ndarray) -> LabelDoubt:
    """From out-of-fold logits, by Bayes's rule.

    A label is taken to be the true class, except for a share that is swapped for any other. That share is fitted
    together with a temperature and a bias for each class, which undoes the training's class weights.
    """
    classes, judged = logits.shape[1], _judged(logits, labels)
    absent = logits <= ABSENT / 2
    plain = np.where(absent, 0, logits).astype(np.float64)
    given = np.arange(classes) == labels[:, None]

    def model(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        shares = probabilities(np.where(absent, ABSENT, np.exp(values[1]) * plain + values[2:]))
        own = shares[given]
        return shares, (1 - values[0]) * own, values[0] / (classes - 1) * (1 - own)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        shares, kept, swapped = model(values)
        own, likelihood, noise = shares[given], kept + swapped, values[0]
        pull = (judged * own * (1 - noise - noise / (classes - 1)) / likelihood)[:, None] * (given - shares)
        by_noise = (judged * ((1 - own) / (classes - 1) - own) / likelihood).sum()
        gradient = np.r_[by_noise, np.exp(values[1]) * (pull * plain).sum(), pull.sum(axis=0)]
        # A standard normal prior keeps small classes and small pools from extreme values.
        prior = np.r_[0, values[1:]]
        return prior @ prior / 2 - np.log(likelihood[judged]).sum(), prior - gradient

    bounds = [NOISE_BOUNDS, (-3, 3), *[(-10, 10)] * classes]
    fitted = minimize(loss, np.r_[0.05, np.zeros(classes + 1)], jac=True, bounds=bounds, options={"maxiter": 60})
    shares, kept, swapped = model(fitted.x)
    return LabelDoubt(shares, judged * swapped / (kept + swapped))
