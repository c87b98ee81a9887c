"""Pick for pools with many classes, of which a random batch would leave most without an example."""

import numpy as np

from ..models.ranking import lowest
from .balance import interleave
from .candidates import Candidates
from .variance_reduction import variance_reduction

SOUGHT_FRACTION = 0.5


def scarce_classes(candidates: Candidates, size: int) -> np.ndarray:
    """One part seeks examples of the classes that have the fewest. The rest teaches the most about words."""
    sought = _seek(candidates, round(size * SOUGHT_FRACTION)) if candidates.has_model else np.empty(0, int)
    others = np.setdiff1d(np.arange(len(candidates)), sought)
    remaining = candidates.take(others).after_labeling(candidates.rows[sought])
    taught = others[variance_reduction(remaining, size - len(sought))]
    return interleave(sought, taught)


def _seek(candidates: Candidates, size: int) -> np.ndarray:
    """Again and again, take the likeliest text of the class with the fewest examples, and count it as one."""
    task, logits = candidates.task, candidates.logits
    counts = np.zeros(logits.shape[1])
    if candidates.examples is not None and len(candidates.examples.classes) == len(counts):
        counts += candidates.examples.memberships.sum(axis=0)

    queues: dict[int, list[int]] = {}  # by class, the likeliest text last
    picks: dict[int, None] = {}
    while len(picks) < size:
        scarcest = int(counts.argmin())
        if scarcest not in queues:
            likelihoods = task.log_probability_of(logits, np.full(len(logits), scarcest))
            queues[scarcest] = lowest(-likelihoods, size)[::-1].tolist()
        if (pick := queues[scarcest].pop()) not in picks:
            picks[pick] = None
            counts += task.probabilities(logits[[pick]])[0]
            counts[scarcest] += 0.5  # Or else a class that the model cannot find would take the whole batch.
    return np.array(list(picks), int)
