"""Make a model's probabilities match how often it is right, on labels that it did not train on."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from entropick.services.scoring.probabilities import ABSENT, log_probabilities, probabilities

LEAST_LABELS = 10
SUSPECT = 0.5  # a label is suspect when it is more likely wrong than right
# Before the evidence: the odds of a slip, the spread of their logarithm, and how far they may lean to small classes.
USUAL_NOISE, NOISE_SPREAD, LEAN_SPREAD = 0.03, 1.0, 0.35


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
    judged: np.ndarray  # False where no other item taught its class, so that the chance is unknown and 0


def doubt_labels(logits: np.ndarray, labels: np.ndarray) -> LabelDoubt:
    """From out-of-fold logits, by Bayes's rule.

    A label is taken to be the true class, except for slips. Those land on the classes in proportion to their sizes,
    or a rare class that the model misses would pass for noise, unless the evidence shows them more even. That is fitted
    together with a temperature and a bias for each class, which undoes the training's class weights.
    """
    classes, judged = logits.shape[1], _judged(logits, labels)
    absent = logits <= ABSENT / 2
    plain = np.where(absent, 0, logits).astype(np.float64)
    given = np.arange(classes) == labels[:, None]
    usual = USUAL_NOISE * given.mean(axis=0)
    smallness = -LEAN_SPREAD * np.log(classes * np.maximum(given.mean(axis=0), 1e-9))

    def model(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scale, noise, lean, biases = values[0], values[1], values[2], values[3:]
        shares = probabilities(np.where(absent, ABSENT, np.exp(scale) * plain + biases))
        return shares, usual * np.exp(NOISE_SPREAD * noise + lean * smallness)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        shares, slips = model(values)
        own, total = shares[given], 1 + slips.sum()
        likelihood = own + slips[labels]
        pull = (judged * own / likelihood)[:, None] * (given - shares)
        by_slips = slips * (np.bincount(labels, judged / likelihood, classes) - judged.sum() / total)
        by_scale = np.exp(values[0]) * (pull * plain).sum()
        gradient = np.r_[by_scale, NOISE_SPREAD * by_slips.sum(), smallness @ by_slips, pull.sum(axis=0)]
        # Every value has a standard normal prior, which keeps small classes and small pools from extremes.
        return values @ values / 2 - np.log(likelihood[judged] / total).sum(), values - gradient

    start = np.zeros(3 + classes)
    shares, slips = model(minimize(loss, start, jac=True, bounds=[(-6, 6)] * len(start), options={"maxiter": 60}).x)
    own = shares[given]
    return LabelDoubt(shares, judged * slips[labels] * (1 - own) / (own + slips[labels]), judged)
