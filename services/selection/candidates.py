"""What a strategy is given."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from entropick.services.scoring.probabilities import entropy


@dataclass(frozen=True)
class Candidates:
    """Arrays over the items that may be picked. They come in a seeded random order, so a stable sort breaks ties."""

    logits: np.ndarray  # (candidates, classes); no columns where there is no model
    labels: np.ndarray | None = None  # only when a labeled pool is pruned
    max_share: float = 0.1

    def __len__(self) -> int:
        return len(self.logits)

    @cached_property
    def entropy(self) -> np.ndarray:
        return entropy(self.logits)

    @cached_property
    def classes(self) -> np.ndarray:
        """The label where it may be used, else the predicted class."""
        return self.logits.argmax(axis=1) if self.labels is None else self.labels

    def take(self, positions: np.ndarray) -> Self:
        return replace(
            self, logits=self.logits[positions], labels=None if self.labels is None else self.labels[positions]
        )
