"""Class-weighted logistic regression, by scikit-learn, kept as plain arrays."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from entropick.services.lessons import Lesson
from entropick.services.scoring.probabilities import ABSENT
from entropick.services.store.cache import Arrays
from entropick.services.text.corpus import Corpus
from entropick.services.text.tfidf import count_words, inverse_frequencies, weigh

INVERSE_PENALTY = 10


def fit_logistic(features: Any, labels: np.ndarray, class_count: int) -> Arrays:
    """`weights` (features, classes) and `bias`, with a column for every class, taught or not."""
    taught = np.unique(labels)
    weights = np.zeros((features.shape[1], class_count), np.float32)
    bias = np.full(class_count, ABSENT, np.float32)
    bias[taught] = 0
    if len(taught) > 1 and features.shape[1]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            fitted = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced").fit(features, labels)
        columns = taught[1:] if len(taught) == 2 else taught  # two classes give one column, the second's
        weights[:, columns], bias[columns] = fitted.coef_.T, fitted.intercept_
    return {"weights": weights, "bias": bias}


def train_linear(corpus: Corpus, lesson: Lesson, _options: object) -> tuple[Arrays, dict]:
    counts = count_words(corpus.words, lesson.rows)
    seen = np.unique(counts.indices)
    counts = counts[:, seen]
    idf = inverse_frequencies(counts)
    arrays = fit_logistic(weigh(counts, idf), lesson.labels, len(lesson.classes))
    return arrays | {"vocabulary": corpus.words.keys[seen], "idf": idf}, {}
