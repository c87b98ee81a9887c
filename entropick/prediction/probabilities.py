"""From logits to probabilities and entropy, in float64: in float32, the most confident items would tie."""

from collections.abc import Callable

import numpy as np

# The logit of a class that a model has no example of. It is finite, so that its term in the entropy is 0 and not NaN.
ABSENT = -1e9
LOGITS_PER_CHUNK = 2**17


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
    if logits.size < LOGITS_PER_CHUNK:
        return measure(logits)
    chunks = np.array_split(logits, logits.size // LOGITS_PER_CHUNK + 1)
    return np.concatenate([measure(chunk) for chunk in chunks])


def entropy(logits: np.ndarray) -> np.ndarray:
    """Return each row's entropy in nats."""

    def of_chunk(chunk: np.ndarray) -> np.ndarray:
        logs = log_probabilities(chunk)
        return np.abs(np.einsum("ij,ij->i", np.exp(logs), logs))

    return in_chunks(of_chunk, logits)
