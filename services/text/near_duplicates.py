"""Find texts that have most of their shingles in common. A shingle is a word, or a pair of neighbouring words.

Up to a thousand texts are compared exactly. Among more, MinHash proposes pairs, and an exact count confirms them.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from entropick.prediction.word_keys import MULTIPLIER
from entropick.prediction.words import Words

from ..dataset.hashing import scramble

LEAST_JACCARD = 0.7
# With these, a pair at the threshold meets in some band 999 times in 1,000.
BANDS, HASHES_PER_BAND = 16, 3
MOST_EXACT_ROWS = 1000
CHUNK = 4096
PAIRS_PER_BAND = 20_000
_ODD_NUMBERS = np.random.default_rng(0).integers(2**31, size=(BANDS, HASHES_PER_BAND), dtype=np.uint32) * 2 + 1


def group_numbers(words: Words, rows: np.ndarray) -> np.ndarray:
    """Return a number for each row, which it has in common with its near-duplicates, and with theirs."""
    earlier, later = _similar_pairs(words, rows)
    links = sparse.coo_array((np.ones(len(earlier), bool), (earlier, later)), shape=(len(rows), len(rows)))
    _, numbers = connected_components(links, directed=False)
    return numbers


def find_repeats(words: Words, rows: np.ndarray) -> np.ndarray:
    """Tell for each row whether it is a near-duplicate of an earlier row that is not itself a repeat."""
    is_repeat = np.zeros(len(rows), bool)
    while True:  # Crowded buckets hide pairs, which show once the first repeats are gone.
        kept = np.flatnonzero(~is_repeat)
        earlier, later = _similar_pairs(words, rows[kept])
        if not len(later):
            return is_repeat
        for first, second in zip(kept[earlier].tolist(), kept[later].tolist(), strict=True):
            is_repeat[second] |= not is_repeat[first]


def repeats_any(words: Words, rows: np.ndarray, originals: np.ndarray) -> np.ndarray:
    """Tell for each row whether it is a near-duplicate of one of a few others."""
    is_repeat = np.zeros(len(rows), bool)
    originals = originals[words.lengths(originals) > 0]
    if not len(originals):
        return is_repeat
    original_sets = _shingle_sets(words, originals)
    known, columns = np.unique(original_sets.indices, return_inverse=True)  # the originals' shingles
    original_sizes = np.diff(original_sets.indptr)  # (originals,)
    by_shingle = sparse.csr_array((original_sets.data, columns, original_sets.indptr)).T.tocsr()  # (known, originals)

    with_words = np.flatnonzero(words.lengths(rows))
    for start in range(0, len(with_words), CHUNK):
        chunk = with_words[start : start + CHUNK]
        sets = _shingle_sets(words, rows[chunk])
        places = np.searchsorted(known, sets.indices).clip(max=len(known) - 1)  # (entries,)
        is_known = (known[places] == sets.indices).astype(np.float32)
        common = sparse.csr_array((is_known, places, sets.indptr), shape=(len(chunk), len(known)))
        common.eliminate_zeros()
        intersections = (common @ by_shingle).toarray()  # (chunk, originals)
        unions = np.diff(sets.indptr)[:, None] + original_sizes - intersections
        is_repeat[chunk] = (intersections / unions >= LEAST_JACCARD).any(axis=1)
    return is_repeat


def _similar_pairs(words: Words, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the earlier and the later position in `rows` of enough pairs to link each group of near-duplicates."""
    with_words = np.flatnonzero(words.lengths(rows))
    if len(with_words) < 2:
        return with_words[:0], with_words[:0]
    find_pairs = _exact_pairs if len(with_words) <= MOST_EXACT_ROWS else _minhash_pairs
    earlier, later = find_pairs(words, rows[with_words])
    return with_words[earlier], with_words[later]


