"""TF-IDF vectors. A term is a word or, in scripts without spaces, also a pair of neighbouring characters."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from entropick.prediction.sparse_rows import SparseRows
from entropick.prediction.terms import with_character_pairs
from entropick.prediction.words import Words

from .corpus import Corpus

# A term that is in no more texts than this is rare.
RARE_TEXTS = 2


def terms_of(corpus: Corpus) -> Words:
    return corpus.derived("terms", lambda: with_character_pairs(corpus.words))


def count_matrix(columns: np.ndarray, offsets: np.ndarray, width: int) -> sparse.csr_array:
    """Row i has a 1 for each of `columns[offsets[i]:offsets[i + 1]]`."""
    return SparseRows.of_ones(columns, offsets, width).as_scipy()


def count_terms(terms: Words, rows: np.ndarray) -> sparse.csr_array:
    """Return how often each text has each term, as (rows, distinct terms)."""
    counts = terms.counts(rows).as_scipy()
    counts.sum_duplicates()
    return counts


def document_frequencies(counts: sparse.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def inverse_frequencies(frequencies: np.ndarray, text_count: int) -> np.ndarray:
    return (np.log((1 + text_count) / (1 + frequencies)) + 1).astype(np.float32)


def tfidf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """Weigh the logarithms of the counts, and scale each row that has a term to length 1."""
    values = (1 + np.log(counts.data)) * idf[counts.indices]  # (entries,)
    vectors = sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
    lengths = np.sqrt(vectors.power(2) @ np.ones(counts.shape[1], np.float32))  # (rows,)
    vectors.data /= _for_each_entry(vectors, lengths)
    return vectors


def _for_each_entry(matrix: sparse.csr_array, row_values: np.ndarray) -> np.ndarray:
    return np.repeat(row_values, np.diff(matrix.indptr))


def plain_tfidf(corpus: Corpus, rows: np.ndarray) -> sparse.csr_array:
    """Return the vectors that a usual linear model would make of these rows."""
    counts = count_terms(terms_of(corpus), rows)
    return tfidf(counts, inverse_frequencies(document_frequencies(counts), len(rows)))


def tfidf_space(corpus: Corpus, sample: np.ndarray) -> Callable[[np.ndarray], sparse.csr_array]:
    """Return a function from rows to vectors for comparing texts. The rows of `sample` decide each term's weight.

    A text's rare terms match nothing, yet TF-IDF gives them most of its squared length. Half of that is moved to its
    common terms.
    """
    terms = terms_of(corpus)
    frequencies = document_frequencies(count_terms(terms, sample))  # (distinct terms,)
    idf = inverse_frequencies(frequencies, len(sample))
    is_common = frequencies > RARE_TEXTS

    def vectors_of(rows: np.ndarray) -> sparse.csr_array:
        vectors = tfidf(count_terms(terms, rows), idf)
        common_mass = vectors.power(2) @ is_common.astype(np.float32)  # (rows,) from 0 to 1
        common_mass = _for_each_entry(vectors, common_mass)  # (entries,)
        # This factor on the squares would leave only the common terms. A text with none keeps its rare ones.
        only_common = np.where(is_common[vectors.indices], 1 / np.maximum(common_mass, 1e-9), common_mass == 0)
        vectors.data *= np.sqrt((1 + only_common) / 2)
        return vectors

    return vectors_of
