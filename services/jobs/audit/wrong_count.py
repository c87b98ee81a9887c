"""Estimate how many labels are wrong from what people have checked. This needs no assumption of random slips."""

import numpy as np

from ...finishing.intervals import exact_interval
from .result import WrongCount

LEAST_CHECKED = 20
# Clean labels of the hardest texts get contradicted too, so a model's errors must pass its disagreements by this much.
MARGIN = 0.02


def from_validation(is_right: np.ndarray, disagreement: float, count: int) -> WrongCount:
    """A model repeats the systematic errors of its labels, so its error on trusted labels is about theirs.

    The two cannot differ by more than the model disagrees with those labels, which gives the range.
    """
    error = exact_interval(~is_right)
    return WrongCount(
        estimate=round(count * (error.estimate or 0)),
        low=int(count * max(error.low - disagreement, 0)),
        high=round(count * min(error.high + disagreement, 1)),
        items=len(is_right),
        basis="validation",
    )


def is_worse_on_validation(is_right: np.ndarray, disagreement: float) -> bool:
    return len(is_right) >= LEAST_CHECKED and exact_interval(~is_right).low > disagreement + MARGIN


def from_reviews(reviewed_doubt: np.ndarray, was_wrong: np.ndarray, other_doubt: np.ndarray) -> WrongCount:
    """A label's doubt is the model's chance that it is not the true class."""
    count, rate = len(other_doubt), exact_interval(was_wrong)
    estimate, low, high = count * np.mean(was_wrong), count * rate.low, count * rate.high
    gap = reviewed_doubt.mean() - other_doubt.mean() if count else 0
    if abs(gap) > 3 * np.r_[reviewed_doubt, other_doubt].std() / np.sqrt(len(was_wrong)):
        # The reviews were no random draw. Errors are taken to follow the doubt, and only one end of the range holds.
        estimate = min(was_wrong.sum() * other_doubt.sum() / max(reviewed_doubt.sum(), 1), count)
        low, high = (0, max(high, estimate)) if gap > 0 else (min(low, estimate), count)
    return WrongCount(estimate=round(estimate), low=int(low), high=round(high), items=len(was_wrong), basis="reviews")