def _shingles(words: Words, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the 32-bit hashes of the rows' shingles, two for each word, and the offset at which each row's begin."""
    chosen = words.take(rows)
    singles = scramble(words.keys[chosen.ids])  # (words,)
    pairs = scramble(singles * MULTIPLIER + np.roll(singles, -1))  # (words,) each word with the next
    last_words = chosen.offsets[1:] - 1
    pairs[last_words] = singles[last_words]  # A text's last word starts no pair.
    interleaved = np.c_[singles, pairs].ravel()
    return (interleaved >> 32).astype(np.uint32), 2 * chosen.offsets


def _shingle_sets(words: Words, rows: np.ndarray) -> sparse.csr_array:
    """Return (rows, 2**32), with a 1 for each shingle that a text has."""
    shingles, offsets = _shingles(words, rows)
    ones = np.ones(len(shingles), np.float32)
    sets = sparse.csr_array((ones, shingles.astype(np.int64), offsets), shape=(len(rows), 2**32))
    sets.sum_duplicates()
    sets.data[:] = 1
    return sets


def _exact_pairs(words: Words, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sets = _shingle_sets(words, rows)
    _, columns = np.unique(sets.indices, return_inverse=True)
    sets = sparse.csr_array((sets.data, columns, sets.indptr))  # (rows, shingles that occur)
    sizes = np.diff(sets.indptr)  # (rows,)
    intersections = (sets @ sets.T).toarray()  # (rows, rows)
    unions = sizes[:, None] + sizes - intersections
    earlier, later = np.nonzero(np.triu(intersections / unions >= LEAST_JACCARD, 1))
    return earlier, later


def _minhash_pairs(words: Words, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    chunks = [_band_keys(words, rows[start : start + CHUNK]) for start in range(0, len(rows), CHUNK)]
    proposed = np.empty(0, np.int64)  # (pairs,) each as earlier * len(rows) + later, sorted
    for band_keys in np.concatenate(chunks, axis=1):
        earlier, later = _pairs_in_buckets(band_keys)
        proposed = np.union1d(proposed, earlier * len(rows) + later)
    earlier, later = np.divmod(proposed, len(rows))

    confirmed = np.zeros(len(proposed), bool)
    for start in range(0, len(proposed), CHUNK):
        chunk = slice(start, start + CHUNK)
        left = _shingle_sets(words, rows[earlier[chunk]])
        right = _shingle_sets(words, rows[later[chunk]])
        intersections = np.diff(left.multiply(right).indptr)  # (pairs in the chunk,)
        unions = np.diff(left.indptr) + np.diff(right.indptr) - intersections
        confirmed[chunk] = intersections / unions >= LEAST_JACCARD
    return earlier[confirmed], later[confirmed]


def _band_keys(words: Words, rows: np.ndarray) -> np.ndarray:
    """Return (bands, rows). Texts with the same key in a band are in one bucket."""
    shingles, offsets = _shingles(words, rows)
    keys = np.zeros((BANDS, len(rows)), np.uint64)
    for band, odd_numbers in enumerate(_ODD_NUMBERS):
        for odd_number in odd_numbers:
            min_hashes = np.minimum.reduceat(shingles * odd_number, offsets[:-1])  # (rows,)
            keys[band] = keys[band] * MULTIPLIER + min_hashes
    return keys


def _pairs_in_buckets(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each text with its bucket's first, and with those just before it. While it is cheap, that is all of them."""
    order = np.argsort(keys, kind="stable")
    sorted_keys = keys[order]
    followers = np.flatnonzero(sorted_keys[1:] == sorted_keys[:-1]) + 1  # places in `order` that start no bucket
    bucket_starts = np.searchsorted(sorted_keys, sorted_keys[followers])  # (followers,)

    affordable_steps = max(PAIRS_PER_BAND // max(len(followers), 1), 1)
    useful_steps = (followers - bucket_starts).max(initial=0)
    partners = [bucket_starts]
    for step in range(1, min(affordable_steps, useful_steps) + 1):
        partners.append(np.maximum(followers - step, bucket_starts))
    return order[np.concatenate(partners)], order[np.tile(followers, len(partners))]
