"""How good a set of predictions is. scikit-learn is imported on first use, which spares the API a second at start."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Quality:
    accuracy: float
    macro_f1: float
    recall: dict[str, float]


def measure(predicted: np.ndarray, labels: np.ndarray, classes: list[str]) -> Quality:
    """Macro-F1 and recall cover the classes that occur in `labels`."""
    from sklearn.metrics import precision_recall_fscore_support

    present = np.unique(labels)
    _, recalls, f1_scores, _ = precision_recall_fscore_support(labels, predicted, labels=present, zero_division=0)
    return Quality(
        accuracy=float(np.mean(predicted == labels)),
        macro_f1=float(f1_scores.mean()),
        recall={classes[number]: float(recall) for number, recall in zip(present, recalls, strict=True)},
    )


def kappa(first: np.ndarray, second: np.ndarray) -> float:
    """Give Cohen's kappa for two sets of predictions. If both are all one class, they show no agreement."""
    from sklearn.metrics import cohen_kappa_score

    return float(cohen_kappa_score(first, second)) if len(np.union1d(first, second)) > 1 else 0.0
