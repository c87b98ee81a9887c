"""Each text has exactly one class."""

from typing import Literal

import numpy as np

from entropick.prediction.links import SingleLabelLink
from entropick.prediction.probabilities import ABSENT, in_chunks, probabilities

from .probabilities import fit_temperature
from .task import Task

# Where one class is over this many times another, accuracy hides a model that ignores the small one.
SKEW = 2


class SingleLabel(SingleLabelLink, Task):
    def log_probability_of(self, logits: np.ndarray, classes: np.ndarray) -> np.ndarray:
        behind_best = logits[np.arange(len(logits)), classes] - logits.max(axis=1)  # (rows,) 0 for the decided class
        return self.log_confidence(logits) + behind_best

    def logits_of(self, probabilities: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.maximum(np.log(probabilities), ABSENT)

    def fit_temperature(self, logits: np.ndarray, memberships: np.ndarray) -> float | None:
        return fit_temperature(logits, self.answers(memberships))

    def margin(self, logits: np.ndarray) -> np.ndarray:
        def lead_over_next_class(chunk: np.ndarray) -> np.ndarray:
            top_two_last = np.partition(probabilities(chunk), -2, axis=1)
            return top_two_last[:, -1] - top_two_last[:, -2]

        return in_chunks(lead_over_next_class, logits) if logits.shape[1] > 1 else np.zeros(len(logits))

    def certainty(self, logits: np.ndarray) -> np.ndarray:
        return self.margin(logits)

    def main_classes(self, logits: np.ndarray, memberships: np.ndarray | None = None) -> np.ndarray:
        return (logits if memberships is None else memberships).argmax(axis=1)

    def questions(self, logits: np.ndarray) -> np.ndarray:
        return logits

    def answers(self, memberships: np.ndarray) -> np.ndarray:
        return memberships.argmax(axis=1)

    def by_class(self, by_answer: np.ndarray, class_count: int) -> np.ndarray:
        return by_answer

    def deciding_metric(self, class_fractions: list[float]) -> Literal["accuracy", "macro_f1"]:
        return "macro_f1" if max(class_fractions) > SKEW * min(class_fractions) else "accuracy"

    def strata(self, labels: np.ndarray) -> np.ndarray:
        return labels


SINGLE_LABEL = SingleLabel()
