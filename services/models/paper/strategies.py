"""The paper's four strategies. Each gives positions among the candidates, the best first.

The candidates come in a seeded random order, so taking the first of equal entropies breaks ties at random.
"""

import numpy as np

from ..ranking import lowest


def random(size: int) -> np.ndarray:
    return np.arange(size)


def min_entropy(entropies: np.ndarray, size: int) -> np.ndarray:
    return lowest(entropies, size)


def max_entropy(entropies: np.ndarray, size: int) -> np.ndarray:
    return lowest(-entropies, size)


def mixed_entropy(entropies: np.ndarray, size: int, uncertain_fraction: float) -> np.ndarray:
    """Take the most confident candidates, and fill a fraction of the batch with the least confident."""
    uncertain_count = int(size * uncertain_fraction + 0.5)
    by_entropy = np.argsort(entropies, kind="stable")
    confident = by_entropy[: size - uncertain_count]
    uncertain = by_entropy[::-1][:uncertain_count]
    return np.r_[confident, uncertain]
