"""Weigh guesses by how well they explain the labels."""

import numpy as np
from scipy.optimize import nnls

# A guess is taken at face value until about this many labels say otherwise.
PRIOR_LABELS = 1


def weights_near_one(inputs: np.ndarray, output: np.ndarray, example_count: int) -> np.ndarray:
    """Find weights of at least 0 for the rows of `inputs`, drawn toward 1 while the examples are few."""
    pull = np.sqrt(PRIOR_LABELS * np.square(inputs).sum(axis=1) / max(example_count, 1)) + 1e-6
    weights, _ = nnls(np.r_[inputs.T, np.diag(pull)], np.r_[output, pull])
    return weights
