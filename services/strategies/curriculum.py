"""Pick a large training set. Clear examples teach the gist, but thousands of them are too narrow."""

import numpy as np

from .balance import pick_balanced
from .candidates import Candidates
from .teaching import teaching
from .variance_reduction import variance_reduction

TAUGHT = 500


def curriculum(candidates: Candidates, size: int) -> np.ndarray:
    taught = teaching(candidates, min(size, TAUGHT))
    if size <= TAUGHT:
        return taught
    others = np.setdiff1d(np.arange(len(candidates)), taught)

    def spread(one_class: Candidates, count: int) -> np.ndarray:
        # Without scores, no weight goes to the uncertain items, which would teach a new model the least.
        unscored = one_class.without_scores()
        taught_in_class = taught[candidates.classes[taught] == one_class.classes[0]]
        return variance_reduction(unscored.after_labeling(candidates.rows[taught_in_class]), count)

    return np.r_[taught, others[pick_balanced(spread, candidates.take(others), size - TAUGHT)]]
