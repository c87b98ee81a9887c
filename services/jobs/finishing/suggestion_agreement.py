"""How often the items' suggestions agree with people.

The texts that people read are the hardest, so the plain share among those would be far too low. Each group of texts is
judged by the best evidence for it: its own labels, its checks, or the loop's model.
"""

import numpy as np

from ...dataset.snapshot import NO_LABEL
from ...finishing.intervals import Interval, exact_interval
from ...finishing.people import sum_of
from .pool_loop import PoolLoop


def suggestion_agreement(loop: PoolLoop) -> Interval | None:
    """Estimate it over all the texts that have a suggestion, or give None until people have read one of them."""
    snapshot, answers = loop.snapshot, loop.draft_answers
    has_one = answers.is_counted & (snapshot.suggestions != NO_LABEL)
    is_compared, agrees = has_one & ~answers.is_open, snapshot.suggestions == snapshot.labels
    if not is_compared.any():
        return None

    groups = []  # (estimate, low, high) of the texts that agree, in each
    is_left = has_one.copy()  # in no group so far
    for part in loop.work.loop.standing_parts:
        checks = part.checks[is_compared[part.checks]]
        if part.looked_in is not None and len(checks):
            groups.append(is_left[part.order].sum() * exact_interval(agrees[checks]).as_array())
            is_left[part.order] = False
    groups.append(np.full(3, (is_left & is_compared & agrees).sum()))
    foreseen = loop.stored.state.outlook.suggestion_accuracy or _at_least(exact_interval(agrees[is_compared]))
    groups.append((is_left & ~is_compared).sum() * foreseen.as_array())

    estimate, low, high = (sum_of(groups) / has_one.sum()).clip(0, 1)
    return Interval(estimate=estimate, low=low, high=high, items=int(is_compared.sum()))


def _at_least(share: Interval) -> Interval:
    """Without a model to judge them, the unread texts may be any amount easier than those that were picked."""
    return share.model_copy(update={"high": 1})
