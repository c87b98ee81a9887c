"""From logits to calibrated probabilities and entropy, in float64: in float32, the most confident items would tie."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar

# The logit of a class that a model has no example of. It is finite, so that its term in the entropy is 0 and not NaN.
ABSENT = -1e9
LOGITS_PER_CHUNK = 2**17
LEAST_LABELS = 10  # to calibrate by


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    """Take the log-softmax of (rows, classes), without losing the tiny terms by which confident items differ."""
    winners = (np.arange(len(logits)), logits.argmax(axis=1))
    shifted = logits.astype(np.float64) - logits[winners][:, None]  # The winner's is now 0.
    others = np.exp(shifted)
    others[winners] = 0  # log1p adds the winner's 1.
    sum_of_others = np.einsum("ij->i", others)  # (rows,) For short rows, einsum is much faster than sum.
    return shifted - np.log1p(sum_of_others)[:, None]


def probabilities(logits: np.ndarray) -> np.ndarray:
    return np.exp(log_probabilities(logits))


def in_chunks(measure: Callable[[np.ndarray], np.ndarray], logits: np.ndarray) -> np.ndarray:
    """Apply a function from (rows, classes) to (rows,) a chunk at a time, so that its float64 copies stay small."""
    chunks = np.array_split(logits, logits.size // LOGITS_PER_CHUNK + 1)
    return np.concatenate([measure(chunk) for chunk in chunks])


def entropy(logits: np.ndarray) -> np.ndarray:
    """Return each row's entropy in nats."""

    def of_chunk(chunk: np.ndarray) -> np.ndarray:
        logs = log_probabilities(chunk)
        return np.abs(np.einsum("ij,ij->i", np.exp(logs), logs))

    return in_chunks(of_chunk, logits)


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
