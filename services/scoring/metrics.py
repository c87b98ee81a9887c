"""How good a set of predictions is."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Quality:
    accuracy: float
    macro_f1: float
    recall: dict[str, float]


def measure(predicted: np.ndarray, labels: np.ndarray, classes: list[str]) -> Quality:
    """Macro-F1 and recall cover the classes that occur in `labels`."""
    actual = np.bincount(labels, minlength=len(classes))
    claimed = np.bincount(predicted, minlength=len(classes))
    right = np.bincount(labels[predicted == labels], minlength=len(classes))
    present = np.flatnonzero(actual)
    return Quality(
        accuracy=float(right.sum() / len(labels)),
        macro_f1=float(np.mean(2 * right[present] / (actual + claimed)[present])),
        recall={classes[number]: float(right[number] / actual[number]) for number in present},
    )
