"""What the unlabeled pool says about its vectors. All of it is linear, so a model holds no text and no neighbour."""

import re
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ...text.embeddings import unit_rows

SAMPLE_SIZE, LEAST_TO_SMOOTH = 3000, 300
NEIGHBOURS = 10
SMOOTHING_PENALTY = 0.15
# A class's direction moves this many times to the centre of the texts that it attracts. Its name keeps some of the say.
REFINEMENTS, SHARPNESS, NAME_WEIGHT = 6, 3, 0.3


@dataclass(frozen=True)
class PoolShape:
    centre: np.ndarray  # (dimensions,)
    smoothing: np.ndarray  # (dimensions, dimensions) takes a centred vector toward its neighbours in the pool
    name_weights: np.ndarray  # (dimensions, classes) from a centred vector to scores with a deviation of about 1

    def smoothed(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.smoothing

    def name_scores(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.name_weights


def learn_shape(sample: np.ndarray, name_vectors: np.ndarray) -> PoolShape:
    """`sample` is (texts, dimensions). `name_vectors` is (classes, dimensions), with zeros for a meaningless name."""
    centre = sample.mean(axis=0)
    centred = sample - centre
    smoothing = _smoothing(centred) if len(sample) >= LEAST_TO_SMOOTH else np.eye(len(centre), dtype=np.float32)
    mean_square = np.square(centred @ smoothing).sum(axis=1).mean()
    return PoolShape(
        centre, smoothing / np.sqrt(max(mean_square, np.float32(1e-3))), _name_weights(centred, name_vectors)
    )


def _smoothing(centred: np.ndarray) -> np.ndarray:
    """Mix each vector half and half with its nearest, twice, and find the linear map that comes closest to that."""
    count, dimensions = centred.shape
    directions = unit_rows(centred)
    similarities = directions @ directions.T  # (texts, texts)
    np.fill_diagonal(similarities, -np.inf)
    nearest = np.argpartition(similarities, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
    weights = np.full(nearest.size, 1 / NEIGHBOURS, np.float32)
    averaging = sparse.csr_array((weights, nearest.ravel(), np.arange(count + 1) * NEIGHBOURS), shape=(count, count))

    mixed = centred
    for _ in range(2):
        mixed = (mixed + averaging @ mixed) / 2
    gram = (centred.T @ centred).astype(np.float64)
    penalty = SMOOTHING_PENALTY * np.trace(gram) / dimensions + 1e-6
    return np.linalg.solve(gram + penalty * np.eye(dimensions), centred.T @ mixed).astype(np.float32)


def _name_weights(centred: np.ndarray, name_vectors: np.ndarray) -> np.ndarray:
    is_meaningful = np.abs(name_vectors).sum(axis=1) > 0  # (classes,)

    def standardized(directions: np.ndarray) -> np.ndarray:
        """From (classes, dimensions) to weights under which the meaningful classes' scores have a deviation of 1."""
        weights = unit_rows(directions * is_meaningful[:, None]).T
        deviation = (centred @ weights).std(axis=0)[is_meaningful].mean()
        return weights / max(deviation, np.float32(1e-3))

    if not is_meaningful.any():
        return name_vectors.T
    # What all the names have in common says nothing about how the classes differ.
    common = name_vectors[is_meaningful].mean(axis=0) if is_meaningful.sum() > 1 else 0
    weights = from_names = standardized(name_vectors - common)
    for _ in range(REFINEMENTS if len(centred) >= LEAST_TO_SMOOTH else 0):
        memberships = softmax(SHARPNESS * (centred @ weights), axis=1)  # (texts, classes)
        weights = NAME_WEIGHT * from_names + (1 - NAME_WEIGHT) * standardized(memberships.T @ centred)
    return weights.astype(np.float32)


def name_phrases(names: list[str]) -> list[str]:
    """Turn each name into words. One such as `c1` or `LABEL_0` has none that could tell it from the others."""
    spaced = [re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower() for name in names]
    words = [[word for word in re.split(r"[\W\d_]+", name) if len(word) > 1 or not word.isascii()] for name in spaced]
    in_all = set(words[0]).intersection(*words) if len(names) > 1 else set()
    phrases = ["" if set(own) <= in_all else " ".join(own) for own in words]
    # "spam" and "not spam" differ, though the one has only words of the other.
    phrases = [phrase or (" ".join(own) if any(phrases) else "") for phrase, own in zip(phrases, words, strict=True)]
    # "2 stars" and "5 stars" differ only in what was dropped.
    in_full = [name.replace("_", " ") for name in spaced]
    return [
        full if phrase and phrases.count(phrase) > 1 else phrase for phrase, full in zip(phrases, in_full, strict=True)
    ]
