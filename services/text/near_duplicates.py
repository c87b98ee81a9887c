"""Texts that share most of their words and word pairs.

Up to a thousand are compared exactly. Among more, MinHash proposes pairs, and an exact count confirms them.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from entropick.services.store.snapshots import scramble
from entropick.services.text.word_keys import ODD
from entropick.services.text.words import Words

LEAST_JACCARD = 0.7
# A pair at the threshold shares a band 999 times in 1,000.
BANDS, BAND_HASHES = 16, 3
EXACT_ROWS = 1000
CHUNK = 4096
PAIRS_A_BAND = 20_000
_MULTIPLIERS = np.random.default_rng(0).integers(2**31, size=(BANDS, BAND_HASHES), dtype=np.uint32) * 2 + 1


def _shingles(words: Words, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hashes of the rows' words and word pairs, and the offsets of each row's."""
    chosen = words.take(rows)
    singles = scramble(words.keys[chosen.ids])
    pairs = scramble(singles * ODD + np.roll(singles, -1))
    lasts = chosen.offsets[1:] - 1
    pairs[lasts] = singles[lasts]
    return (np.c_[singles, pairs].ravel() >> 32).astype(np.uint32), 2 * chosen.offsets


def _band_keys(words: Words, rows: np.ndarray) -> np.ndarray:
    shingles, offsets = _shingles(words, rows)
    keys = np.zeros((BANDS, len(rows)), np.uint64)
    for band, multipliers in zip(keys, _MULTIPLIERS, strict=True):
        for multiplier in multipliers:
            band[:] = band * ODD + np.minimum.reduceat(shingles * multiplier, offsets[:-1])
    return keys


def _jaccard(words: Words, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    sets = []
    for rows in (left, right):
        shingles, offsets = _shingles(words, rows)
        cells = np.sort(np.repeat(np.arange(len(rows)), np.diff(offsets)) << 32 | shingles)
        sets.append(cells[np.diff(cells, prepend=-1) > 0])
    shared = np.bincount(np.intersect1d(sets[0], sets[1], assume_unique=True) >> 32, minlength=len(left))
    return shared / (np.bincount(sets[0] >> 32) + np.bincount(sets[1] >> 32) - shared)


def _all_pairs(words: Words, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    shingles, offsets = _shingles(words, rows)
    columns = np.unique(shingles, return_inverse=True)[1]
    sets = sparse.csr_array((np.ones(len(columns), np.float32), columns, offsets))
    sets.sum_duplicates()
    sets.data[:] = 1
    shared, sizes = (sets @ sets.T).toarray(), np.diff(sets.indptr)
    return np.nonzero(np.triu(shared / (sizes[:, None] + sizes - shared) >= LEAST_JACCARD, 1))


def _pairs(words: Words, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions in `rows`, the earlier and the later. They link each group, and are far fewer than all its pairs."""
    worded = np.flatnonzero(words.lengths(rows))
    if len(worded) < 2:
        return worded[:0], worded[:0]
    rows = rows[worded]
    if len(rows) <= EXACT_ROWS:
        earlier, later = _all_pairs(words, rows)
        return worded[earlier], worded[later]
    keys = np.concatenate([_band_keys(words, rows[start : start + CHUNK]) for start in range(0, len(rows), CHUNK)], 1)
    proposed = np.empty(0, np.int64)
    for band in keys:
        order = np.argsort(band, kind="stable")
        later = np.flatnonzero(band[order[1:]] == band[order[:-1]]) + 1
        first = np.searchsorted(band[order], band[order[later]])
        # Each is paired with its bucket's first and with those just before it: all of them, while that is cheap.
        steps = range(1, min(max(PAIRS_A_BAND // max(len(later), 1), 1), (later - first).max(initial=0)) + 1)
        partners = [order[np.maximum(later - step, first)] << 32 | order[later] for step in steps]
        proposed = np.sort(np.concatenate([proposed, order[first] << 32 | order[later], *partners]))
        proposed = proposed[np.diff(proposed, prepend=-1) > 0]
    confirmed = [
        part[_jaccard(words, rows[part >> 32], rows[part & 0xFFFFFFFF]) >= LEAST_JACCARD]
        for part in np.split(proposed, range(CHUNK, len(proposed), CHUNK))
        if len(part)
    ]
    pairs = np.concatenate([proposed[:0], *confirmed])
    return worded[pairs >> 32], worded[pairs & 0xFFFFFFFF]


def group_numbers(words: Words, rows: np.ndarray) -> np.ndarray:
    """For each row, a number that it shares with its near-duplicates, and with theirs."""
    earlier, later = _pairs(words, rows)
    links = sparse.coo_array((np.ones(len(earlier), bool), (earlier, later)), shape=(len(rows), len(rows)))
    return connected_components(links, directed=False)[1]


def repeats(words: Words, rows: np.ndarray) -> np.ndarray:
    """Whether each row is a near-duplicate of an earlier one that is itself no repeat."""
    repeated = np.zeros(len(rows), bool)
    while True:  # crowded buckets hide pairs, which show once the first repeats are gone
        kept = np.flatnonzero(~repeated)
        earlier, later = _pairs(words, rows[kept])
        if not len(later):
            return repeated
        for first, second in zip(kept[earlier].tolist(), kept[later].tolist(), strict=True):
            repeated[second] |= not repeated[first]
