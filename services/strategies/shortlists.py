"""Let a strategy that compares texts work on a few thousand at a time, so its memory does not grow with the pool."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

import numpy as np

from ..models.ranking import lowest
from ..text.geometry import Vectors, without_unused_terms
from .candidates import Candidates, PickFunction

SHORTLIST, MOST_UNCERTAIN = 3000, 500
PICKS_PER_BLOCK = 250
LABELED_KEPT = 1000


@dataclass(frozen=True)
class Shortlist:
    candidates: Candidates
    vectors: Vectors  # (candidates, dimensions)
    labeled_vectors: Vectors  # (labeled or picked texts, dimensions)

    def uncertainty(self) -> np.ndarray:
        """Weigh each candidate from near 0 to 1, by its certainty's rank, which needs no calibration.

        Without a model, every weight is 1.
        """
        certainty = self.candidates.certainty
        more_uncertain = np.searchsorted(np.sort(certainty), certainty)  # (candidates,) how many are less certain
        rank_fraction = (len(certainty) - more_uncertain) / len(certainty)
        return rank_fraction.astype(np.float32) ** 2


def on_shortlists(pick: Callable[[Shortlist, int], np.ndarray]) -> PickFunction:
    """Pick in blocks. Each block has candidates of its own, and counts the earlier blocks' picks as labeled."""

    @wraps(pick)
    def pick_in_blocks(candidates: Candidates, size: int) -> np.ndarray:
        block_count = math.ceil(size / PICKS_PER_BLOCK)
        picks = np.empty(0, int)
        for block in range(block_count):
            positions = shortlisted(candidates, np.arange(block, len(candidates), block_count))
            listed = candidates.take(positions)
            labeled_rows = np.r_[candidates.labeled_rows, candidates.rows[picks]][-LABELED_KEPT:]
            vectors = without_unused_terms(candidates.vectors(np.r_[listed.rows, labeled_rows]))
            shortlist = Shortlist(listed, vectors[: len(listed)], vectors[len(listed) :])
            block_size = len(range(block, size, block_count))
            picks = np.r_[picks, positions[pick(shortlist, block_size)]]
        return picks

    return pick_in_blocks


def shortlisted(candidates: Candidates, positions: np.ndarray, length: int = SHORTLIST) -> np.ndarray:
    """Keep the most uncertain of these positions, and a random sample of the others."""
    if len(positions) <= length:
        return positions
    is_listed = np.zeros(len(positions), bool)
    is_listed[lowest(candidates.certainty[positions], MOST_UNCERTAIN)] = True
    others = np.flatnonzero(~is_listed)  # The candidates' own order is random.
    is_listed[others[: length - MOST_UNCERTAIN]] = True
    return positions[is_listed]
