"""Score how like a class each text is, by class-weighted ridge regression.

A classifier is built to be right on average. Finding is decided by the last few odd texts of the class, which this
ranker reaches sooner: it adds pairs of words and parts of words, and is penalized far more.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from ..models.hybrid.trust import balancing_weights
from ..models.hybrid.vectors import Pretrained
from ..models.term_features import tfidf_times_weights
from ..text.corpus import Corpus
from ..text.embeddings import unit_rows
from ..text.ngrams import ngrams_of
from ..text.tfidf import count_terms, document_frequencies, inverse_frequencies, terms_of, tfidf
from ..text.word_pairs import count_pairs

# What each part adds to the similarity of two texts. The vectors' weight falls for texts longer than a sentence.
TERM_WEIGHT, NGRAM_WEIGHT, PAIR_WEIGHT, VECTOR_WEIGHT, BIAS_WEIGHT = 0.2, 0.3, 0.5, 0.2, 0.1
SENTENCE_WORDS = 15
IDF_POWER = 0.5
PENALTY = 1.4
SAMPLE_SIZE, CENTRE_SAMPLE_SIZE = 5000, 500


@dataclass(frozen=True)
class Examples:
    rows: np.ndarray
    is_target: np.ndarray  # (rows,) bool
    phrase: str  # It says what is sought, and counts as one more text of the class. It may be empty.


@dataclass(frozen=True)
class _Features:
    terms: sparse.csr_array  # (texts, distinct terms)
    pairs: sparse.csr_array  # (texts, buckets)
    vectors: np.ndarray  # (texts, dimensions) centred

    def followed_by(self, other: "_Features") -> "_Features":
        terms = sparse.vstack([self.terms, other.terms], format="csr")
        pairs = sparse.vstack([self.pairs, other.pairs], format="csr")
        return _Features(terms, pairs, np.r_[self.vectors, other.vectors])


class Ranker:
    def __init__(self, corpus: Corpus, vectors: Pretrained) -> None:
        self._corpus, self._vectors, self._terms = corpus, vectors, terms_of(corpus)
        sample = corpus.sample(np.arange(len(corpus)), SAMPLE_SIZE)

        def idf_of(counts: sparse.csr_array) -> np.ndarray:
            counts.sum_duplicates()
            return inverse_frequencies(document_frequencies(counts), len(sample)) ** IDF_POWER

        self._term_idf = idf_of(count_terms(self._terms, sample))
        self._pair_idf = idf_of(count_pairs(corpus.words, sample))
        self._centre = vectors.of_rows(corpus)(sample[:CENTRE_SAMPLE_SIZE]).mean(axis=0)
        sentences_per_text = max(corpus.words.lengths(sample).mean() / SENTENCE_WORDS, 1)
        self._vector_weight = VECTOR_WEIGHT / float(sentences_per_text) ** 0.5

    def scores(self, examples: Examples, rows: np.ndarray) -> np.ndarray:
        """`rows` are in rising order. With nothing to go by, all scores are equal."""
        if not (examples.is_target.any() or examples.phrase) or not len(rows):
            return np.zeros(len(rows), np.float32)
        features, is_target = self._of_rows(examples.rows), examples.is_target
        if examples.phrase:
            features, is_target = features.followed_by(self._of_phrase(examples.phrase)), np.r_[is_target, True]
        return self._apply(features, self._fit(features, is_target), rows)

    def _of_rows(self, rows: np.ndarray) -> _Features:
        terms = tfidf(count_terms(self._terms, rows), self._term_idf)
        pairs = tfidf(count_pairs(self._corpus.words, rows), self._pair_idf)
        return _Features(terms, pairs, unit_rows(self._vectors.of_rows(self._corpus)(rows) - self._centre))

    def _of_phrase(self, phrase: str) -> _Features:
        own, only_row = Corpus.from_texts([phrase], self._corpus.settings), np.array([0])
        is_in_phrase = np.isin(self._terms.keys, terms_of(own).keys).astype(np.float32)  # (distinct terms,)
        terms = tfidf(sparse.csr_array(is_in_phrase[None]), self._term_idf)
        pairs = tfidf(count_pairs(own.words, only_row), self._pair_idf)
        return _Features(terms, pairs, unit_rows(self._vectors.of_texts([phrase], own.settings) - self._centre))

    def _fit(self, features: _Features, is_target: np.ndarray) -> np.ndarray:
        """Give each example's coefficient. The examples' similarities are never written out, so they may be many."""
        used_terms = np.flatnonzero(document_frequencies(features.terms))
        terms, ngrams = features.terms[:, used_terms], ngrams_of(self._corpus)[used_terms]
        penalties = (PENALTY / balancing_weights(is_target.astype(int))).astype(np.float32)

        def times_similarities(coefficients: np.ndarray) -> np.ndarray:
            product = terms @ _term_weights(terms.T @ coefficients, ngrams)
            product += PAIR_WEIGHT * (features.pairs @ (features.pairs.T @ coefficients))
            product += self._vector_weight * (features.vectors @ (features.vectors.T @ coefficients))
            return product + BIAS_WEIGHT * coefficients.sum() + penalties * coefficients

        system = LinearOperator((len(is_target),) * 2, times_similarities, dtype=np.float32)
        targets = np.where(is_target, np.float32(1), np.float32(-1))
        coefficients, _ = cg(system, targets, rtol=1e-2, maxiter=50, M=sparse.diags_array(1 / (1 + penalties)))
        return coefficients

    def _apply(self, features: _Features, coefficients: np.ndarray, rows: np.ndarray) -> np.ndarray:
        corpus, terms = self._corpus, self._terms
        term_weights = _term_weights(features.terms.T @ coefficients, ngrams_of(corpus))[:, None]
        pair_weights = PAIR_WEIGHT * (features.pairs.T @ coefficients)
        by_vectors = self._vectors.times(corpus, self._vector_weight * (features.vectors.T @ coefficients)[:, None])
        is_known = np.ones(len(terms.keys), bool)

        def score(block: np.ndarray) -> np.ndarray:
            by_terms, _ = tfidf_times_weights(terms.ids, terms.offsets, block, self._term_idf, term_weights, is_known)
            by_pairs = tfidf(count_pairs(corpus.words, block), self._pair_idf) @ pair_weights
            return by_terms[:, 0] + by_pairs + by_vectors(block)[:, 0]

        by_segment = np.split(rows, np.searchsorted(rows, corpus.segment_bounds[1:-1]))
        return np.concatenate([score(block) for block in by_segment if len(block)])


def _term_weights(own_weights: np.ndarray, ngrams: sparse.csr_array) -> np.ndarray:
    """A term also gets weight from the terms with which it shares n-grams. `ngrams` is (terms, buckets)."""
    return TERM_WEIGHT * own_weights + NGRAM_WEIGHT * (ngrams @ (ngrams.T @ own_weights))
