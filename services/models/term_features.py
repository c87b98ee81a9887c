"""TF-IDF features with a vocabulary of their own, and a linear model's scores on them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from entropick.prediction.terms import TermWeights

from ..runtime.cache import Arrays
from ..text.corpus import Corpus
from ..text.ngrams import ngram_rows_of, ngrams_of
from ..text.tfidf import count_terms, document_frequencies, inverse_frequencies, terms_of, tfidf
from .estimator import Predictor
from .trained import Scores

# N-grams help where new texts hold many new words. The words that only one labeled text has foretell how many.
NEW_WORD_FRACTION = 0.08
NGRAM_WEIGHT = 0.7
# Beyond this many weights the rarest features are left out, because the optimizer keeps over twenty copies of them.
MOST_WEIGHTS = 2_000_000


@dataclass(frozen=True)
class TermFeatures:
    """There is a feature for each term of the `vocabulary`, and then one for each of the n-gram `buckets`."""

    matrix: sparse.csr_array  # (rows, features)
    vocabulary: np.ndarray  # the terms' keys
    idf: np.ndarray  # (vocabulary + 1,) The last is for new terms.
    buckets: np.ndarray
    uses_ngrams: bool

    def as_arrays(self, weights: np.ndarray) -> Arrays:
        """Return what `term_predictor` needs. `weights` is (features, outputs)."""
        weights = weights.astype(np.float32)
        weights[len(self.vocabulary) :] *= NGRAM_WEIGHT
        return {"weights": weights, "vocabulary": self.vocabulary, "idf": self.idf, "buckets": self.buckets}


def term_features(
    corpus: Corpus, rows: np.ndarray, outputs: int, ngrams: bool | None, idf_power: float = 1
) -> TermFeatures:
    """With `ngrams` None, character n-grams are used where they are likely to help."""
    terms, most_features = terms_of(corpus), MOST_WEIGHTS // outputs
    counts = count_terms(terms, rows)  # (rows, all terms)
    frequencies = document_frequencies(counts)  # (all terms,)
    vocabulary = _commonest(frequencies, most_features)

    # A term that is left out weighs as much as an unseen one, as it will when the model predicts.
    kept_frequencies = np.zeros_like(frequencies)
    kept_frequencies[vocabulary] = frequencies[vocabulary]
    features = tfidf(counts, inverse_frequencies(kept_frequencies, len(rows)) ** idf_power)[:, vocabulary]

    if ngrams is None:
        ngrams = bool((frequencies == 1).sum() > NEW_WORD_FRACTION * counts.sum())
    buckets = np.empty(0, int)
    if ngrams:
        term_ngrams = ngrams_of(corpus)[vocabulary]  # (vocabulary, all buckets)
        used_buckets, terms_per_bucket = np.unique(term_ngrams.indices, return_counts=True)
        buckets = used_buckets[_commonest(terms_per_bucket, most_features)]
        ngram_features = NGRAM_WEIGHT * (features @ term_ngrams[:, buckets])  # (rows, buckets)
        features = sparse.hstack([features, ngram_features], format="csr")
    idf = inverse_frequencies(np.r_[frequencies[vocabulary], 0], len(rows)) ** idf_power
    return TermFeatures(features, terms.keys[vocabulary], idf, buckets, ngrams)


def term_predictor(arrays: Arrays, corpus: Corpus) -> Predictor:
    score = TermWeights(arrays).scorer(terms_of(corpus), lambda: ngram_rows_of(corpus))
    return lambda rows: Scores(*score(rows))


def with_only_terms(arrays: Arrays, is_kept: np.ndarray) -> Arrays:
    erased = np.flatnonzero(~is_kept)
    return arrays | {name: np.delete(arrays[name], erased, axis=0) for name in ("vocabulary", "idf", "weights")}


def _commonest(frequencies: np.ndarray, most: int) -> np.ndarray:
    """Return the positions, in rising order, of the highest frequencies above 0."""
    used = np.flatnonzero(frequencies)
    by_frequency = used[np.argsort(-frequencies[used], kind="stable")]
    return np.sort(by_frequency[:most])
