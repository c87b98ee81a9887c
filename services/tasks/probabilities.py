"""Calibrate a model's probabilities with a temperature."""

import numpy as np
from scipy.optimize import minimize_scalar

from entropick.prediction.probabilities import ABSENT, log_probabilities

LEAST_LABELS = 10  # to calibrate by


def has_known_class(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Tell for each row whether the model has seen its label's class. No scaling helps the other rows."""
    return logits[np.arange(len(labels)), labels] > ABSENT / 2


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float | None:
    """Find the divisor of the logits that fits held-out labels best (Guo et al. 2017). Too few labels give None."""
    usable = has_known_class(logits, labels)
    logits, labels = logits[usable], labels[usable]
    if len(labels) < LEAST_LABELS:
        return None
    rows = np.arange(len(labels))
    is_label = np.arange(logits.shape[1]) == labels[:, None]  # (rows, classes)
    rivals = np.where(is_label, ABSENT, logits).argmax(axis=1)  # (rows,) the likeliest other class
    has_rival = logits[rows, rivals] > ABSENT / 2
    # As Platt does, allow for one more mistake, because a few labels that are all right do not prove certainty.
    smoothing = has_rival / (len(labels) + 2)  # (rows,)

    def loss(log_temperature: float) -> float:
        logs = log_probabilities(logits / np.exp(log_temperature))
        log_likelihoods = (1 - smoothing) * logs[rows, labels] + smoothing * logs[rows, rivals]
        return -log_likelihoods.mean()

    best = minimize_scalar(loss, bounds=(-3, 4), method="bounded", options={"xatol": 0.01})
    return float(np.exp(best.x))
