"""Logits to probabilities and entropy, in float64: float32 saturates, and the most confident items would tie."""

import numpy as np

# The logit of a class that a model has no example of. Finite, so that its share of the entropy is 0 and not NaN.
ABSENT = -1e9


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    shifted = logits.astype(np.float64) - logits.max(axis=1, keepdims=True)
    others = np.exp(shifted)
    # Leaving the winner's 1 to log1p keeps the tiny terms that rank confident items.
    others[np.arange(len(logits)), shifted.argmax(axis=1)] = 0
    return shifted - np.log1p(others.sum(axis=1, keepdims=True))


def probabilities(logits: np.ndarray) -> np.ndarray:
    return np.exp(log_probabilities(logits))


def entropy(logits: np.ndarray) -> np.ndarray:
    """In nats."""
    logs = log_probabilities(logits)
    return np.abs((np.exp(logs) * logs).sum(axis=1))
