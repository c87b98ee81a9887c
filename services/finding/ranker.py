"""Score how like a class each text is, by class-weighted ridge regression.

A classifier is built to be right on average. Finding is decided by the last few odd texts of the class, which this
ranker reaches sooner: it adds pairs of words and parts of words, and is penalized far more.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from entropick.prediction.terms import tfidf_times_weights

from ..models.hybrid.trust import balancing_weights
from ..models.hybrid.vectors import Pretrained
from ..text.corpus import Corpus
from ..text.embeddings import unit_rows
from ..text.ngrams import count_pairs, ngrams_of, weigh_pairs
from ..text.tfidf import count_terms, document_frequencies, inverse_frequencies, terms_of, tfidf


@dataclass(frozen=True)
class Similarity:
    """What each part adds to the similarity of two texts."""

    terms: float
    ngrams: float
    pairs: float
    vectors: float  # for texts of one sentence, and less for longer ones
    bias: float
    idf_power: float


OF_SHORT_TEXTS = Similarity(terms=0.2, ngrams=0.3, pairs=0.5, vectors=0.2, bias=0.1, idf_power=0.5)
# Long texts on one subject share most of their words, so it takes rare pairs to tell them apart. With a weak bias,
# the common words would stand in for it, and texts would be ranked by how few of those they have.
OF_LONG_TEXTS = Similarity(terms=0.1, ngrams=0.15, pairs=0.75, vectors=0.05, bias=1, idf_power=1)
SENTENCE_WORDS, LONG_TEXT_WORDS = 15, 100
PENALTY = 1.4
# What a text gains for being one standard deviation more like the phrase, divided by the root of the finds so far.
PHRASE_WEIGHT = 0.05
PHRASE_IDF_POWER = 1.5
SAMPLE_SIZE, CENTRE_SAMPLE_SIZE = 5000, 500


@dataclass(frozen=True)
class Examples:
    rows: np.ndarray
    is_target: np.ndarray  # (rows,) bool
    phrase: str  # It says what is sought, and may be empty.


@dataclass(frozen=True)
class _Features:
    terms: sparse.csr_array  # (texts, distinct terms)
    pairs: sparse.csr_array  # (texts, buckets)
    vectors: np.ndarray  # (texts, dimensions) centred


class Ranker:
    def __init__(self, corpus: Corpus, vectors: Pretrained) -> None:
        self._corpus, self._vectors, self._terms = corpus, vectors, terms_of(corpus)
        sample = corpus.sample(np.arange(len(corpus)), SAMPLE_SIZE)
        mean_words = float(corpus.words.lengths(sample).mean())
        self._similarity = OF_LONG_TEXTS if mean_words >= LONG_TEXT_WORDS else OF_SHORT_TEXTS

        def idf_of(counts: sparse.csr_array) -> np.ndarray:
            counts.sum_duplicates()
            return inverse_frequencies(document_frequencies(counts), len(sample)) ** self._similarity.idf_power

        self._term_idf = idf_of(count_terms(self._terms, sample))
        self._pair_idf = idf_of(count_pairs(corpus.words, sample))
        self._typical_rows = sample[:CENTRE_SAMPLE_SIZE]
        self._centre = vectors.of_rows(corpus)(self._typical_rows).mean(axis=0)
        self._vector_weight = self._similarity.vectors / max(mean_words / SENTENCE_WORDS, 1) ** 0.5

    def scores(self, examples: Examples, rows: np.ndarray) -> np.ndarray:
        """`rows` are in rising order. With nothing to go by, all scores are equal."""
        if not (examples.is_target.any() or examples.phrase) or not len(rows):
            return np.zeros(len(rows), np.float32)
        features, is_target = self._of_rows(examples.rows), examples.is_target
        term_prior, vector_prior = self._phrase_weights(examples.phrase)
        prior_weight = PHRASE_WEIGHT / max(is_target.sum(), 1) ** 0.5
        priors = prior_weight * (features.terms @ term_prior + features.vectors @ vector_prior)  # (examples,)

        # Before the first find, the examples only show where the phrase misleads.
        targets = np.where(is_target, 1, -1) if is_target.any() else np.zeros(len(is_target))
        coefficients = self._fit(features, is_target, (targets - priors).astype(np.float32))
        term_weights = self._term_weights(features.terms.T @ coefficients, ngrams_of(self._corpus))
        pair_weights = self._similarity.pairs * (features.pairs.T @ coefficients)
        vector_weights = prior_weight * vector_prior + self._vector_weight * (features.vectors.T @ coefficients)
        return self._apply(rows, prior_weight * term_prior + term_weights, pair_weights, vector_weights)

    def _pairs(self, rows: np.ndarray) -> sparse.csr_array:
        counts = count_pairs(self._corpus.words, rows)
        if self._similarity is OF_SHORT_TEXTS:  # They seldom repeat a pair, so it is not worth a sort to damp those.
            return weigh_pairs(counts, self._pair_idf)
        counts.sum_duplicates()
        return tfidf(counts, self._pair_idf)

    def _of_rows(self, rows: np.ndarray) -> _Features:
        terms = tfidf(count_terms(self._terms, rows), self._term_idf)
        pairs = self._pairs(rows)
        vectors = (
            self._vectors.of_rows(self._corpus)(rows) if len(rows) else np.empty((0, len(self._centre)), np.float32)
        )
        return _Features(terms, pairs, unit_rows(vectors - self._centre))

    def _phrase_weights(self, phrase: str) -> tuple[np.ndarray, np.ndarray]:
        """Return weights for the terms and the vectors, under each of which the pool's scores have a deviation of 1."""
        if not phrase:
            return np.zeros(len(self._terms.keys), np.float32), np.zeros_like(self._centre)
        own, typical = Corpus.from_texts([phrase], self._corpus.settings), self._of_rows(self._typical_rows)
        is_in_phrase = np.isin(self._terms.keys, terms_of(own).keys)  # (distinct terms,)
        rarities = self._term_idf ** (PHRASE_IDF_POWER / self._similarity.idf_power)
        term_weights = self._term_weights(is_in_phrase * rarities, ngrams_of(self._corpus))
        vector_weights = self._vectors.of_texts([phrase], own.settings)[0] - self._centre
        term_spread, vector_spread = (typical.terms @ term_weights).std(), (typical.vectors @ vector_weights).std()
        return term_weights / max(term_spread, 1e-2), vector_weights / max(vector_spread, 1e-3)

    def _fit(self, features: _Features, is_target: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return each example's coefficient. The examples' similarities are never written out, so they may be many."""
        if not len(targets):
            return targets
        used_terms = np.flatnonzero(document_frequencies(features.terms))
        terms, ngrams = features.terms[:, used_terms], ngrams_of(self._corpus)[used_terms]
        penalties = (PENALTY / balancing_weights(is_target.astype(int))).astype(np.float32)

        def times_similarities(coefficients: np.ndarray) -> np.ndarray:
            product = terms @ self._term_weights(terms.T @ coefficients, ngrams)
            product += self._similarity.pairs * (features.pairs @ (features.pairs.T @ coefficients))
            product += self._vector_weight * (features.vectors @ (features.vectors.T @ coefficients))
            return product + self._similarity.bias * coefficients.sum() + penalties * coefficients

        system = LinearOperator((len(is_target),) * 2, times_similarities, dtype=np.float32)
        coefficients, _ = cg(system, targets, rtol=1e-2, maxiter=50, M=sparse.diags_array(1 / (1 + penalties)))
        return coefficients

    def _apply(
        self, rows: np.ndarray, of_terms: np.ndarray, of_pairs: np.ndarray, of_vectors: np.ndarray
    ) -> np.ndarray:
        corpus, terms = self._corpus, self._terms
        by_vectors = self._vectors.of_rows(corpus).times(of_vectors.astype(np.float32)[:, None])
        term_weights = of_terms.astype(np.float32)[:, None]
        is_known = np.ones(len(terms.keys), bool)

        def score(block: np.ndarray) -> np.ndarray:
            by_terms, _ = tfidf_times_weights(terms.ids, terms.offsets, block, self._term_idf, term_weights, is_known)
            by_pairs = self._pairs(block) @ of_pairs
            return by_terms[:, 0] + by_pairs + by_vectors(block)[:, 0]

        return np.concatenate([score(block) for block in corpus.by_segment(rows) if len(block)])

    def _term_weights(self, own_weights: np.ndarray, ngrams: sparse.csr_array) -> np.ndarray:
        """A term also gets weight from the terms with which it shares n-grams. `ngrams` is (terms, buckets)."""
        shared_weights = ngrams @ (ngrams.T @ own_weights)
        return self._similarity.terms * own_weights + self._similarity.ngrams * shared_weights
