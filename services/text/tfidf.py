"""TF-IDF vectors."""

import numpy as np
from scipy import sparse

from entropick.services.text.words import Words


def count_words(words: Words, rows: np.ndarray) -> sparse.csr_array:
    """(rows, all words)."""
    chosen = words.take(rows)
    counts = sparse.csr_array(
        (np.ones(len(chosen.ids), np.float32), chosen.ids, chosen.offsets), shape=(len(rows), len(words.keys))
    )
    counts.sum_duplicates()
    return counts


def inverse_frequencies(counts: sparse.csr_array) -> np.ndarray:
    texts_with = np.bincount(counts.indices, minlength=counts.shape[1])
    return (np.log((1 + counts.shape[0]) / (1 + texts_with)) + 1).astype(np.float32)


def weigh(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Rows of length 1, or 0."""
    vectors = counts.copy()
    vectors.data = (1 + np.log(vectors.data)) * weights[vectors.indices]
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(vectors.indptr))
    return vectors
