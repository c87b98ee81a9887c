"""Class-weighted logistic regression as plain arrays, for the kinds that put it on top of their own features."""

import warnings

import numpy as np
from scipy import sparse

from ..runtime.cache import Arrays
from ..text.embeddings import Embeddings
from .estimator import Predictor
from .probabilities import ABSENT
from .trained import Scores

INVERSE_PENALTY = 10
BYTES_PER_WEIGHT = 300  # L-BFGS keeps over twenty copies, in float64.


def fit_logistic(features: np.ndarray | sparse.csr_array, labels: np.ndarray, class_count: int) -> Arrays:
    """Give `weights` (features, classes) and `bias` (classes,). A class without examples is never predicted."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    present = np.unique(labels)
    weights = np.zeros((features.shape[1], class_count), np.float32)
    bias = np.full(class_count, ABSENT, np.float32)
    bias[present] = 0
    if len(present) > 1 and features.shape[1]:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", tol=3e-4).fit(features, labels)
        columns = present[1:] if len(present) == 2 else present  # Two classes give one column, the second's.
        weights[:, columns] = fitted.coef_.T
        bias[columns] = fitted.intercept_
    return {"weights": weights, "bias": bias}


def embedding_predictor(arrays: Arrays, embeddings: Embeddings) -> Predictor:
    weights = np.ascontiguousarray(arrays["weights"].T)  # (classes, dimensions)

    def predict(rows: np.ndarray) -> Scores:
        # BLAS would round a row differently at another place in the matrix, and so break ties by file order.
        logits = np.einsum("ij,kj->ik", embeddings(rows), weights)  # (rows, classes)
        return Scores.all_known(logits + arrays["bias"])

    return predict
