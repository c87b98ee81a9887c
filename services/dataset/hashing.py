"""Mix 64-bit hashes, to order rows at random by their content."""

import numpy as np


def scramble(values: np.ndarray) -> np.ndarray:
    """Apply SplitMix64's finalizer, a one-to-one map of uint64 whose results look random."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)
