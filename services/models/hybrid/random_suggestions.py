"""Tell suggestions that have nothing to do with their texts, before any label is spent on finding that out."""

import numpy as np
from scipy.linalg import orth
from scipy.special import chdtrc

LEAST_TO_TELL, SAMPLE_SIZE = 300, 2000
LEAST_OF_OTHER_LABELS = 100  # beside the commonest. With fewer, the test misses even good suggestions of a rare class.
TEXTS_PER_DIRECTION = 10
CHANCE_TO_BE_FOOLED = 0.01


def are_enough_to_tell(labels: np.ndarray) -> bool:
    """`labels` is (texts,), the suggestions."""
    return len(labels) >= LEAST_TO_TELL and len(labels) - np.bincount(labels).max() >= LEAST_OF_OTHER_LABELS


def look_random(vectors: np.ndarray, suggested: np.ndarray) -> bool:
    """Test (texts, dimensions) against (texts, classes) bool for independence, by Pillai's trace."""
    directions = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0]
    directions = directions[:, : len(vectors) // TEXTS_PER_DIRECTION]  # (texts, the widest directions)
    contrasts = orth(suggested - suggested.mean(axis=0))  # (texts, about classes)
    correlations = directions.T @ contrasts
    chi_squared = len(vectors) * np.square(correlations).sum()
    return chdtrc(correlations.size, chi_squared) > CHANCE_TO_BE_FOOLED  # the chance of so large a value by luck
