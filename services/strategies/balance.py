"""Give each class an equal share of the picks."""

import numpy as np

from entropick.services.strategies.candidates import Candidates, Pick


def equal_shares(available: np.ndarray, size: int) -> np.ndarray:
    """Split `size` evenly. What a small class cannot use goes to the others."""
    shares = np.zeros_like(available)
    for done, index in enumerate(np.argsort(available, kind="stable")):
        shares[index] = min(available[index], (size - shares.sum()) // (len(available) - done))
    return shares


def pick_balanced(pick: Pick, candidates: Candidates, size: int) -> np.ndarray:
    """Run a strategy within each class. Classes take turns in the ranking, so its head is balanced too."""
    available = np.bincount(candidates.classes)
    picks, turns = [], []
    for number, share in enumerate(equal_shares(available, size).tolist()):
        if share:
            members = np.flatnonzero(candidates.classes == number)
            picks.append(members[pick(candidates.take(members), share)])
            turns.append(np.arange(share))
    return np.concatenate(picks)[np.argsort(np.concatenate(turns), kind="stable")]
