"""The models that the picks are for. The linear ones are built as a user would build them outside Entropick."""

import warnings

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from benchmarks.pools import TRAINABLE_ENCODER
from entropick.services.dataset.snapshot import Snapshot
from entropick.services.jobs.evaluation.request import EvaluationOptions
from entropick.services.jobs.evaluation.splits import Splits
from entropick.services.jobs.evaluation.successor import make_successor, prepare_successor, train_and_measure
from entropick.services.jobs.purposes.train import Train
from entropick.services.models.abilities import PreparesTrials
from entropick.services.models.finetuned.estimator import Finetuned
from entropick.services.models.finetuned.options import FinetunedOptions
from entropick.services.text.corpus import Corpus


def macro_f1(train: np.ndarray, labels: np.ndarray, validation: np.ndarray, truth: np.ndarray) -> float:
    """In points, of class-weighted logistic regression with scikit-learn's defaults."""
    predicted = np.full(len(truth), labels[0])
    if len(set(labels)) > 1:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            predicted = LogisticRegression(class_weight="balanced").fit(train, labels).predict(validation)
    return 100 * f1_score(truth, predicted, labels=np.unique(truth), average="macro", zero_division=0)


def prepared_cnn_2(corpus: Corpus, snapshot: Snapshot, splits: Splits, seed: int) -> PreparesTrials:
    """The paper's second network, as an evaluation prepares it."""
    cnn_2 = make_successor(EvaluationOptions(seed=seed), snapshot, splits.candidates, corpus.settings)
    assert isinstance(cnn_2, PreparesTrials)
    return cnn_2.with_preparation(prepare_successor(cnn_2, corpus, snapshot, splits, Train.aim).arrays)


def finetuned_macro_f1(corpus: Corpus, snapshot: Snapshot, rows: np.ndarray, unseen: np.ndarray, seed: int) -> float:
    corpus.settings.encoders = TRAINABLE_ENCODER
    successor = Finetuned(FinetunedOptions(encoder=TRAINABLE_ENCODER), seed)
    quality = train_and_measure(successor, corpus, snapshot, rows, unseen)
    corpus.settings.encoders = ""  # The picks are made without it.
    return 100 * quality.macro_f1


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
