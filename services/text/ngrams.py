"""Character n-grams and pairs of neighbouring words, hashed into buckets, so that they need no vocabulary.

Through the n-grams within words, a model knows compounds, inflections and typos that it never saw.
"""

import numpy as np
from scipy import sparse

from ..runtime.cache import Arrays
from .corpus import Corpus
from .tfidf import terms_of
from .word_keys import MULTIPLIER
from .words import Words, count_matrix

BUCKET_BITS = 20
LENGTHS = (3, 4, 5)


def ngrams_of(corpus: Corpus) -> sparse.csr_array:
    """Return each term's hashed n-grams, as (terms, buckets). A row has length 1, or 0 if its term is too short."""
    terms = terms_of(corpus)

    def make() -> sparse.csr_array:
        key = corpus.key("ngrams", terms.keys)
        hashed = corpus.cache.get_or_compute(key, lambda: _hash_ngrams(terms.spellings))
        counts = np.diff(hashed["offsets"])  # (terms,)
        values = np.repeat(np.maximum(counts, 1).astype(np.float32) ** -0.5, counts)
        return sparse.csr_array((values, hashed["buckets"], hashed["offsets"]), shape=(len(counts), 2**BUCKET_BITS))

    return corpus.derived("ngrams", make)


def _hash_ngrams(spellings: np.ndarray) -> Arrays:
    """The n-grams of word i are `buckets[offsets[i]:offsets[i + 1]]`."""
    marked = [f"<{word}>" if len(word) > 2 else "" for word in spellings]
    word_lengths = np.array([len(word) for word in marked], int)  # (words,)
    word_ends = np.cumsum(word_lengths)
    letter_count = word_lengths.sum()
    padded = "".join(marked) + " " * max(LENGTHS)
    letters = np.frombuffer(padded.encode("utf-32-le"), np.uint32).astype(np.uint64)

    # A rolling hash of the n-gram that starts at each letter, made one letter longer in each pass.
    hashes = np.zeros(letter_count, np.uint64)
    buckets_by_length = []
    for length in range(1, max(LENGTHS) + 1):
        hashes = (hashes + letters[length - 1 : length - 1 + letter_count]) * MULTIPLIER
        if length in LENGTHS:
            buckets_by_length.append((hashes >> (64 - BUCKET_BITS)).astype(np.int32))
    buckets = np.stack(buckets_by_length, axis=1)  # (letters, lengths)

    letters_left = np.repeat(word_ends, word_lengths) - np.arange(letter_count)  # (letters,) until the word's end
    is_within_word = letters_left[:, None] >= np.array(LENGTHS)  # (letters, lengths)
    ngrams_before = np.r_[0, np.cumsum(is_within_word.sum(axis=1))]  # (letters + 1,)
    offsets = ngrams_before[np.r_[0, word_ends]]
    return {"buckets": buckets[is_within_word], "offsets": offsets.astype(np.int32)}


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
