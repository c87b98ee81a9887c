"""The strategies, and the registry from which the API's choices and docs come.

A strategy maps candidates and a size, at most their number, to that many distinct positions, the best first.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from entropick.services.scoring.probabilities import log_probabilities
from entropick.services.selection.candidates import Candidates

Pick = Callable[[Candidates, int], np.ndarray]


def lowest(values: np.ndarray, size: int) -> np.ndarray:
    return np.argsort(values, kind="stable")[:size]


def random(candidates: Candidates, size: int) -> np.ndarray:
    return np.arange(size)


def min_entropy(candidates: Candidates, size: int) -> np.ndarray:
    return lowest(candidates.entropy, size)


def max_entropy(candidates: Candidates, size: int) -> np.ndarray:
    return lowest(-candidates.entropy, size)


def mixed_entropy(candidates: Candidates, size: int) -> np.ndarray:
    uncertain = int(size * candidates.max_share + 0.5)
    order = lowest(candidates.entropy, len(candidates))
    return np.r_[order[: size - uncertain], order[::-1][:uncertain]]


def confident(candidates: Candidates, size: int) -> np.ndarray:
    """A random draw from the most confident, because the very easiest items are too alike."""
    confidence = log_probabilities(candidates.logits)[np.arange(len(candidates)), candidates.classes]
    window = min(4 * size, (size + len(candidates)) // 2)
    drawn = np.sort(lowest(-confidence, window))[:size]
    return drawn[lowest(-confidence[drawn], size)]


@dataclass(frozen=True)
class Strategy:
    pick: Pick
    summary: str
    good_for: tuple[str, ...]
    needs_model: bool = True
    balanced: bool = False  # unless the request says otherwise


STRATEGIES = {
    "random": Strategy(random, "A uniform draw: the baseline.", ("train", "label"), needs_model=False),
    "min_entropy": Strategy(min_entropy, "The lowest entropy.", ("train",)),
    "max_entropy": Strategy(max_entropy, "The highest entropy.", ("label",)),
    "mixed_entropy": Strategy(mixed_entropy, "90% lowest and 10% highest entropy.", ("train",)),
    "confident": Strategy(confident, "A draw from each class's most confident items.", ("train",), balanced=True),
}
