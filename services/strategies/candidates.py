"""What a strategy is given."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..dataset.training_sets import TrainingSet
from ..tasks.single_label import SINGLE_LABEL
from ..tasks.task import Task
from ..text.geometry import Vectors


@dataclass(frozen=True)
class Candidates:
    """The items that may be picked. They come in a seeded random order, so a stable sort breaks ties at random."""

    logits: np.ndarray  # (candidates, classes), with no columns where there is no model
    rows: np.ndarray  # (candidates,) their rows in the pool
    vectors: Callable[[np.ndarray], Vectors]  # takes rows, so that only the vectors asked for are in memory
    meanings: Callable[[np.ndarray], Vectors] | None = field(default=None, kw_only=True)  # dense ones beside TF-IDF
    # What a linear model would train on, where that differs from `vectors`.
    features: Callable[[np.ndarray], Vectors] | None = field(default=None, kw_only=True)
    labeled_rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    examples: TrainingSet | None = field(default=None, kw_only=True)  # the labeled rows whose labels are known
    suggestions: np.ndarray | None = field(default=None, kw_only=True)  # (candidates,) where the logits rest on some
    votes: np.ndarray | None = None  # (candidates, members, classes) a committee's logits
    labels: np.ndarray | None = None  # (candidates,) each one's main class, only when a labeled pool is pruned
    uncertain_fraction: float = 0.1  # for mixed_entropy
    wants_balance: bool = field(default=False, kw_only=True)  # for a strategy that balances itself
    seed: int = 0
    task: Task = SINGLE_LABEL
    # These two are for purpose find.
    likeness: np.ndarray | None = None  # (candidates,) to the target
    reads_since_find: int = 0  # the texts that were read since the last find

    def __len__(self) -> int:
        return len(self.logits)

    @property
    def has_model(self) -> bool:
        return self.logits.shape[1] > 0

    @cached_property
    def entropy(self) -> np.ndarray:
        return self.task.entropy(self.logits)

    @cached_property
    def certainty(self) -> np.ndarray:
        """Without a model, all are alike."""
        return self.task.certainty(self.logits) if self.has_model else np.zeros(len(self))

    @cached_property
    def classes(self) -> np.ndarray:
        """Each candidate's label where that may be used, or else its predicted class."""
        return self.task.main_classes(self.logits) if self.labels is None else self.labels

    def take(self, positions: np.ndarray) -> Self:
        return replace(
            self,
            logits=self.logits[positions],
            rows=self.rows[positions],
            suggestions=None if self.suggestions is None else self.suggestions[positions],
            votes=None if self.votes is None else self.votes[positions],
            labels=None if self.labels is None else self.labels[positions],
            likeness=None if self.likeness is None else self.likeness[positions],
        )

    def without_scores(self) -> Self:
        return replace(self, logits=self.logits[:, :0])

    def after_labeling(self, rows: np.ndarray) -> Self:
        return replace(self, labeled_rows=np.r_[self.labeled_rows, rows])


PickFunction = Callable[[Candidates, int], np.ndarray]
