"""Strategies that judge each candidate by its own scores."""

import numpy as np

from entropick.services.scoring.probabilities import entropy, log_confidence, probabilities
from entropick.services.strategies.candidates import Candidates, lowest


def random(candidates: Candidates, size: int) -> np.ndarray:
    return np.arange(size)


def min_entropy(candidates: Candidates, size: int) -> np.ndarray:
    return lowest(candidates.entropy, size)


def max_entropy(candidates: Candidates, size: int) -> np.ndarray:
    return lowest(-candidates.entropy, size)


def mixed_entropy(candidates: Candidates, size: int) -> np.ndarray:
    uncertain = int(size * candidates.max_share + 0.5)
    order = lowest(candidates.entropy, len(candidates))
    return np.r_[order[: size - uncertain], order[::-1][:uncertain]]


def least_confidence(candidates: Candidates, size: int) -> np.ndarray:
    return lowest(log_confidence(candidates.logits), size)


def margin(candidates: Candidates, size: int) -> np.ndarray:
    return lowest(candidates.margin, size)


def confidence_in_class(candidates: Candidates) -> np.ndarray:
    logits = candidates.logits
    return log_confidence(logits) + (logits[np.arange(len(logits)), candidates.classes] - logits.max(axis=1))


def confident(candidates: Candidates, size: int) -> np.ndarray:
    """A random draw from the most confident, because the very easiest items are too alike."""
    confidence = confidence_in_class(candidates)
    window = min(4 * size, (size + len(candidates)) // 2)
    drawn = np.sort(lowest(-confidence, window))[:size]
    return drawn[lowest(-confidence[drawn], size)]


def _members(candidates: Candidates) -> np.ndarray:
    """(members, candidates, classes)."""
    if candidates.votes is None:
        raise ValueError("This strategy needs a committee.")
    return candidates.votes.swapaxes(0, 1)


def _spread(shares: np.ndarray) -> np.ndarray:
    return entropy(np.log(shares + 1e-300))


def bald(candidates: Candidates, size: int) -> np.ndarray:
    """The entropy of the members' mean prediction, less the mean of their own entropies."""
    members = _members(candidates)
    together = _spread(np.mean([probabilities(logits) for logits in members], axis=0))
    return lowest(np.mean([entropy(logits) for logits in members], axis=0) - together, size)


def committee(candidates: Candidates, size: int) -> np.ndarray:
    """The entropy of the members' votes. A few members tie often, and then the margin decides."""
    members = _members(candidates)
    shares = np.eye(members.shape[2], dtype=np.float32)[members.argmax(axis=2)].mean(axis=0, dtype=np.float64)
    return np.lexsort((candidates.margin, -_spread(shares).round(9)))[:size]
