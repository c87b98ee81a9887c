"""How the picks compare with all candidates, in the counts that a report draws."""

import numpy as np
from pydantic import BaseModel, Field

from .scoring import Scored

BINS = 24


class Profile(BaseModel):
    """How the picks compare with all candidates."""

    entropy_edges: list[float]
    candidate_entropies: list[int]
    pick_entropies: list[int]
    candidate_classes: dict[str, int] = Field(description="By the class that the model guesses.")
    pick_classes: dict[str, int]


def profile_of(scored: Scored, picks: np.ndarray) -> Profile | None:
    """`picks` are positions among the scores. Without scores there is no profile."""
    logits, classes = scored.scores.logits, scored.classes
    if not logits.size:
        return None
    entropies = scored.task.entropy(logits)
    entropy_range = (0, max(np.log(len(classes)), entropies.max()))
    candidate_counts, edges = np.histogram(entropies, BINS, entropy_range)
    pick_counts, _ = np.histogram(entropies[picks], BINS, entropy_range)

    def by_class(predicted: np.ndarray) -> dict[str, int]:
        return dict(zip(classes, predicted.sum(axis=0).tolist(), strict=True))

    predicted = scored.task.decide(logits)
    return Profile(
        entropy_edges=edges.tolist(),
        candidate_entropies=candidate_counts.tolist(),
        pick_entropies=pick_counts.tolist(),
        candidate_classes=by_class(predicted),
        pick_classes=by_class(predicted[picks]),
    )
