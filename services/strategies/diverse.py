"""Strategies that spread a batch over the pool."""

import heapq

import numpy as np

from entropick.services.scoring.probabilities import probabilities
from entropick.services.strategies.candidates import lowest
from entropick.services.strategies.geometry import (
    Shortlist,
    on_shortlists,
    similarities,
    similarities_to,
    squared_lengths,
)
from entropick.services.strategies.posterior import LABEL_NOISE, posterior_of

TARGETS = 1000
EXPLORING_SHARE = 0.1


@on_shortlists
def coreset(shortlist: Shortlist, size: int) -> np.ndarray:
    """Again and again, the item farthest from all that are labeled or picked."""
    vectors = shortlist.vectors
    nearest = similarities(shortlist.labeled, vectors).max(axis=0, initial=-1)
    nearest[squared_lengths(vectors) == 0] = 2  # a text without words is far from all, and says nothing
    picks = []
    for _ in range(size):
        picks.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, similarities_to(vectors, picks[-1]))
        nearest[picks[-1]] = np.inf
    return np.array(picks)


@on_shortlists
def badge(shortlist: Shortlist, size: int) -> np.ndarray:
    """k-means++ seeding on last-layer gradients. A gradient is errors times vector, and is never multiplied out."""
    candidates, vectors = shortlist.candidates, shortlist.vectors
    errors = probabilities(candidates.logits)
    errors[np.arange(len(errors)), errors.argmax(axis=1)] -= 1
    lengths = squared_lengths(errors) * squared_lengths(vectors)
    generator = np.random.default_rng(candidates.seed)
    picks, distances = [int(lengths.argmax())], np.full(len(errors), np.inf)
    while len(picks) < size:
        last = picks[-1]
        products = (errors @ errors[last]) * similarities_to(vectors, last)
        distances = np.minimum(distances, np.maximum(lengths + lengths[last] - 2 * products, 1e-100))
        distances[last] = 0
        picks.append(int(generator.choice(len(distances), p=distances / distances.sum())))
    return np.array(picks)


@on_shortlists
def coverage(shortlist: Shortlist, size: int) -> np.ndarray:
    """Greedy facility location: each pick most raises the uncertain items' similarity to their nearest label."""
    weights = shortlist.uncertainty(2)
    targets = lowest(-weights, TARGETS)
    weights, vectors = weights[targets], shortlist.vectors[targets]
    alike = similarities(shortlist.vectors, vectors)
    covered = similarities(shortlist.labeled, vectors).max(axis=0, initial=0)
    # Gains only shrink, so one that still leads after an update leads them all.
    queue = [(-gain, position) for position, gain in enumerate((np.maximum(alike - covered, 0) @ weights).tolist())]
    heapq.heapify(queue)
    picks: list[int] = []
    while len(picks) < size:
        _, position = heapq.heappop(queue)
        entry = (-float(np.maximum(alike[position] - covered, 0) @ weights), position)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            picks.append(position)
            covered = np.maximum(covered, alike[position])
    return np.array(picks)


@on_shortlists
def variance_reduction(shortlist: Shortlist, size: int) -> np.ndarray:
    """Each pick's label most shrinks a Bayesian linear model's doubt about the uncertain items.

    That doubt needs no labels, so a whole batch can be planned. Labeling j lowers the variance at i by
    covariance(i, j)² / (variance(j) + noise).
    """
    weights = shortlist.uncertainty(2)
    targets = lowest(-weights, TARGETS)
    scale = np.sqrt(weights[targets])
    posterior = posterior_of(shortlist.vectors, shortlist.labeled, targets, scale)  # as it is before this batch
    variance, reach, explained = posterior.variance, posterior.reach, np.zeros((size, len(weights)), np.float32)
    own_weight = weights.copy()
    own_weight[targets] = 0  # a target's own variance is in `reach` already

    # A cold start ends with the parts of the pool that are still least known, or a small topic would lose to the
    # details of the large ones.
    cold = not shortlist.candidates.logits.shape[1]
    picks: list[int] = []
    for done in range(size):
        variance = np.maximum(variance, 0)  # rounding can take it below
        gains = (reach + own_weight * variance**2) / (variance + LABEL_NOISE)
        gains[picks] = -np.inf
        if cold and len(picks) >= size * (1 - EXPLORING_SHARE):
            gains[variance < variance[np.isfinite(gains)].max() / 2 - 1e-6] = -np.inf
        picks.append(pick := int(gains.argmax()))
        batch = explained[:done]
        news = (posterior.with_text(pick) - batch[:, pick] @ batch) / np.sqrt(variance[pick] + LABEL_NOISE)
        at_targets = news[targets] * scale
        overlap = posterior.with_targets(at_targets) - (batch[:, targets] @ (at_targets * scale)) @ batch
        reach += news * (news * (at_targets @ at_targets) - 2 * overlap)
        variance -= news**2
        explained[done] = news
    return np.array(picks)
