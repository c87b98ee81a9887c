"""Find how far to trust each part, by how well it predicts labels that it has not seen.

Kernel ridge regression gives all leave-one-out errors from one matrix inversion, so many blends can be tried.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax

from ..one_vs_rest import weights_near_one

VECTOR_WEIGHTS = (0.5, 0.15, 0.8)  # against the words' weight, which is the rest
PENALTY = 0.4
# Good suggestions leave little to learn from a few labels, so a higher penalty is tried too.
PENALTY_BESIDE_SUGGESTIONS = 4.0
MOST_IMPLIED_ACCURACY = 0.9  # A model that is too unsure of itself makes any suggestions look flawless.
USUAL_SCALE, USUAL_SUGGESTION_BONUS = 5.0, 1.0


@dataclass(frozen=True)
class Blend:
    """The scores are `kernel @ coefficients + guesses · guess_weights`. They estimate a centred one-hot label."""

    vector_weight: float
    guess_weights: np.ndarray  # (guesses,)
    coefficients: np.ndarray  # (examples, classes)
    held_out: np.ndarray  # (examples, classes) each example's scores from a fit without it
    error: float


def balancing_weights(labels: np.ndarray) -> np.ndarray:
    """Weigh the examples so that every class counts alike. The weights' mean is 1."""
    class_sizes = np.bincount(labels)
    return len(labels) / np.count_nonzero(class_sizes) / class_sizes[labels]


def best_blend(
    word_kernel: np.ndarray,
    vector_kernel: np.ndarray,
    guesses: np.ndarray,
    labels: np.ndarray,
    penalties: Sequence[float],
) -> Blend:
    """The kernels are (examples, examples). `guesses` is (guesses, examples, classes): probabilities from no label."""
    class_count = guesses.shape[2]
    targets = np.eye(class_count)[labels] - 1 / class_count
    guesses = guesses - guesses.mean(axis=2, keepdims=True)
    example_weights = balancing_weights(labels)

    def blend(vector_weight: float, penalty: float) -> Blend:
        kernel = (1 - vector_weight) * word_kernel + vector_weight * vector_kernel + 1  # The 1 is for the bias.
        inverse = np.linalg.inv(kernel + np.diag(penalty / example_weights))
        own = np.diag(inverse)[:, None]
        # Leaving one out is linear in the targets, so the guesses' weights are a regression of residuals on residuals.
        target_residuals = inverse @ targets / own  # (examples, classes)
        guess_residuals = inverse @ guesses / own  # (guesses, examples, classes)
        guess_weights = weights_near_one(
            guess_residuals.reshape(len(guesses), -1), target_residuals.ravel(), len(labels)
        )
        residuals = target_residuals - np.tensordot(guess_weights, guess_residuals, 1)
        return Blend(
            vector_weight, guess_weights, residuals * own, targets - residuals, float(np.square(residuals).sum())
        )

    blends = [blend(vector_weight, penalty) for vector_weight in VECTOR_WEIGHTS for penalty in penalties]
    return min(blends, key=lambda tried: tried.error)


def most_probable_parameters(
    logits_of: Callable[[np.ndarray], np.ndarray], labels: np.ndarray, usual: list[float], spread: float
) -> np.ndarray:
    """Find the parameters, of at least 0, that explain the labels best. Few labels leave them near `usual`."""
    examples = np.arange(len(labels))

    def loss(parameters: np.ndarray) -> float:
        log_likelihood = log_softmax(logits_of(parameters), axis=1)[examples, labels].sum()
        return np.square((parameters - usual) / spread).sum() / 2 - log_likelihood

    return minimize(loss, usual, bounds=[(0, None)] * len(usual), tol=1e-4).x if len(labels) else np.array(usual)


def suggestion_bonus(logits_of: Callable[[np.ndarray], np.ndarray], labels: np.ndarray) -> float:
    """Find what an item's own suggestion adds to that class's logit, from the labeled items that have one."""
    return float(most_probable_parameters(logits_of, labels, [USUAL_SUGGESTION_BONUS], spread=1.5)[0])


@dataclass(frozen=True)
class ImpliedTrust:
    bonus: float
    beats_the_labels: bool  # Otherwise a model of the suggestions would mostly learn their mistakes.


def implied_trust(chances: np.ndarray, class_count: int, own_accuracy: float) -> ImpliedTrust:
    """Find how often suggestions are right, from the chance that a model of people's labels gives to each."""

    def surprise(accuracy: float) -> float:
        return -np.log(accuracy * chances + (1 - accuracy) * (1 - chances) / (class_count - 1)).sum()

    accuracy = minimize_scalar(surprise, bounds=(1 / class_count, MOST_IMPLIED_ACCURACY)).x
    return ImpliedTrust(float(np.log(accuracy * (class_count - 1) / (1 - accuracy))), accuracy > own_accuracy)


def logit_scale(held_out: np.ndarray, labels: np.ndarray) -> float:
    return max(float(most_probable_parameters(lambda scale: scale * held_out, labels, [USUAL_SCALE], spread=3)[0]), 0.5)
