"""What follows an encoder's transformer: pooling, and dense layers. The names are those of sentence-transformers."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit, ndtr

# Each takes the states, (texts, length, dimensions), and their positions from 1, (length,).
POOLINGS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "cls": lambda states, _: states[:, 0],
    "max": lambda states, _: states.max(axis=1),
    "mean": lambda states, _: states.mean(axis=1),
    "mean_sqrt_len_tokens": lambda states, positions: states.sum(axis=1) / len(positions) ** 0.5,
    "weightedmean": lambda states, positions: np.average(states, axis=1, weights=positions),
    "lasttoken": lambda states, _: states[:, -1],
}
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Identity": lambda values: values,
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0),
    "GELU": lambda values: values * ndtr(values),
    "SiLU": lambda values: values * expit(values),
    "Sigmoid": expit,
}


def pool(states: np.ndarray, modes: str, skipped: int = 0) -> np.ndarray:
    """From (texts, length, dimensions) with no padding to (texts, modes * dimensions), without the first tokens."""
    length = states.shape[1]
    start = min(skipped, length - 1)  # An empty text may have no token but the prompt's.
    positions = np.arange(start + 1, length + 1)
    return np.hstack([POOLINGS[mode](states[:, start:], positions) for mode in modes.split("+")])


class DenseLayer:
    def __init__(self, folder: Path, activation: str) -> None:
        arrays = load_file(folder / "model.safetensors")
        self._weights, self._bias = arrays["linear.weight"], arrays.get("linear.bias", 0)
        self._activation = ACTIVATIONS[activation]

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return self._activation(np.einsum("ij,kj->ik", vectors, self._weights) + self._bias)
