"""Strategies that judge each candidate by its own scores."""

import numpy as np

from entropick.prediction.probabilities import entropy, probabilities

from ..models.ranking import lowest
from .candidates import Candidates


def least_confidence(candidates: Candidates, size: int) -> np.ndarray:
    return lowest(candidates.task.log_confidence(candidates.logits), size)


def margin(candidates: Candidates, size: int) -> np.ndarray:
    return lowest(candidates.task.margin(candidates.logits), size)


def confidence_in_class(candidates: Candidates) -> np.ndarray:
    """Return the log-probability of each candidate's class, which is its label when a pool is pruned."""
    return candidates.task.log_probability_of(candidates.logits, candidates.classes)


def confident(candidates: Candidates, size: int) -> np.ndarray:
    """Draw at random from the most confident candidates, because the very easiest ones are too alike."""
    confidence = confidence_in_class(candidates)
    window = min(4 * size, (size + len(candidates)) // 2)
    most_confident = lowest(-confidence, window)
    drawn = np.sort(most_confident)[:size]  # The candidates' own order is random.
    return drawn[lowest(-confidence[drawn], size)]


def _committee_logits(candidates: Candidates) -> np.ndarray:
    """Return (members, candidates * questions, possible answers)."""
    if candidates.votes is None:
        raise ValueError("This strategy needs a committee.")
    return np.stack([candidates.task.questions(logits) for logits in candidates.votes.swapaxes(0, 1)])


def _entropy_of_probabilities(rows: np.ndarray) -> np.ndarray:
    return entropy(np.log(rows + 1e-300))


def bald(candidates: Candidates, size: int) -> np.ndarray:
    """Rank by the entropy of the members' mean prediction, less the mean of their own entropies."""
    members = _committee_logits(candidates)
    mean_prediction = np.mean([probabilities(logits) for logits in members], axis=0)
    mean_entropy = np.mean([entropy(logits) for logits in members], axis=0)  # (candidates * questions,)
    agreement = mean_entropy - _entropy_of_probabilities(mean_prediction)
    return lowest(agreement.reshape(len(candidates), -1).sum(axis=1), size)


def committee(candidates: Candidates, size: int) -> np.ndarray:
    """Rank by the entropy of the members' votes. A few members tie often, and then the margin decides."""
    members = _committee_logits(candidates)
    one_hot = np.eye(members.shape[2], dtype=np.float32)
    votes = one_hot[members.argmax(axis=2)]  # as `members`
    by_question = _entropy_of_probabilities(votes.mean(axis=0, dtype=np.float64))
    vote_entropy = by_question.reshape(len(candidates), -1).sum(axis=1).round(9)
    return np.lexsort((candidates.certainty, -vote_entropy))[:size]
