"""Find the best few of many scores."""

import numpy as np


def lowest(values: np.ndarray, size: int) -> np.ndarray:
    """Return the positions of the `size` lowest values, the lowest first. Equal values keep their order."""
    contenders = np.arange(len(values))
    if 0 < size < len(values):
        threshold = np.partition(values, size - 1)[size - 1]
        contenders = np.flatnonzero(values <= threshold)
    by_value = np.argsort(values[contenders], kind="stable")
    return contenders[by_value[:size]]
