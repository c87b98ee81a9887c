"""Class-weighted logistic regression, by scikit-learn, kept as plain arrays."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from entropick.services.lessons import Lesson
from entropick.services.options import ModelOptions
from entropick.services.scoring.linear import embeddings_for
from entropick.services.scoring.probabilities import ABSENT
from entropick.services.store.cache import Arrays
from entropick.services.text.corpus import Corpus
from entropick.services.text.ngrams import ngrams_of
from entropick.services.text.tfidf import count_terms, inverse_frequencies, terms_of, texts_with, weigh

INVERSE_PENALTY = 10
# N-grams help where new texts hold many new words. Words that only one labeled text has foretell that share.
NEW_WORD_SHARE = 0.08
NGRAM_WEIGHT = 0.7
# Beyond this many weights, the rarest features are left out: the optimizer keeps over twenty copies of them.
MOST_WEIGHTS = 2_000_000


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
            fitted = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", tol=3e-4).fit(features, labels)
        columns = taught[1:] if len(taught) == 2 else taught  # two classes give one column, the second's
        weights[:, columns], bias[columns] = fitted.coef_.T, fitted.intercept_
    return {"weights": weights, "bias": bias}


def _commonest(frequencies: np.ndarray, least: int, most: int) -> np.ndarray:
    used = np.flatnonzero(frequencies >= least)
    return np.sort(used[np.argsort(-frequencies[used], kind="stable")[:most]])


def train_linear(corpus: Corpus, lesson: Lesson, options: ModelOptions) -> tuple[Arrays, dict]:
    terms, most = terms_of(corpus), MOST_WEIGHTS // len(lesson.classes)
    counts = count_terms(terms, lesson.rows)
    frequencies = texts_with(counts)
    seen = _commonest(frequencies, 1, most)
    use_ngrams = options.ngrams
    if use_ngrams is None:
        use_ngrams = bool((frequencies == 1).sum() > NEW_WORD_SHARE * counts.sum())
    kept = np.zeros_like(frequencies)
    kept[seen] = frequencies[seen]
    vectors = weigh(counts, inverse_frequencies(kept, len(lesson.rows)))[:, seen]
    buckets = np.empty(0, int)
    if use_ngrams:
        ngrams = ngrams_of(corpus)[seen]
        used, words_with = np.unique(ngrams.indices, return_counts=True)
        buckets = used[_commonest(words_with, 1, most)]
        vectors = sparse.hstack([vectors, NGRAM_WEIGHT * (vectors @ ngrams[:, buckets])], format="csr")
    arrays = fit_logistic(vectors, lesson.labels, len(lesson.classes))
    arrays["weights"][len(seen) :] *= NGRAM_WEIGHT
    idf = inverse_frequencies(np.r_[frequencies[seen], 0], len(lesson.rows))
    return arrays | {"vocabulary": terms.keys[seen], "idf": idf, "buckets": buckets}, {"ngrams": use_ngrams}


def train_on_embeddings(corpus: Corpus, lesson: Lesson, options: ModelOptions) -> tuple[Arrays, dict]:
    vectors = embeddings_for(options.kind, options.encoder, corpus)(lesson.rows)
    settings = {"dimensions": vectors.shape[1]} | ({"encoder": options.encoder} if options.kind == "encoder" else {})
    return fit_logistic(vectors, lesson.labels, len(lesson.classes)), settings
