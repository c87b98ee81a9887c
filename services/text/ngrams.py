"""Character n-grams and pairs of neighbouring words, hashed into buckets, so that they need no vocabulary.

Through the n-grams within words, a model knows compounds, inflections and typos that it never saw.
"""

import numpy as np
from scipy import sparse

from entropick.prediction.ngrams import BUCKET_BITS, hash_ngrams, ngram_rows
from entropick.prediction.sparse_rows import SparseRows
from entropick.prediction.word_keys import MULTIPLIER
from entropick.prediction.words import Words

from .corpus import Corpus
from .tfidf import count_matrix, terms_of


def ngram_rows_of(corpus: Corpus) -> SparseRows:
    terms = terms_of(corpus)

    def make() -> SparseRows:
        key = corpus.key("ngrams", terms.keys)
        return ngram_rows(corpus.cache.get_or_compute(key, lambda: hash_ngrams(terms.spellings)))

    return corpus.derived("ngrams", make)


def ngrams_of(corpus: Corpus) -> sparse.csr_array:
    """Return each term's hashed n-grams, as (terms, buckets)."""
    return ngram_rows_of(corpus).as_scipy()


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
