"""Give each class an equal number of picks."""

import numpy as np

from .candidates import Candidates, PickFunction


def equal_quotas(available: np.ndarray, size: int) -> np.ndarray:
    """Split `size` evenly among the classes. What a small class cannot use goes to the others."""
    quotas = np.zeros_like(available)  # (classes,)
    for done, number in enumerate(np.argsort(available, kind="stable")):
        even_quota = (size - quotas.sum()) // (len(available) - done)
        quotas[number] = min(available[number], even_quota)
    return quotas


def weighted_quotas(available: np.ndarray, shares: np.ndarray, size: int) -> np.ndarray:
    """Like `equal_quotas`, but in proportion to `shares`."""
    quotas, is_waiting = np.zeros_like(available), np.ones(len(available), bool)
    for number in np.argsort(available / shares, kind="stable"):
        due = (size - quotas.sum()) * shares[number] / shares[is_waiting].sum()
        quotas[number], is_waiting[number] = min(available[number], round(due)), False
    return quotas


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
