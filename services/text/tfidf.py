"""TF-IDF vectors. A term is a word or, in scripts without spaces, also a pair of neighbouring characters."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from .corpus import Corpus
from .words import Words

# A term that is in no more texts than this is rare.
RARE_TEXTS = 2


def terms_of(corpus: Corpus) -> Words:
    return corpus.derived("terms", lambda: _with_character_pairs(corpus.words))


def _with_character_pairs(words: Words) -> Words:
    # A short word's key is its bytes. A character of a script without spaces is three bytes that start with 0xE.
    is_character = (words.keys < 2**24) & (words.keys & 0xF0 == 0xE0)  # (distinct words,)
    if not is_character.any():
        return words
    at_character = is_character[words.ids]  # (words,)
    starts_pair = np.r_[at_character[:-1] & at_character[1:], False]
    starts_pair[words.offsets[1:] - 1] = False  # No pair spans two texts.
    pair_starts = np.flatnonzero(starts_pair)  # (pairs,)

    first_keys = words.keys[words.ids[pair_starts]]
    second_keys = words.keys[words.ids[pair_starts + 1]]
    pair_keys, pair_ids = np.unique(first_keys | second_keys << 24, return_inverse=True)
    return Words(
        keys=np.r_[words.keys, pair_keys],
        make_spellings=lambda: np.r_[words.spellings, np.full(len(pair_keys), "", object)],
        ids=np.insert(words.ids, pair_starts, pair_ids + len(words.keys)),
        offsets=words.offsets + np.searchsorted(pair_starts, words.offsets),
    )


def count_terms(terms: Words, rows: np.ndarray) -> sparse.csr_array:
    """Return how often each text has each term, as (rows, distinct terms)."""
    counts = terms.counts(rows)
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
