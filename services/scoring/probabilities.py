"""Logits to probabilities and entropy, in float64: float32 saturates, and the most confident items would tie."""

from collections.abc import Callable
from functools import wraps

import numpy as np

# The logit of a class that a model has no example of. Finite, so that its share of the entropy is 0 and not NaN.
ABSENT = -1e9
CHUNK_CELLS = 2**17


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    winners = np.arange(len(logits)), logits.argmax(axis=1)
    shifted = logits.astype(np.float64) - logits[winners][:, None]
    others = np.exp(shifted)
    # Leaving the winner's 1 to log1p keeps the tiny terms that rank confident items.
    others[winners] = 0
    return shifted - np.log1p(np.einsum("ij->i", others))[:, None]  # einsum sums short rows much faster than sum


def probabilities(logits: np.ndarray) -> np.ndarray:
    return np.exp(log_probabilities(logits))


def by_chunks(measure: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
    """A number for each row of logits, without float64 copies of them all."""

    @wraps(measure)
    def chunked(logits: np.ndarray) -> np.ndarray:
        return np.concatenate([measure(chunk) for chunk in np.array_split(logits, logits.size // CHUNK_CELLS + 1)])

    return chunked


@by_chunks
def entropy(logits: np.ndarray) -> np.ndarray:
    """In nats."""
    logs = log_probabilities(logits)
    return np.abs(np.einsum("ij,ij->i", np.exp(logs), logs))


@by_chunks
def margin(logits: np.ndarray) -> np.ndarray:
    """The lead of the likeliest class over the next."""
    best = np.partition(probabilities(logits), -2, axis=1)
    return best[:, -1] - best[:, -2]


@by_chunks
def log_confidence(logits: np.ndarray) -> np.ndarray:
    return log_probabilities(logits).max(axis=1)
