"""TF-IDF vectors, over words and, in scripts without spaces, over pairs of characters too."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from entropick.services.text.corpus import Corpus
from entropick.services.text.words import Words

RARE_TEXTS = 2


def terms_of(corpus: Corpus) -> Words:
    return corpus.derived("terms", lambda: _with_character_pairs(corpus.words))


def _with_character_pairs(words: Words) -> Words:
    # The key of a short word is its bytes, and a character of these scripts is three that start with 0xE.
    single = (words.keys < 2**24) & (words.keys & 0xF0 == 0xE0)
    if not single.any():
        return words
    is_single = single[words.ids]
    paired = np.r_[is_single[:-1] & is_single[1:], False]
    paired[words.offsets[1:] - 1] = False
    firsts = np.flatnonzero(paired)
    keys, pair_ids = np.unique(
        words.keys[words.ids[firsts]] | words.keys[words.ids[firsts + 1]] << 24, return_inverse=True
    )
    return Words(
        np.r_[words.keys, keys],
        lambda: np.r_[words.spellings, np.full(len(keys), "", object)],
        np.insert(words.ids, firsts, pair_ids + len(words.keys)),
        words.offsets + np.searchsorted(firsts, words.offsets),
    )


def count_terms(terms: Words, rows: np.ndarray) -> sparse.csr_array:
    """(rows, all terms)."""
    chosen = terms.take(rows)
    # One sort of (row, term) numbers is several times as fast as SciPy's sort of each row.
    width = max(len(terms.keys), 1)
    cells = np.repeat(np.arange(len(rows)) * width, np.diff(chosen.offsets)) + chosen.ids
    cells = np.sort(cells.astype(np.min_scalar_type(-width * (len(rows) + 1))))
    firsts = np.flatnonzero(np.diff(cells, prepend=-1))
    cells, counts = cells[firsts], np.diff(firsts, append=len(cells)).astype(np.float32)
    offsets = np.searchsorted(cells, (np.arange(len(rows) + 1) * width).astype(cells.dtype)).astype(np.int32)
    return sparse.csr_array((counts, (cells % width).astype(np.int32), offsets), shape=(len(rows), len(terms.keys)))


def texts_with(counts: sparse.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def inverse_frequencies(frequencies: np.ndarray, text_count: int) -> np.ndarray:
    return (np.log((1 + text_count) / (1 + frequencies)) + 1).astype(np.float32)


def weigh(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Rows of length 1, or 0."""
    values = (1 + np.log(counts.data)) * weights[counts.indices]
    squares = sparse.csr_array((values**2, counts.indices, counts.indptr), shape=counts.shape)
    values /= np.repeat(np.sqrt(squares @ np.ones(counts.shape[1], np.float32)), np.diff(counts.indptr))
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def tfidf_space(corpus: Corpus, sample: np.ndarray) -> Callable[[np.ndarray], sparse.csr_array]:
    """From rows to vectors for comparing them. Terms are weighed by the rows of `sample`.

    A text's rare terms match nothing, yet TF-IDF gives them most of its length. Half of that goes to its other terms.
    """
    terms = terms_of(corpus)
    frequencies = texts_with(count_terms(terms, sample))
    weights, shared = inverse_frequencies(frequencies, len(sample)), frequencies > RARE_TEXTS

    def vectors(wanted: np.ndarray) -> sparse.csr_array:
        plain = weigh(count_terms(terms, wanted), weights)
        share = np.repeat(plain.power(2) @ shared.astype(np.float32), np.diff(plain.indptr))
        plain.data *= np.sqrt((1 + np.where(shared[plain.indices], 1 / np.maximum(share, 1e-9), share == 0)) / 2)
        return plain

    return vectors
