"""A linear model for several labels a text: ridge regression for each class, calibrated on held-out scores.

It beat logistic regression at every size that we measured, and gives the held-out scores of few labels for free.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize, nnls
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, log_expit, logit

from ..text.geometry import similarities

PENALTY = 0.5
VECTOR_WEIGHTS = (0.35, 0.1, 0.7)  # against the words' weight, which is the rest
# Up to this many examples, each is left out in turn. Beyond, a fifth of a sample is held out.
MOST_TO_LEAVE_OUT, MOST_TO_CALIBRATE = 1500, 15_000
# What calibration expects before any label, and how far labels may move the slope and the bias.
USUAL_SLOPE, USUAL_CLASSES_PER_TEXT, SLOPE_SPREAD, BIAS_SPREAD = 8.0, 0.8, 3.0, 1.5
# A guess is taken at face value until about this many labels say otherwise.
PRIOR_LABELS = 1


@dataclass(frozen=True)
class Features:
    """Either part may have no columns."""

    words: sparse.csr_array  # (examples, term features)
    vectors: np.ndarray  # (examples, dimensions)

    def __getitem__(self, examples: slice) -> Self:
        return type(self)(self.words[examples], self.vectors[examples])

    def weighted(self, vector_weight: float) -> Self:
        return type(self)(self.words * (1 - vector_weight) ** 0.5, self.vectors * vector_weight**0.5)

    def similarities_times(self, other: Self, coefficients: np.ndarray) -> np.ndarray:
        """From (the other's examples, columns) to (examples, columns). Every similarity has 1 added, for the bias."""
        by_words = self.words @ (other.words.T @ coefficients)
        return by_words + self.vectors @ (other.vectors.T @ coefficients) + coefficients.sum(axis=0)


@dataclass(frozen=True)
class Weights:
    words: np.ndarray  # (term features, classes)
    vectors: np.ndarray  # (dimensions, classes)
    bias: np.ndarray  # (classes,)

    def scores(self, words: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
        return words @ self.words + vectors @ self.vectors + self.bias


@dataclass(frozen=True)
class OneVsRest:
    """The logits are the scores of the features, plus the guesses times their weights."""

    weights: Weights
    guesses: np.ndarray  # (guesses, classes)
    vector_weight: float
    held_out: np.ndarray  # (the first examples, classes) logits from a fit without them


def fit_one_vs_rest(features: Features, memberships: np.ndarray, guesses: np.ndarray | None = None) -> OneVsRest:
    """`guesses` is (guesses, examples, classes): scores from no label, each about on the scale of a probability."""
    guesses = np.empty((0, *memberships.shape), np.float32) if guesses is None else guesses
    targets = memberships.astype(np.float32)

    def blend(vector_weight: float, count: int) -> tuple[np.ndarray, np.ndarray]:
        # Holding out is linear in the targets, so the guesses' weights are a regression of residuals on residuals.
        residuals_of = _held_out_residuals(features[:count].weighted(vector_weight))
        of_targets = residuals_of(targets[:count])  # (held, classes)
        if not len(guesses):
            return of_targets, np.empty(0)
        of_guesses = np.stack([residuals_of(guess[:count]) for guess in guesses])
        guess_weights = weights_near_one(of_guesses.reshape(len(guesses), -1), of_targets.ravel(), len(of_targets))
        return of_targets - np.tensordot(guess_weights, of_guesses, 1), guess_weights

    vector_weight = float(features.vectors.shape[1] > 0)
    if features.words.shape[1] and features.vectors.shape[1]:
        vector_weight = min(VECTOR_WEIGHTS, key=lambda tried: np.square(blend(tried, MOST_TO_LEAVE_OUT // 3)[0]).sum())
    residuals, guess_weights = blend(vector_weight, MOST_TO_CALIBRATE)
    held_out = targets[: len(residuals)] - residuals
    slopes, offsets = _calibrate(held_out, memberships[: len(residuals)])

    left_to_learn = (targets - np.tensordot(guess_weights, guesses, 1)).astype(np.float32)
    coefficients = slopes * _solve(features.weighted(vector_weight), left_to_learn)  # (examples, classes)
    weights = Weights(
        words=(1 - vector_weight) * (features.words.T @ coefficients),
        vectors=vector_weight * (features.vectors.T @ coefficients),
        bias=coefficients.sum(axis=0) + offsets,
    )
    return OneVsRest(weights, guess_weights[:, None] * slopes, vector_weight, held_out=slopes * held_out + offsets)


def weights_near_one(inputs: np.ndarray, output: np.ndarray, example_count: int) -> np.ndarray:
    """Find weights of at least 0 for the rows of `inputs`, drawn toward 1 while the examples are few."""
    pull = np.sqrt(PRIOR_LABELS * np.square(inputs).sum(axis=1) / max(example_count, 1)) + 1e-6
    weights, _ = nnls(np.r_[inputs.T, np.diag(pull)], np.r_[output, pull])
    return weights


def _solve(features: Features, targets: np.ndarray) -> np.ndarray:
    """Return ridge regression's coefficients, as (examples, columns)."""

    def multiply(flat: np.ndarray) -> np.ndarray:
        coefficients = flat.reshape(targets.shape)
        return (features.similarities_times(features, coefficients) + PENALTY * coefficients).ravel()

    system = LinearOperator((targets.size,) * 2, multiply, dtype=np.float32)
    return cg(system, targets.ravel(), rtol=3e-3, maxiter=200)[0].reshape(targets.shape)


def _held_out_residuals(features: Features) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function from (examples, columns) of targets to the first examples' errors under fits without them."""
    count = len(features.vectors)
    if count > MOST_TO_LEAVE_OUT:
        held, kept = slice(count // 5), slice(count // 5, None)  # The examples are in the order of their hashes.
        return lambda targets: (
            targets[held] - features[held].similarities_times(features[kept], _solve(features[kept], targets[kept]))
        )
    kernel = similarities(features.words, features.words) + features.vectors @ features.vectors.T + 1
    inverse = np.linalg.inv(kernel + PENALTY * np.eye(count))
    return lambda targets: inverse @ targets / np.diag(inverse)[:, None]


def _calibrate(scores: np.ndarray, memberships: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Platt's scaling: give each class a slope and an offset. A rare class keeps close to those of all classes."""
    class_count = scores.shape[1]
    usual_offset = logit(USUAL_CLASSES_PER_TEXT / max(class_count, 3))

    def unpacked(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (slope, *own_slopes), (offset, *own_offsets) = parameters.reshape(2, -1)
        slopes = USUAL_SLOPE + SLOPE_SPREAD * slope + np.array(own_slopes)
        return slopes, usual_offset + BIAS_SPREAD * offset + np.array(own_offsets)

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, offsets = unpacked(parameters)
        logits = slopes * scores + offsets
        errors = expit(logits) - memberships
        by_slopes, by_offsets = (errors * scores).sum(axis=0), errors.sum(axis=0)
        gradient = np.r_[SLOPE_SPREAD * by_slopes.sum(), by_slopes, BIAS_SPREAD * by_offsets.sum(), by_offsets]
        log_likelihood = log_expit(np.where(memberships, logits, -logits)).sum()
        return parameters @ parameters / 2 - log_likelihood, parameters + gradient

    start = np.zeros(2 * (1 + class_count))
    slopes, offsets = unpacked(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-6).x)
    return np.maximum(slopes, 0.1).astype(np.float32), offsets.astype(np.float32)
