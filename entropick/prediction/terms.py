"""A linear model's scores on TF-IDF. A term is a word or, in scripts without spaces, also a pair of characters."""

import math
from collections.abc import Callable

import numpy as np

from .arrays import Arrays
from .compiled import compiled_once_worthwhile
from .sparse_rows import SparseRows
from .words import Words


def with_character_pairs(words: Words) -> Words:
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


class TermWeights:
    """A model's `vocabulary`, `idf`, n-gram `buckets` and `weights`, ready for any texts."""

    def __init__(self, arrays: Arrays) -> None:
        vocabulary = arrays["vocabulary"]
        self._idf, self._buckets = arrays["idf"], arrays["buckets"]
        term_weights, self._bucket_weights = np.split(arrays["weights"], [len(vocabulary)])
        # A term that the model does not know is at -1, which takes the last idf and an added row of zeros.
        self._term_weights = np.pad(term_weights, ((0, 1), (0, 0)))
        by_key = np.argsort(vocabulary, kind="stable")
        self._sorted_keys = vocabulary[by_key]
        self._positions = np.append(by_key, -1)  # (vocabulary + 1,) of the sorted keys, and of any key beyond them

    def scorer(
        self, terms: Words, make_ngrams: Callable[[], SparseRows]
    ) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
        """Return a function from rows to their scores, and to whether each has a known term."""
        places = self._sorted_keys.searchsorted(terms.keys)  # (terms,)
        is_known = self._sorted_keys.searchsorted(terms.keys, side="right") > places
        positions = np.where(is_known, self._positions[places], -1)
        idf = self._idf[positions]
        weights = self._term_weights[positions]  # (terms, outputs)
        if len(self._buckets):
            # A term's n-grams are added to its own weights, so they cost a text nothing.
            weights += make_ngrams().only_columns(self._buckets).times(self._bucket_weights)
        return lambda rows: tfidf_times_weights(terms.ids, terms.offsets, rows, idf, weights, is_known)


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
