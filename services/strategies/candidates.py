"""What a strategy is given."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from entropick.services.scoring.probabilities import entropy, margin

Vectors = Any  # a dense or a sparse matrix with rows of length 1, or 0


@dataclass(frozen=True)
class Candidates:
    """Arrays over the items that may be picked. They come in a seeded random order, so a stable sort breaks ties."""

    logits: np.ndarray  # (candidates, classes); no columns where there is no model
    rows: np.ndarray  # each candidate's key for `vectors`
    vectors: Callable[[np.ndarray], Vectors]  # by key, so that only those asked for are in memory
    labeled: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # keys of the items that have labels
    votes: np.ndarray | None = None  # (candidates, members, classes): a committee's logits
    labels: np.ndarray | None = None  # only when a labeled pool is pruned
    max_share: float = 0.1
    seed: int = 0

    def __len__(self) -> int:
        return len(self.logits)

    @cached_property
    def entropy(self) -> np.ndarray:
        return entropy(self.logits)

    @cached_property
    def margin(self) -> np.ndarray:
        """Without a model, all are 0."""
        return margin(self.logits) if self.logits.shape[1] > 1 else np.zeros(len(self))

    @cached_property
    def classes(self) -> np.ndarray:
        """The label where it may be used, else the predicted class."""
        return self.logits.argmax(axis=1) if self.labels is None else self.labels

    def take(self, positions: np.ndarray) -> Self:
        arrays = {name: getattr(self, name) for name in ("logits", "rows", "votes", "labels")}
        return replace(self, **{name: array[positions] for name, array in arrays.items() if array is not None})

    def after(self, rows: np.ndarray) -> Self:
        """As if these had been labeled too."""
        return replace(self, labeled=np.r_[self.labeled, rows])


Pick = Callable[[Candidates, int], np.ndarray]


def lowest(values: np.ndarray, size: int) -> np.ndarray:
    """The positions of the `size` lowest, in order, with ties in the order given."""
    within = (
        np.flatnonzero(values <= np.partition(values, size - 1)[size - 1])
        if 0 < size < len(values)
        else np.arange(len(values))
    )
    return within[np.argsort(values[within], kind="stable")[:size]]
