"""Pairs of neighbouring words, hashed into buckets, so that they need no vocabulary."""

import numpy as np
from scipy import sparse

from .word_keys import MULTIPLIER
from .words import Words, count_matrix

BUCKET_BITS = 20


def count_pairs(words: Words, rows: np.ndarray) -> sparse.csr_array:
    """Return (rows, buckets). A repeated pair stays an entry of its own, because adding them up needs a sort."""
    chosen = words.take(rows)
    keys = words.keys[chosen.ids]  # (words in those rows,)
    next_keys = np.roll(keys, -1)
    next_keys[chosen.offsets[1:][words.lengths(rows) > 0] - 1] = 0  # A text's last word is paired with its end.
    buckets = ((keys * MULTIPLIER + next_keys) * MULTIPLIER >> (64 - BUCKET_BITS)).astype(np.int32)
    return count_matrix(buckets, chosen.offsets, 2**BUCKET_BITS)


def weigh_pairs(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """Scale each row to length 1, or a little more if it repeats pairs."""
    values = idf[counts.indices]  # (entries,)
    squares = sparse.csr_array((values**2, np.zeros_like(counts.indices), counts.indptr), shape=(counts.shape[0], 1))
    lengths = np.sqrt(squares @ np.ones(1, np.float32))  # (rows,)
    values /= np.repeat(lengths, np.diff(counts.indptr))
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
