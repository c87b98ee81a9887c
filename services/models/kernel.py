"""Kernel ridge regression, which compares each unread text with every labeled one.

It labels a pool better than a linear model does, above all where the classes are many. But it is made of the labeled
texts themselves, so it is never stored, and its time grows with the labels times the texts.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, lapack

from ..text.corpus import Corpus
from ..text.embeddings import unit_rows
from ..text.geometry import similarities
from ..text.ngrams import count_pairs
from ..text.tfidf import count_terms, document_frequencies, inverse_frequencies, terms_of, tfidf

# Each is a part of the similarity of two texts. A first word, such as "who" or "why", often tells much.
WORDS, PAIRS, FIRST_WORD, VECTORS, BIAS = 0.3, 0.2, 0.03, 0.5, 0.2
WORDS_IDF_POWER, PAIRS_IDF_POWER = 0.25, 0.5
SHARPNESS = 2  # of the vectors' part, which is exp(SHARPNESS * (cosine - 1))
PENALTY, PENALTY_PER_SLIP = 0.3, 4
ROWS_PER_BLOCK = 1024
# Within these, a fit takes a few seconds at most. A text of over `SHORT_TEXT` words counts as several.
MOST_TEXTS, MOST_LABELS, MOST_COMPARISONS, SHORT_TEXT = 20_000, 4000, 40_000_000, 50


def is_affordable(corpus: Corpus, labeled_rows: np.ndarray, rows: np.ndarray) -> bool:
    if len(labeled_rows) > MOST_LABELS or len(labeled_rows) + len(rows) > MOST_TEXTS:
        return False
    length = max(len(corpus.words.ids) / len(corpus) / SHORT_TEXT, 1)
    return len(labeled_rows) * len(rows) * length <= MOST_COMPARISONS


def kernel_scores(
    corpus: Corpus, rows: np.ndarray, vector_sets: Sequence[np.ndarray], targets: np.ndarray, slip: float
) -> np.ndarray:
    """Return (rows, columns), which estimate the targets. A labeled row's come from a fit without it.

    `targets` is (labeled, columns), for the first of the `rows`. Each set of vectors is (rows, dimensions).
    `slip` is the chance that a label is wrong.
    """
    count = len(targets)
    if not count:
        return np.zeros((len(rows), targets.shape[1]), np.float32)
    terms = _term_vectors(corpus, rows)
    terms = terms[:, np.flatnonzero(document_frequencies(terms[:count]))]
    directions = [unit_rows(vectors - vectors.mean(axis=0)) for vectors in vector_sets]

    def similarity_to_labeled(block: slice) -> np.ndarray:
        kernel = similarities(terms[block], terms[:count]) + np.float32(BIAS)  # (block, labeled)
        for vectors in directions:
            exponents = (SHARPNESS * vectors[block]) @ vectors[:count].T
            exponents += np.float32(np.log(VECTORS / len(directions)) - SHARPNESS)
            kernel += np.exp(exponents, out=exponents)
        return kernel

    kernel = similarity_to_labeled(slice(count))
    kernel[np.diag_indices(count)] += PENALTY + PENALTY_PER_SLIP * slip
    whitener, _ = lapack.strtri(cholesky(kernel, overwrite_a=True))  # whitener @ whitener.T inverts the kernel.
    coefficients = whitener @ (whitener.T @ targets)  # (labeled, columns)
    held_out = targets - coefficients / np.square(whitener).sum(axis=1, keepdims=True)

    blocks = [slice(start, start + ROWS_PER_BLOCK) for start in range(count, len(rows), ROWS_PER_BLOCK)]
    return np.concatenate(
        [held_out, *corpus.in_threads(lambda block: similarity_to_labeled(block) @ coefficients, blocks)]
    )


def _term_vectors(corpus: Corpus, rows: np.ndarray) -> sparse.csr_array:
    """Return (rows, features), whose products are the similarity by words, pairs of words and first words."""

    def weighted(counts: sparse.csr_array, idf_power: float) -> sparse.csr_array:
        return tfidf(counts, inverse_frequencies(document_frequencies(counts), len(rows)) ** idf_power)

    words, pairs = corpus.words, count_pairs(corpus.words, rows)
    pairs.sum_duplicates()
    has_words = np.flatnonzero(words.lengths(rows))
    entries = (np.ones(len(has_words), np.float32), (has_words, words.ids[words.offsets[rows[has_words]]]))
    parts = [
        WORDS**0.5 * weighted(count_terms(terms_of(corpus), rows), WORDS_IDF_POWER),
        PAIRS**0.5 * weighted(pairs, PAIRS_IDF_POWER),
        FIRST_WORD**0.5 * sparse.csr_array(entries, shape=(len(rows), len(words.keys))),
    ]
    return sparse.hstack(parts, format="csr", dtype=np.float32)
