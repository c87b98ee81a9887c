"""The final models, built as a user would build them outside Entropick."""

import warnings

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score


def macro_f1(train: np.ndarray, labels: np.ndarray, validation: np.ndarray, truth: np.ndarray) -> float:
    """In points, of class-weighted logistic regression with scikit-learn's defaults."""
    predicted = np.full(len(truth), labels[0])
    if len(set(labels)) > 1:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            predicted = LogisticRegression(class_weight="balanced").fit(train, labels).predict(validation)
    return 100 * f1_score(truth, predicted, labels=np.unique(truth), average="macro", zero_division=0)


class PlainTfidf:
    """The same as a TfidfVectorizer fitted on the labeled texts, without splitting every text again each time."""

    def __init__(self, texts: list[str], *, chinese: bool) -> None:
        options = {"analyzer": "char", "ngram_range": (1, 2)} if chinese else {}
        self.counts = CountVectorizer(**options).fit_transform(texts)

    def macro_f1(self, rows: np.ndarray, labels: np.ndarray, validation: np.ndarray, truth: np.ndarray) -> float:
        seen = np.unique(self.counts[rows].indices)
        train, measured = self.counts[rows][:, seen], self.counts[validation][:, seen]
        weighting = TfidfTransformer().fit(train)
        return macro_f1(weighting.transform(train), labels, weighting.transform(measured), truth)
