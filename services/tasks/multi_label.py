"""A text has any number of classes, and each class has a probability of its own."""

from typing import Any, Literal

import numpy as np
from scipy.special import logit

from entropick.prediction.links import MultiLabelLink
from entropick.prediction.probabilities import ABSENT, in_chunks

from .task import Task

# With few examples, a class's threshold stays near the usual one, which weighs as much as this many.
USUAL_THRESHOLD, USUAL_THRESHOLD_EXAMPLES = 0.35, 5
LOWEST_THRESHOLD = 0.2


class MultiLabel(MultiLabelLink, Task):
    def log_probability_of(self, logits: np.ndarray, classes: np.ndarray) -> np.ndarray:
        return self.log_probabilities(logits[np.arange(len(logits)), classes])

    def logits_of(self, probabilities: np.ndarray) -> np.ndarray:
        return np.clip(logit(probabilities), ABSENT, -ABSENT)

    def fit_temperature(self, logits: np.ndarray, memberships: np.ndarray) -> None:
        """A model calibrates each class as it is fitted. Its thresholds hold only for those probabilities."""

    def margin(self, logits: np.ndarray) -> np.ndarray:
        return in_chunks(lambda chunk: np.abs(self.probabilities(chunk) - self._thresholds).min(axis=1), logits)

    def certainty(self, logits: np.ndarray) -> np.ndarray:
        """The doubt about all classes is summed. The gap between the top two says nothing, for both may be true."""
        return self.log_confidence(logits)

    def settings_without_fitting(self, classes: list[str]) -> dict[str, Any]:
        return {"thresholds": dict.fromkeys(classes, 0.5)}

    def main_classes(self, logits: np.ndarray, memberships: np.ndarray | None = None) -> np.ndarray:
        """Take a row's rarest class. The rows that have none make a group of their own, with the rarest of all."""
        memberships = self.decide(logits) if memberships is None else memberships
        rarest_first = np.argsort(memberships.sum(axis=0), kind="stable")  # (classes,)
        return rarest_first[memberships[:, rarest_first].argmax(axis=1)]

    def questions(self, logits: np.ndarray) -> np.ndarray:
        return np.c_[np.zeros(logits.size, logits.dtype), logits.ravel()]

    def answers(self, memberships: np.ndarray) -> np.ndarray:
        return memberships.ravel().astype(int)

    def by_class(self, by_answer: np.ndarray, class_count: int) -> np.ndarray:
        return by_answer[:, 1].reshape(-1, class_count)

    def deciding_metric(self, class_fractions: list[float]) -> Literal["macro_f1"]:
        return "macro_f1"

    def strata(self, labels: np.ndarray) -> np.ndarray:
        """Many sets of classes occur only once, and dividing each set would leave all those on one side."""
        return np.zeros_like(labels)


def fit_thresholds(logits: np.ndarray, memberships: np.ndarray, classes: list[str]) -> dict[str, float]:
    """A calibrated class has its best F1 at a threshold of half that F1 (Lipton, Elkan and Naryanaswamy 2014)."""
    likeliest_first = np.take_along_axis(memberships, np.argsort(-logits, axis=0, kind="stable"), axis=0)
    hits = likeliest_first.cumsum(axis=0)  # (rows, classes) if the first so many rows were given the class
    examples, given = memberships.sum(axis=0), np.arange(1, len(logits) + 1)[:, None]
    best_f1 = (2 * hits / (given + examples)).max(axis=0, initial=0)  # (classes,)

    own_weight = examples / (examples + USUAL_THRESHOLD_EXAMPLES)
    thresholds = own_weight * np.maximum(best_f1 / 2, LOWEST_THRESHOLD) + (1 - own_weight) * USUAL_THRESHOLD
    return dict(zip(classes, thresholds.round(3).tolist(), strict=True))
