"""The character n-grams within words, hashed into buckets. Stored models rest on these hashes."""

import numpy as np

from .arrays import Arrays
from .sparse_rows import SparseRows
from .word_keys import MULTIPLIER

BUCKET_BITS = 20
LENGTHS = (3, 4, 5)


def hash_ngrams(spellings: np.ndarray) -> Arrays:
    """The n-grams of word i are `buckets[offsets[i]:offsets[i + 1]]`."""
    marked = [f"<{word}>" if len(word) > 2 else "" for word in spellings]
    word_lengths = np.array([len(word) for word in marked], int)  # (words,)
    word_bounds = np.concatenate([[0], word_lengths.cumsum()])  # (words + 1,)
    letter_count = int(word_bounds[-1])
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

    letters_left = word_bounds[1:].repeat(word_lengths) - np.arange(letter_count)  # (letters,) until the word's end
    is_within_word = letters_left[:, None] >= np.array(LENGTHS)  # (letters, lengths)
    ngrams_before = np.concatenate([[0], is_within_word.sum(axis=1).cumsum()])  # (letters + 1,)
    offsets = ngrams_before[word_bounds]
    return {"buckets": buckets[is_within_word], "offsets": offsets.astype(np.int32)}


def ngram_rows(hashed: Arrays) -> SparseRows:
    """Return (words, buckets). A row has length 1, or 0 if its word is too short."""
    counts = np.diff(hashed["offsets"])  # (words,)
    values = np.repeat(np.maximum(counts, 1).astype(np.float32) ** -0.5, counts)
    return SparseRows(values, hashed["buckets"], hashed["offsets"], 2**BUCKET_BITS)
