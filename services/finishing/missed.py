"""Estimate how many texts of each class the model gave another label.

A sample holds hardly any texts of a small class, so it says little about that. The estimate therefore starts from what
the model expected, and the checks move it. The range rests on the checks alone.
"""

import numpy as np
from scipy.special import gammaincinv

from .bounds import most_errors_unseen, unchecked_per_check
from .intervals import USUAL_CONFIDENCE
from .parts import Part

EXPECTATION_WEIGHT = 2  # The model's expectation counts as much as this many misses among the checks.


def missed_in(part: Part, found: np.ndarray, mended: np.ndarray, expected: np.ndarray, unread_count: int) -> np.ndarray:
    """Return (classes, 3) of estimate, low and high.

    By class, `found` counts the misses among the checks, and `mended` those among the other texts that people read.
    """
    per_check = max(unchecked_per_check(part.sizes), 1e-9)
    telling = np.maximum(found - mended / per_check, 0)  # the checks that stand for misses which are still there
    estimate = (EXPECTATION_WEIGHT + telling) / (EXPECTATION_WEIGHT / np.maximum(expected, 0.1) + 1 / per_check)
    low = np.zeros(len(found))
    low[found > 0] = gammaincinv(found[found > 0], 1 - USUAL_CONFIDENCE) * per_check - mended[found > 0]
    high = [most_errors_unseen(count, part.sizes, USUAL_CONFIDENCE, most=unread_count) for count in found.tolist()]
    return np.c_[estimate, np.minimum(low, estimate), np.maximum(high, estimate)].clip(0, unread_count)
