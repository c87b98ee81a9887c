"""Return each class an equal number of picks."""

import numpy as np

from .candidates import Candidates, PickFunction


def equal_quotas(available: np.ndarray, size: int) -> np.ndarray:
    """Split `size` evenly among the classes. What a small class cannot use goes to the others."""
    quotas = np.zeros_like(available)  # (classes,)
    for done, number in enumerate(np.argsort(available, kind="stable")):
        even_quota = (size - quotas.sum()) // (len(available) - done)
        quotas[number] = min(available[number], even_quota)
    return quotas


def pick_balanced(pick: PickFunction, candidates: Candidates, size: int) -> np.ndarray:
    """Run a strategy within each class. The classes take turns in the ranking, so that its head is balanced too."""
    quotas = equal_quotas(np.bincount(candidates.classes), size)
    picks, ranks = [], []
    for number in np.flatnonzero(quotas):
        members = np.flatnonzero(candidates.classes == number)
        quota = int(quotas[number])
        picks.append(members[pick(candidates.take(members), quota)])
        ranks.append(np.arange(quota))
    rank_in_class = np.concatenate(ranks)  # (size,)
    interleaved = np.argsort(rank_in_class, kind="stable")
    return np.concatenate(picks)[interleaved]
