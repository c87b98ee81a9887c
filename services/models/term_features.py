"""TF-IDF features with a vocabulary of their own, and a linear model's scores on them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..runtime.cache import Arrays
from ..runtime.compiled import compiled_once_worthwhile
from ..text.corpus import Corpus
from ..text.ngrams import ngrams_of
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
    terms = terms_of(corpus)
    term_weights, bucket_weights = np.split(arrays["weights"], [len(arrays["vocabulary"])])
    # A term that the model does not know is at -1, which takes the last idf and an added row of zeros.
    positions = terms.positions_in(arrays["vocabulary"])  # (corpus terms,)
    is_known = positions >= 0
    idf = arrays["idf"][positions]
    weights = np.pad(term_weights, ((0, 1), (0, 0)))[positions]  # (corpus terms, outputs)
    if len(arrays["buckets"]):
        # A term's n-grams are added to its own weights, so they cost a text nothing.
        weights += ngrams_of(corpus)[:, arrays["buckets"]] @ bucket_weights
    return lambda rows: Scores(*tfidf_times_weights(terms.ids, terms.offsets, rows, idf, weights, is_known))


def with_only_terms(arrays: Arrays, is_kept: np.ndarray) -> Arrays:
    erased = np.flatnonzero(~is_kept)
    return arrays | {name: np.delete(arrays[name], erased, axis=0) for name in ("vocabulary", "idf", "weights")}


def _commonest(frequencies: np.ndarray, most: int) -> np.ndarray:
    """Return the positions, in rising order, of the highest frequencies above 0."""
    used = np.flatnonzero(frequencies)
    by_frequency = used[np.argsort(-frequencies[used], kind="stable")]
    return np.sort(by_frequency[:most])


@compiled_once_worthwhile
def tfidf_times_weights(
    ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray, idf: np.ndarray, weights: np.ndarray, is_known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Multiply each row's TF-IDF vector by the weights, and tell whether the row has a known term.

    This is hand-written because every labeling round scores the entire pool. Building SciPy's matrix first takes three
    times as long on long texts (`benchmarks.plumbing`).
    """
    class_count = weights.shape[1]
    logits = np.empty((len(rows), class_count), np.float32)
    has_known_term = np.zeros(len(rows), np.bool_)
    counts = np.zeros(len(idf), np.int32)  # of one text's terms, and all 0 again after it
    sums = np.empty(class_count)  # In float64, the order of a text's words does not show in the float32 result.
    for position, row in enumerate(rows):
        terms = ids[offsets[row] : offsets[row + 1]]
        for term in terms:
            counts[term] += 1
        squared_length = 0.0
        sums[:] = 0
        for term in terms:
            if counts[term]:
                value = np.float64(idf[term]) * (1 + math.log(counts[term]) if counts[term] > 1 else 1.0)
                for number in range(class_count):
                    sums[number] += value * weights[term, number]
                squared_length += value * value
                has_known_term[position] |= is_known[term]
                counts[term] = 0
        for number in range(class_count):
            logits[position, number] = sums[number] / np.sqrt(squared_length) if squared_length else 0
    return logits, has_known_term
