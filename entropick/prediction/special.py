"""The functions of `scipy.special` that predicting needs, with the same steps. They keep their input's type."""

import numpy as np


def expit(logits: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        # NumPy's exp in float32 may be off in the last bits. Rounded from float64, it is the C library's.
        odds_against = np.exp(-logits, dtype=np.float64, out=np.empty_like(logits))
    odds_against += 1
    return np.divide(1, odds_against, out=odds_against)


def log_expit(logits: np.ndarray) -> np.ndarray:
    return np.minimum(logits, 0) - np.log1p(np.exp(-np.abs(logits)))


def logit(probabilities: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(probabilities / (1 - probabilities))


def entr(probabilities: np.ndarray) -> np.ndarray:
    """Return -p log p, which is 0 at 0."""
    terms = np.maximum(probabilities, np.finfo(np.float64).tiny, dtype=np.float64)
    np.log(terms, out=terms)
    terms *= -probabilities
    return terms.astype(probabilities.dtype, copy=False)


def softmax(scores: np.ndarray, axis: int) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def logsumexp(scores: np.ndarray) -> np.ndarray:
    """From (rows, columns) to (rows, 1). The largest terms are kept apart, or they would swallow the small ones."""
    largest = scores.max(axis=1, keepdims=True)
    is_largest = scores == largest
    ties = is_largest.sum(axis=1, keepdims=True, dtype=scores.dtype)
    others = np.where(is_largest, 0, np.exp(scores - largest)).sum(axis=1, keepdims=True)
    return np.log1p(others / ties) + np.log(ties) + largest
