"""From logits to probabilities and labels, for one label a text and for several.

`logits` is always (rows, classes). So is a *membership* array, whose booleans say which classes each row has.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import compress
from typing import Any, ClassVar, Literal

import numpy as np

from .probabilities import entropy, in_chunks, log_probabilities
from .special import entr, expit, log_expit, logit

TaskName = Literal["single_label", "multi_label"]


class Link(ABC):
    name: ClassVar[TaskName]

    @abstractmethod
    def log_probabilities(self, logits: np.ndarray) -> np.ndarray: ...

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(self.log_probabilities(logits))

    @abstractmethod
    def entropy(self, logits: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def log_confidence(self, logits: np.ndarray) -> np.ndarray:
        """Return the log-probability that the decision is wholly right."""

    @abstractmethod
    def decide(self, logits: np.ndarray) -> np.ndarray:
        """Return memberships."""

    @abstractmethod
    def to_labels(self, memberships: np.ndarray, classes: list[str]) -> list[str] | list[list[str]]:
        """Return each row's label as clients see it."""


class SingleLabelLink(Link):
    name = "single_label"

    def log_probabilities(self, logits: np.ndarray) -> np.ndarray:
        return log_probabilities(logits)

    def entropy(self, logits: np.ndarray) -> np.ndarray:
        return entropy(logits)

    def log_confidence(self, logits: np.ndarray) -> np.ndarray:
        return in_chunks(lambda chunk: log_probabilities(chunk).max(axis=1), logits)

    def decide(self, logits: np.ndarray) -> np.ndarray:
        return logits.argmax(axis=1)[:, None] == np.arange(logits.shape[1])

    def to_labels(self, memberships: np.ndarray, classes: list[str]) -> list[str]:
        return [classes[number] for number in memberships.argmax(axis=1)]


class MultiLabelLink(Link):
    name = "multi_label"

    def __init__(self, thresholds: Sequence[float] | float = 0.5) -> None:
        """A class applies from its threshold on, which is a probability."""
        self._thresholds = np.array(thresholds)

    def log_probabilities(self, logits: np.ndarray) -> np.ndarray:
        return log_expit(logits.astype(np.float64))

    def entropy(self, logits: np.ndarray) -> np.ndarray:
        return in_chunks(lambda chunk: (entr(expit(chunk)) + entr(expit(-chunk))).sum(axis=1, dtype=float), logits)

    def log_confidence(self, logits: np.ndarray) -> np.ndarray:
        def of_chunk(chunk: np.ndarray) -> np.ndarray:
            return self.log_probabilities(np.where(self.decide(chunk), chunk, -chunk)).sum(axis=1)

        return in_chunks(of_chunk, logits)

    def decide(self, logits: np.ndarray) -> np.ndarray:
        return logits >= logit(self._thresholds)

    def to_labels(self, memberships: np.ndarray, classes: list[str]) -> list[list[str]]:
        return [list(compress(classes, row)) for row in memberships.tolist()]


def thresholds_of(settings: dict[str, Any], classes: list[str]) -> list[float] | None:
    """Only a multi-label model has thresholds in its settings."""
    thresholds = settings.get("thresholds")
    return None if thresholds is None else [thresholds[name] for name in classes]
