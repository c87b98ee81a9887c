"""Test whether enough of a class has been found. The test may be asked after every text.

It takes each pick to be at least as likely to be of the class as a uniform draw is. A long stretch with few finds then
shows that few are missing. Each find starts another stretch, which is another chance to stop too early, and the test
pays for all those chances at once.
"""

import math
from bisect import bisect_left

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import gammaln, xlog1py, xlogy

from ..errors import counted
from .evidence import Evidence

# Two stretches are tested: since the last find, and since a few finds before that, which outlasts a straggler. This
# gives each one's finds, and its part of the risk.
STRETCHES = {0: 0.7, 3: 0.3}


class Recall(BaseModel):
    found: int = Field(description="The items that are labeled with the class.")
    target: float = Field(description="The recall that was asked for.")
    confidence: float
    reached: bool = Field(
        description="Whether the labels so far show that recall, with that confidence. True once no candidate is left.",
    )
    detail: str
    unread: int = Field(description="The candidates that are left.")
    more_to_read: int = Field(description="The texts to read until it is reached, if none of them has the class.")


def more_to_read(evidence: Evidence, found: int, unread: int, recall: float, confidence: float) -> int:
    """Return how many more texts must bring nothing to show the recall. 0 means that it is shown."""
    if _fewest_missing(found, recall) > unread:
        return 0
    starts = np.flatnonzero(evidence.is_target)[::-1] + 1  # of the stretches with 0, 1, 2 … finds

    def more_for_stretch(finds: int, allowed_risk: float) -> int:
        start = starts[finds] if finds < len(starts) else 0
        unsearched = np.prod(1 - evidence.chances[start:])
        # More finds excuse more missing texts. An outside find does so only for the reading that came after it.
        outside_count = int((evidence.outside_finds >= start).sum())
        missing = _fewest_missing(max(found - outside_count, 0), recall)

        def is_enough(more: int) -> bool:
            return _risk(1 - unsearched * (1 - more / unread), finds, missing) <= allowed_risk

        return bisect_left(range(unread - _fewest_missing(found, recall) + 1), True, key=is_enough)

    return min(more_for_stretch(finds, part * (1 - confidence)) for finds, part in STRETCHES.items())


def _fewest_missing(found: int, recall: float) -> int:
    """Return the fewest unfound texts with which the recall would not be met."""
    return math.floor(found / recall + 1e-9) + 1 - found


def _risk(searched: float, finds: int, missing: int) -> float:
    """Bound the chance of ever searching this fraction with so few finds, while `missing` or more stay unfound.

    That chance is binomial for each number that may stay unfound. The sum over all those numbers has a closed form.
    """
    if searched <= 0:
        return 1
    present, counts = finds + missing, np.arange(finds + 1)
    log_ways = gammaln(present + 1) - gammaln(counts + 1) - gammaln(present - counts + 1)
    chances = np.exp(log_ways + xlogy(counts, searched) + xlog1py(present - counts, -searched))  # (finds + 1,)
    return float((finds + 1 - counts) @ chances / searched)


def judge_recall(evidence: Evidence, found: int, unread: int, recall: float, confidence: float) -> Recall:
    more = more_to_read(evidence, found, unread, recall, confidence)
    goal = f"{100 * recall:g}% of the class"
    if not unread:
        detail = f"Every text has been read or skipped, and {counted(found, 'was', 'were')} found."
    elif not more:
        detail = (
            f"With {100 * confidence:g}% confidence, the {counted(found, 'find is', 'finds are')} at least {goal}. "
            f"You can leave {counted(unread, 'text')} unread."
        )
    else:
        detail = (
            f"{found:,} found so far. To show that this is {goal}, read about {more:,} more of the "
            f"{counted(unread, 'text')} left. Further finds change that number."
        )
    numbers = {"found": found, "unread": unread, "more_to_read": more}
    return Recall(**numbers, target=recall, confidence=confidence, reached=not more, detail=detail)
