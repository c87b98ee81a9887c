"""Answer "how much can I drop?": find the smallest share that trains as well as the whole set."""

import math
from collections.abc import Mapping
from itertools import takewhile

import numpy as np

from .remedies import remedy_for
from .result import Cut, Gain, Remedy, Setup, Share, Trial
from .statistics import difference_across_folds, difference_on_one_sample

# The finished trials of each strategy and size, by repeat.
Groups = Mapping[tuple[str, int], list[Trial]]


def find_cut(groups: Groups, setup: Setup) -> Cut | None:
    """Give None unless the whole set was tried beside a part of it. All trials must be finished."""
    if setup.whole_size != setup.sizes[-1] or len(setup.sizes) == 1:
        return None

    def scores(strategy: str, size: int) -> list[float]:
        return [trial.score_in(setup.metric) for trial in groups[strategy, size]]

    # Random leaves nothing out at that size, whereas a strategy may drop the labels that it doubts.
    whole_scores = scores("random", setup.sizes[-1])
    compare = difference_across_folds if setup.folds else difference_on_one_sample
    shares = [
        Share(
            strategy=strategy,
            size=size,
            share=size / setup.sizes[-1],
            difference=compare(scores(strategy, size), whole_scores, setup.validation_items),
        )
        for strategy in setup.strategies
        for size in setup.sizes[:-1]
    ]
    return judge_shares(shares, float(np.mean(whole_scores)), setup)


def judge_shares(shares: list[Share], whole_score: float, setup: Setup) -> Cut:
    """`shares` rise in size within each strategy."""
    proven = [share for strategy in setup.strategies for share in _proven(shares, strategy, setup.tolerance)]
    smallest = min(proven, key=lambda share: (share.size, -share.difference.mean), default=None)
    open_shares = [
        share
        for share in shares
        if not _is_clearly_worse(share.difference, setup.tolerance) and (not smallest or share.size < smallest.size)
    ]
    hopeful = _most_hopeful(open_shares, setup.tolerance)
    within = f"within {100 * setup.tolerance:g} point{'' if setup.tolerance == 0.01 else 's'} of {setup.metric_name}"

    if smallest:
        text = (
            f"Keep {smallest.share:.0%}: picked by {smallest.strategy}, it trains as well as the whole set, {within}. "
            f"The difference is {smallest.difference.in_points}."
        )
        cut = Cut(verdict="found", smallest=smallest, whole_score=whole_score, shares=shares, text=text)
        if hopeful and hopeful.difference.mean >= -setup.tolerance:
            cut.remedy = _remedy(_widest_doubt(hopeful, shares), setup)
            cut.text += f" This cannot tell whether {hopeful.share:.0%} would do too. {cut.remedy.text}"
        return cut

    if hopeful is None:
        text = f"Keep it all: no share up to {shares[-1].share:.0%} trains as well as the whole set, {within}."
        return Cut(verdict="keep_all", whole_score=whole_score, shares=shares, text=text)

    doubt = _widest_doubt(hopeful, shares)
    remedy = _remedy(doubt, setup)
    text = (
        f"This cannot tell how much you can drop and stay {within}. {hopeful.share:.0%}, picked by {hopeful.strategy}, "
        f"differs from the whole set by {hopeful.difference.in_points}. {remedy.text}"
    )
    if doubt.low is not None:
        text += f" If you can spare {math.ceil(-1000 * doubt.low) / 10:g} points, {hopeful.share:.0%} is enough."
    return Cut(verdict="cannot_tell", whole_score=whole_score, shares=shares, remedy=remedy, text=text)


def _proven(shares: list[Share], strategy: str, tolerance: float) -> list[Share]:
    """Test from the largest share down, and stop at the first failure, so that many sizes add no lucky pass."""
    largest_first = [share for share in reversed(shares) if share.strategy == strategy]
    return list(takewhile(lambda share: _is_clearly_within(share.difference, tolerance), largest_first))


def _most_hopeful(shares: list[Share], tolerance: float) -> Share | None:
    """Give the smallest share whose mean is within the tolerance, or else the closest. Random comes last."""
    shares = [share for share in shares if share.strategy != "random"] or shares
    if likely := [share for share in shares if share.difference.mean >= -tolerance]:
        return min(likely, key=lambda share: share.size)
    return max(shares, key=lambda share: share.difference.mean, default=None)


def _widest_doubt(hopeful: Share, shares: list[Share]) -> Gain:
    """A larger share of the same strategy may be what stands in the way."""
    in_the_way = [share for share in shares if share.strategy == hopeful.strategy and share.size >= hopeful.size]
    return min((share.difference for share in in_the_way), key=lambda difference: difference.low or 0)


def _remedy(doubt: Gain, setup: Setup) -> Remedy:
    """The interval must shrink until it lies on one side of the tolerance. A mean right on it would never settle."""
    room = max(abs(doubt.mean + setup.tolerance), setup.tolerance / 2)
    return remedy_for(doubt, room, setup, repeats_help=bool(setup.folds))


def _is_clearly_within(difference: Gain, tolerance: float) -> bool:
    return difference.low is not None and difference.low >= -tolerance


def _is_clearly_worse(difference: Gain, tolerance: float) -> bool:
    return difference.high is not None and difference.high < -tolerance
