"""Give each class an equal number of picks."""

import math
from collections.abc import Callable

import numpy as np

from .candidates import Candidates, PickFunction


def weighted_quotas(
    available: np.ndarray, shares: np.ndarray, size: int, rounded: Callable[[float], int] = round
) -> np.ndarray:
    """Split `size` among the classes in proportion to `shares`. What a small class cannot use goes to the others."""
    quotas, is_waiting = np.zeros_like(available), np.ones(len(available), bool)  # (classes,) each
    for number in np.argsort(available / shares, kind="stable"):
        due = (size - quotas.sum()) * shares[number] / shares[is_waiting].sum()
        quotas[number] = min(available[number], rounded(due))
        is_waiting[number] = False
    return quotas


def equal_quotas(available: np.ndarray, size: int) -> np.ndarray:
    """Where `size` does not divide evenly, the largest classes get one more."""
    return weighted_quotas(available, np.ones(len(available)), size, math.floor)


def pick_balanced(pick: PickFunction, candidates: Candidates, size: int) -> np.ndarray:
    """Run a strategy within each class. The classes take turns in the ranking, so that its head is balanced too."""
    quotas = equal_quotas(np.bincount(candidates.classes), size)
    picks = []
    for number in np.flatnonzero(quotas):
        members = np.flatnonzero(candidates.classes == number)
        picks.append(members[pick(candidates.take(members), int(quotas[number]))])
    return interleave(*picks)


def interleave(*rankings: np.ndarray) -> np.ndarray:
    """Take the first of each ranking, then the second of each, and so on."""
    ranks = np.concatenate([np.arange(len(ranking)) for ranking in rankings])
    in_turns = np.argsort(ranks, kind="stable")
    return np.concatenate(rankings)[in_turns]
