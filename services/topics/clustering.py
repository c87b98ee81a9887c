"""Put texts into topics, with k-means on vectors that have been moved toward their nearest neighbours.

The topics are learned from a sample. Every other text joins the nearest one, so the time grows in step with the pool.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..text.corpus import Corpus
from ..text.embeddings import VectorsOfRows, unit_rows
from ..text.tfidf import count_matrix
from .space import topic_space

SAMPLE_SIZE = 12_000
ROWS_PER_BLOCK, ROWS_PER_SEARCH = 8192, 1024
NEIGHBOURS, SMOOTHING_STEPS = 10, 3
RESTARTS = 3
MOST_READABLE_TOPICS, MOST_TOPICS = 30, 500
TYPICAL_TEXTS = 5


@dataclass(frozen=True)
class Topics:
    """They are numbered from 0, the largest first, and none is empty."""

    numbers: np.ndarray  # (rows,) each row's topic
    typical_rows: list[np.ndarray]  # for each topic, a few rows with different texts, the most typical first


def readable_count(text_count: int) -> int:
    """Return a number of topics that a person can read through: 5 for 100 texts, 16 for 1,000, and 30 at most."""
    return int(np.clip(round(np.sqrt(text_count) / 2), min(text_count, 2), MOST_READABLE_TOPICS))


def find_topics(
    corpus: Corpus, rows: np.ndarray, vectors_of: VectorsOfRows, count: int | None = None, seed: int = 0
) -> Topics:
    """There are fewer than `count` topics only if there are fewer different vectors. Copies of a text share a topic.

    The topics do not depend on the order of `rows`.
    """
    if not len(rows):
        return Topics(np.empty(0, int), [])
    # In the order of their hashes, the first texts are a fair sample.
    _, firsts, text_numbers = np.unique(corpus.text_hashes[rows], return_index=True, return_inverse=True)
    distinct = rows[firsts]  # (texts,)
    sample = distinct[:SAMPLE_SIZE]
    directions_of = topic_space(corpus, sample, vectors_of)
    directions = directions_of(sample)  # (sample, dimensions)

    count = min(count or readable_count(len(distinct)), len(sample))
    sample_clusters = _k_means(_smoothed(directions, count), count, seed)
    members = [np.flatnonzero(sample_clusters == cluster) for cluster in np.unique(sample_clusters)]
    centres = unit_rows(np.array([directions[own].mean(axis=0) for own in members]))  # (clusters, dimensions)

    clusters = np.empty(len(distinct), int)
    clusters[: len(sample)] = np.unique(sample_clusters, return_inverse=True)[1]
    others = len(sample) + np.argsort(distinct[len(sample) :])  # In the pool's order, each segment is read once.
    for start in range(0, len(others), ROWS_PER_BLOCK):
        block = others[start : start + ROWS_PER_BLOCK]
        clusters[block] = (directions_of(distinct[block]) @ centres.T).argmax(axis=1)
        corpus.progress.advance(start / len(others))

    row_clusters = clusters[text_numbers]
    by_size = np.argsort(-np.bincount(row_clusters), kind="stable")
    typical = [
        sample[members[cluster][_typical(directions[members[cluster]], centres[cluster])]] for cluster in by_size
    ]
    return Topics(np.argsort(by_size)[row_clusters], typical)


def nearest_neighbours(directions: np.ndarray, neighbours: int) -> sparse.csr_array:
    """Return (texts, texts), with a 1 for each text's nearest others."""
    size = len(directions)
    nearest = np.empty((size, neighbours), int)
    for start in range(0, size, ROWS_PER_SEARCH):
        similarities = directions[start : start + ROWS_PER_SEARCH] @ directions.T  # (block, texts)
        np.fill_diagonal(similarities[:, start:], -np.inf)
        nearest[start : start + ROWS_PER_SEARCH] = np.argpartition(similarities, -neighbours, axis=1)[:, -neighbours:]
    return count_matrix(nearest.ravel(), np.arange(size + 1) * neighbours, size)


def _smoothed(directions: np.ndarray, count: int) -> np.ndarray:
    """Mix each vector half and half with its nearest, which removes much of what is peculiar to one text."""
    size = len(directions)
    neighbours = min(NEIGHBOURS, size // (2 * count))  # More would reach across small topics.
    if neighbours < 2:
        return directions
    links = nearest_neighbours(directions, neighbours)
    links = links + links.T
    link_counts = links.sum(axis=1)[:, None]

    mixed = directions
    for _ in range(SMOOTHING_STEPS):
        mixed = unit_rows(mixed + links @ mixed / link_counts)
    return mixed


def _k_means(vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    # This import takes most of a second, which the API and a worker's start should not pay.
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    # With one thread, the sums are rounded alike on every machine.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # It warns of fewer different vectors than clusters.
        return KMeans(count, n_init=RESTARTS, random_state=seed).fit_predict(vectors)


def _typical(directions: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Return the positions of a few texts near the centre."""
    return np.argsort(-(directions @ centre), kind="stable")[:TYPICAL_TEXTS]
