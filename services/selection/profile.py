"""How the picks compare with all candidates: what a report draws."""

from typing import Any

import numpy as np

from entropick.services.scoring.probabilities import entropy
from entropick.services.selection.scoring import Scored

BINS = 24


def profile(scored: Scored, picks: np.ndarray) -> dict[str, Any] | None:
    scores, classes = scored.scores, scored.classes
    if not scores.logits.size:
        return None
    nats, predicted = entropy(scores.logits), scores.logits.argmax(axis=1)
    bounds = (0, max(np.log(len(classes)), nats.max()))
    counts, edges = np.histogram(nats, BINS, bounds)

    def by_class(numbers: np.ndarray) -> dict[str, int]:
        return dict(zip(classes, np.bincount(numbers, minlength=len(classes)).tolist(), strict=True))

    return {
        "entropy_edges": edges.tolist(),
        "candidate_entropies": counts.tolist(),
        "pick_entropies": np.histogram(nats[picks], BINS, bounds)[0].tolist(),
        "candidate_classes": by_class(predicted),
        "pick_classes": by_class(predicted[picks]),
    }
