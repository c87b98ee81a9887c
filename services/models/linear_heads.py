"""A linear model as plain arrays, for the kinds that put it on top of their own features."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse

from entropick.prediction.probabilities import ABSENT

from ..dataset.training_sets import TrainingSet
from ..runtime.cache import Arrays
from ..tasks.multi_label import fit_thresholds
from ..text.embeddings import Embeddings
from ..text.geometry import Vectors
from .estimator import Predictor
from .one_vs_rest import Features, fit_one_vs_rest
from .trained import Scores

INVERSE_PENALTY = 10
BYTES_PER_WEIGHT = 300  # L-BFGS keeps over twenty copies, in float64.


def fit_head(features: Vectors, training_set: TrainingSet) -> tuple[Arrays, dict[str, Any]]:
    """The arrays are `weights` (features, classes) and `bias`. A class without examples is never predicted."""
    fit = {"single_label": _fit_logistic, "multi_label": _fit_ridge}[training_set.task.name]
    return fit(features, training_set)


def _fit_logistic(features: Vectors, training_set: TrainingSet) -> tuple[Arrays, dict[str, Any]]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    labels, class_count = training_set.labels, len(training_set.classes)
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
    return {"weights": weights, "bias": bias}, {}


def _fit_ridge(features: Vectors, training_set: TrainingSet) -> tuple[Arrays, dict[str, Any]]:
    memberships, nothing = training_set.memberships, np.empty((features.shape[0], 0), np.float32)
    parts = (features, nothing) if sparse.issparse(features) else (sparse.csr_array(nothing), features)
    fitted = fit_one_vs_rest(Features(*parts), memberships)
    weights = np.r_[fitted.weights.words, fitted.weights.vectors].astype(np.float32)
    bias = np.where(memberships.any(axis=0), fitted.weights.bias, ABSENT).astype(np.float32)
    thresholds = fit_thresholds(fitted.held_out, memberships[: len(fitted.held_out)], training_set.classes)
    return {"weights": weights, "bias": bias}, {"thresholds": thresholds}


def embedding_predictor(arrays: Arrays, embeddings: Embeddings) -> Predictor:
    product = embeddings.times(arrays["weights"])
    return lambda rows: Scores.all_known(product(rows) + arrays["bias"])
