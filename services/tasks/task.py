"""The protocol of a task, and the metrics of its decisions.

`logits` is always (rows, classes). So is a *membership* array, whose booleans say which classes each row has.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from entropick.prediction.links import Link, TaskName

ALL_TASKS: tuple[TaskName, ...] = ("single_label", "multi_label")


@dataclass(frozen=True)
class Quality:
    accuracy: float  # the fraction of rows whose classes are all right
    macro_f1: float
    micro_f1: float
    recall: dict[str, float]


class Task(Link):
    """Its `Link` has the part that predicting needs. This adds what training, picking and measuring need."""

    # The link function

    @abstractmethod
    def log_probability_of(self, logits: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Return the log-probability of one class for each row."""

    @abstractmethod
    def logits_of(self, probabilities: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def fit_temperature(self, logits: np.ndarray, memberships: np.ndarray) -> float | None: ...

    # Doubt. Each gives (rows,).

    @abstractmethod
    def margin(self, logits: np.ndarray) -> np.ndarray:
        """Return the smallest change in probability that would change the decision."""

    @abstractmethod
    def certainty(self, logits: np.ndarray) -> np.ndarray:
        """Order the rows from those whose labels would teach most to those that nobody needs to read."""

    # The decision

    def settings_without_fitting(self, classes: list[str]) -> dict[str, Any]:
        """Return what a model must record to decide by this task's defaults."""
        return {}

    @abstractmethod
    def main_classes(self, logits: np.ndarray, memberships: np.ndarray | None = None) -> np.ndarray:
        """Return one class for each row, to balance by. It is one of the row's own, or else of the decided ones."""

    # A label answers questions: one about which class applies, or one for each class about whether it does.

    @abstractmethod
    def questions(self, logits: np.ndarray) -> np.ndarray:
        """Return (rows * questions, possible answers) of logits for a softmax."""

    @abstractmethod
    def answers(self, memberships: np.ndarray) -> np.ndarray:
        """Return (rows * questions,) of positions among the possible answers."""

    @abstractmethod
    def by_class(self, by_answer: np.ndarray, class_count: int) -> np.ndarray:
        """From (rows * questions, possible answers) to (rows, classes)."""

    # The metrics

    def measure(self, logits: np.ndarray, memberships: np.ndarray, classes: list[str]) -> Quality:
        return measure(self.decide(logits), memberships, classes)

    @abstractmethod
    def deciding_metric(self, class_fractions: list[float]) -> Literal["accuracy", "macro_f1"]: ...

    @abstractmethod
    def strata(self, labels: np.ndarray) -> np.ndarray:
        """Return the groups, each of which a fair split of these labels divides in the same proportions."""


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
