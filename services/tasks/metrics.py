"""How good a set of predictions is."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Quality:
    accuracy: float  # the fraction of rows whose classes are all right
    macro_f1: float
    micro_f1: float
    recall: dict[str, float]


def measure(predicted: np.ndarray, true: np.ndarray, classes: list[str]) -> Quality:
    """Both arrays are (rows, classes) bool. Macro-F1 and recall cover the classes that occur in `true`."""
    hits, predicted_counts, true_counts = (side.sum(axis=0) for side in (predicted & true, predicted, true))
    present = np.flatnonzero(true_counts)
    f1_scores = 2 * hits[present] / (predicted_counts + true_counts)[present]
    return Quality(
        accuracy=float(np.mean((predicted == true).all(axis=1))),
        macro_f1=float(f1_scores.mean()) if len(present) else 0.0,
        micro_f1=float(2 * hits.sum() / max(predicted_counts.sum() + true_counts.sum(), 1)),
        recall={classes[number]: float(hits[number] / true_counts[number]) for number in present},
    )


def kappa(first: np.ndarray, second: np.ndarray) -> float:
    """Return Cohen's kappa for two sets of answers. If both are all the same answer, they show no agreement."""
    from sklearn.metrics import cohen_kappa_score  # Importing it here spares the API a second at start.

    return float(cohen_kappa_score(first, second)) if len(np.union1d(first, second)) > 1 else 0.0
