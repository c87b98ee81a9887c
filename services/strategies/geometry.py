"""What the strategies on vectors share. Each works on a shortlist, so its memory does not grow with the pool."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

import numpy as np
from scipy import sparse

from entropick.services.strategies.candidates import Candidates, Pick, Vectors, lowest

SHORTLIST, MOST_UNCERTAIN = 3000, 500
BLOCK_PICKS = 250
LABELED_KEPT = 1000
# Terms in over this share of the texts are multiplied as a dense matrix, which is then quicker.
DENSE_SHARE = 1 / 40


def similarities(left: Vectors, right: Vectors) -> np.ndarray:
    if not sparse.issparse(left):
        return left @ right.T
    common = np.bincount(right.indices, minlength=right.shape[1]) > DENSE_SHARE * right.shape[0] + 1
    products = (left[:, ~common] @ right[:, ~common].T).toarray()
    products += left[:, common].toarray() @ right[:, common].toarray().T
    return products


def dense_row(vectors: Vectors, position: int) -> np.ndarray:
    if not sparse.issparse(vectors):
        return vectors[position]
    entries = slice(*vectors.indptr[position : position + 2])
    row = np.zeros(vectors.shape[1], np.float32)
    row[vectors.indices[entries]] = vectors.data[entries]
    return row


def similarities_to(vectors: Vectors, position: int) -> np.ndarray:
    return vectors @ dense_row(vectors, position)


def squared_lengths(vectors: Vectors) -> np.ndarray:
    return (vectors * vectors).sum(axis=1) if sparse.issparse(vectors) else np.einsum("ij,ij->i", vectors, vectors)


def compact(vectors: Vectors) -> Vectors:
    """Without the terms that none of these texts has."""
    return (
        vectors[:, np.bincount(vectors.indices, minlength=vectors.shape[1]) > 0]
        if sparse.issparse(vectors)
        else vectors
    )


@dataclass(frozen=True)
class Shortlist:
    candidates: Candidates
    vectors: Vectors
    labeled: Vectors

    def uncertainty(self, power: float) -> np.ndarray:
        """From near 0 to 1, by rank, so that it needs no calibration. All 1 without a model."""
        margins = self.candidates.margin
        return ((len(margins) - np.searchsorted(np.sort(margins), margins)) / len(margins)).astype(np.float32) ** power


def on_shortlists(pick: Callable[[Shortlist, int], np.ndarray]) -> Pick:
    """Pick a block at a time, from a random sample and the most uncertain. Later blocks know the earlier picks."""

    @wraps(pick)
    def pick_in_blocks(candidates: Candidates, size: int) -> np.ndarray:
        blocks = -(-size // BLOCK_PICKS)
        picks = np.empty(0, int)
        for block in range(blocks):
            positions = np.arange(block, len(candidates), blocks)
            if len(positions) > SHORTLIST:
                listed = np.zeros(len(positions), bool)
                listed[lowest(candidates.margin[positions], MOST_UNCERTAIN)] = True
                listed[np.flatnonzero(~listed)[: SHORTLIST - MOST_UNCERTAIN]] = True
                positions = positions[listed]
            listing = candidates.take(positions)
            labeled = np.r_[candidates.labeled, candidates.rows[picks]][-LABELED_KEPT:]
            vectors = compact(candidates.vectors(np.r_[listing.rows, labeled]))
            shortlist = Shortlist(listing, vectors[: len(listing)], vectors[len(listing) :])
            picks = np.r_[picks, positions[pick(shortlist, len(range(block, size, blocks)))]]
        return picks

    return pick_in_blocks
