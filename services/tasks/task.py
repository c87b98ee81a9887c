"""The protocol of a task.

`logits` is always (rows, classes). So is a *membership* array, whose booleans say which classes each row has.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np

from .metrics import Quality, measure

TaskName = Literal["single_label", "multi_label"]
ALL_TASKS: tuple[TaskName, ...] = ("single_label", "multi_label")


class Task(ABC):
    name: ClassVar[TaskName]

    # The link function

    @abstractmethod
    def log_probabilities(self, logits: np.ndarray) -> np.ndarray: ...

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(self.log_probabilities(logits))

    @abstractmethod
    def log_probability_of(self, logits: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Return the log-probability of one class for each row."""

    @abstractmethod
    def logits_of(self, probabilities: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def fit_temperature(self, logits: np.ndarray, memberships: np.ndarray) -> float | None: ...

    # Doubt. Each gives (rows,).

    @abstractmethod
    def entropy(self, logits: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def log_confidence(self, logits: np.ndarray) -> np.ndarray:
        """Return the log-probability that the decision is wholly right."""

    @abstractmethod
    def margin(self, logits: np.ndarray) -> np.ndarray:
        """Return the smallest change in probability that would change the decision."""

    @abstractmethod
    def certainty(self, logits: np.ndarray) -> np.ndarray:
        """Order the rows from those whose labels would teach most to those that nobody needs to read."""

    # The decision

    @abstractmethod
    def decide(self, logits: np.ndarray) -> np.ndarray:
        """Return memberships."""

    def settings_without_fitting(self, classes: list[str]) -> dict[str, Any]:
        """Return what a model must record to decide by this task's defaults."""
        return {}

    @abstractmethod
    def to_labels(self, memberships: np.ndarray, classes: list[str]) -> list[str] | list[list[str]]:
        """Return each row's label as clients see it."""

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
