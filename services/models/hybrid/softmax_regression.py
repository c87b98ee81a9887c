"""Class-weighted logistic regression on words and vectors, which beats ridge regression once labels are many.

scikit-learn's is not used, because it takes no offset, and would multiply the dense vectors as a sparse matrix.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from ..one_vs_rest import Weights
from .trust import balancing_weights


def fit_softmax(
    words: sparse.csr_array,
    vectors: np.ndarray,
    labels: np.ndarray,
    offsets: np.ndarray,
    vector_weight: float,
    inverse_penalty: float,
) -> Weights:
    """`offsets` is (examples, classes), and is added to the logits. Every class must have an example."""
    examples, class_count = np.arange(len(labels)), offsets.shape[1]
    example_weights = (balancing_weights(labels) / len(labels)).astype(np.float32)
    penalty = 1 / (inverse_penalty * len(labels))
    word_scale, vector_scale = (1 - vector_weight) ** 0.5, vector_weight**0.5

    def unpacked(parameters: np.ndarray) -> Weights:
        matrix = parameters.reshape(-1, class_count).astype(np.float32)
        return Weights(word_scale * matrix[: words.shape[1]], vector_scale * matrix[words.shape[1] : -1], matrix[-1])

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(unpacked(parameters).scores(words, vectors) + offsets, axis=1)  # (examples, classes)
        errors = np.exp(logs).astype(np.float32)
        errors[examples, labels] -= 1
        errors *= example_weights[:, None]
        gradient = np.r_[word_scale * (words.T @ errors), vector_scale * (vectors.T @ errors), errors.sum(axis=0)[None]]
        penalized = np.r_[parameters[:-class_count], np.zeros(class_count)]
        loss = -example_weights @ logs[examples, labels].astype(np.float64) + penalty * (penalized @ penalized) / 2
        return loss, gradient.ravel() + penalty * penalized

    start = np.zeros((words.shape[1] + vectors.shape[1] + 1) * class_count)
    options = {"maxiter": 100, "gtol": 5e-5, "ftol": 1e-5, "maxcor": 6}
    return unpacked(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x)
