"""Strategies that spread a batch over the pool."""

import heapq

import numpy as np

from ..models.ranking import lowest
from ..text.geometry import similarities, similarities_to, squared_lengths
from .shortlists import Shortlist, on_shortlists

# A pick is judged by what it does for this many of the most uncertain candidates.
TARGETS = 1000


@on_shortlists
def coreset(shortlist: Shortlist, size: int) -> np.ndarray:
    """Again and again, take the candidate that is farthest from all labeled and picked texts."""
    vectors = shortlist.vectors
    nearest = similarities(shortlist.labeled_vectors, vectors).max(axis=0, initial=-1)  # (candidates,) a similarity
    nearest[squared_lengths(vectors) == 0] = 2  # A text without words is far from all others, and teaches nothing.
    picks = []
    for _ in range(size):
        pick = int(nearest.argmin())
        picks.append(pick)
        nearest = np.maximum(nearest, similarities_to(vectors, pick))
        nearest[pick] = np.inf
    return np.array(picks)


@on_shortlists
def badge(shortlist: Shortlist, size: int) -> np.ndarray:
    """Run k-means++ seeding on the last layer's gradients.

    A gradient is the outer product of a text's errors and its vector. It is never multiplied out, because the dot
    product of two gradients is that of their errors times that of their vectors.
    """
    candidates, vectors = shortlist.candidates, shortlist.vectors
    task = candidates.task
    errors = task.probabilities(candidates.logits) - task.decide(candidates.logits)  # (candidates, classes)
    squared_norms = squared_lengths(errors) * squared_lengths(vectors)  # (candidates,)
    distances = np.full(len(errors), np.inf)  # (candidates,) squared, to the nearest pick
    generator = np.random.default_rng(candidates.seed)
    picks = [int(squared_norms.argmax())]
    while len(picks) < size:
        last = picks[-1]
        products = (errors @ errors[last]) * similarities_to(vectors, last)
        to_last = squared_norms + squared_norms[last] - 2 * products
        distances = np.minimum(distances, np.maximum(to_last, 1e-100))
        distances[last] = 0
        picks.append(int(generator.choice(len(distances), p=distances / distances.sum())))
    return np.array(picks)


@on_shortlists
def coverage(shortlist: Shortlist, size: int) -> np.ndarray:
    """Solve facility location greedily: each pick most raises the targets' similarity to their nearest label."""
    uncertainty = shortlist.uncertainty()
    targets = lowest(-uncertainty, TARGETS)
    weights = uncertainty[targets]  # (targets,)
    target_vectors = shortlist.vectors[targets]
    to_targets = similarities(shortlist.vectors, target_vectors)  # (candidates, targets)
    covered = similarities(shortlist.labeled_vectors, target_vectors).max(axis=0, initial=0)  # (targets,)

    # Gains only shrink, so a candidate that still leads after its gain is updated leads them all.
    gains = np.maximum(to_targets - covered, 0) @ weights  # (candidates,)
    queue = [(-gain, position) for position, gain in enumerate(gains.tolist())]
    heapq.heapify(queue)
    picks: list[int] = []
    while len(picks) < size:
        _, position = heapq.heappop(queue)
        gain = float(np.maximum(to_targets[position] - covered, 0) @ weights)
        if queue and (-gain, position) > queue[0]:
            heapq.heappush(queue, (-gain, position))
        else:
            picks.append(position)
            covered = np.maximum(covered, to_targets[position])
    return np.array(picks)
