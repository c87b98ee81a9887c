"""A logistic regression that follows a changing training set, and tells what one more text would do to it."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from ..text.geometry import Vectors

SOLVER_STEPS = 6
LEAST_CURVATURE = 0.02


class Student:
    """It has the penalty that libraries use by default, because it stands in for a model that nobody has tuned."""

    def __init__(self, dimensions: int, class_count: int) -> None:
        self.weights = np.zeros((dimensions, class_count), np.float32)
        # Two classes have two columns here, which each carry half of the one weight that a library would fit.
        self._penalty = 2 if class_count == 2 else 1
        self._times_hessian: Callable[[np.ndarray], np.ndarray] = lambda directions: self._penalty * directions

    def learn(self, vectors: Vectors, labels: np.ndarray, text_weights: np.ndarray) -> None:
        """Take one Newton step. `labels` is (texts, classes) of probabilities, and `text_weights` is (texts, 1)."""
        predicted, class_count = softmax(vectors @ self.weights, axis=1), labels.shape[1]
        # Each class is treated apart. The factor makes up for the pull between them that this leaves out.
        curvature = predicted * (1 - predicted) + LEAST_CURVATURE / class_count
        curvature *= class_count / max(class_count - 1, 1) * text_weights
        self._times_hessian = lambda directions: (
            vectors.T @ (curvature * (vectors @ directions)) + self._penalty * directions
        )
        gradient = vectors.T @ (text_weights * (predicted - labels)) + self._penalty * self.weights
        self.weights -= self.step_for(gradient)

    def step_for(self, gradient: np.ndarray) -> np.ndarray:
        """Divide (dimensions, classes) by the Hessian of the last step, by a few conjugate gradients for each class."""
        step, residual, direction = np.zeros_like(gradient), gradient.copy(), gradient.copy()
        squared = _column_products(residual, residual)  # (classes,)
        for _ in range(SOLVER_STEPS):
            bent = self._times_hessian(direction)
            length = squared / _column_products(direction, bent)
            step += length * direction
            residual -= length * bent
            earlier, squared = squared, _column_products(residual, residual)
            direction = residual + squared / earlier * direction
        return step


def _column_products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right) + np.float32(1e-20)
