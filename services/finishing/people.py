"""How often people are wrong, from texts that two of them have answered without seeing each other's answer.

This takes their mistakes to be independent, and spread evenly over the other labels. So it cannot see a mistake that
they share.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .intervals import Interval, exact_interval

# Someone stands apart if they differ this much more often than the others, and by so many standard deviations.
LEAST_EXCESS, LEAST_DEVIATIONS = 0.1, 3


class Comparison(NamedTuple):
    """One person's answer beside another answer, of a colleague or of the model."""

    annotator: str
    differs: bool


def one_persons_error(differs: np.ndarray, label_count: int) -> Interval:
    """`differs` has a bool for each pair of answers. Two agree if both are right, or both make the same mistake."""
    others = max(label_count - 1, 1)
    curvature = 1 + 1 / others  # Two answers differ with the chance 2 * error - curvature * error**2.

    def error_for(disagreement: float) -> float:
        return float((1 - np.sqrt(max(1 - curvature * disagreement, 0))) / curvature)

    seen = exact_interval(differs)
    estimate, low, high = map(error_for, (seen.estimate or 0, seen.low, seen.high))
    return Interval(estimate=estimate, low=low, high=high, items=seen.items)


def failing_chance(wrong: np.ndarray, slip: float, label_count: int, readers: int = 2) -> np.ndarray:
    """From the chance that a guess is wrong to the chance that so many people in a row differ from it."""
    return slip**readers + _noticed(slip, label_count, readers) * wrong


def wrong_chance(failing: np.ndarray, slip: float, label_count: int, readers: int = 2) -> np.ndarray:
    """The inverse of `failing_chance`."""
    return np.clip((failing - slip**readers) / _noticed(slip, label_count, readers), 0, 1)


def _noticed(slip: float, label_count: int, readers: int) -> float:
    """They all differ from a wrong guess this much more often than from a right one."""
    return max((1 - slip / max(label_count - 1, 1)) ** readers - slip**readers, 0.1)


def wrong_by_people(error: Interval, read_once: int, read_more: int) -> np.ndarray:
    """Return (estimate, low, high) of their wrong labels. A vote mostly goes wrong only if two people do."""
    chances = error.as_array()
    return read_once * chances + read_more * 2 * chances**2


def sum_of(ranges: Sequence[np.ndarray]) -> np.ndarray:
    """Add independent (estimate, low, high). They are unlikely to be at their worst together."""
    stacked = np.array(ranges).reshape(-1, 3)
    below, above = np.sqrt(np.square(stacked[:, 1:] - stacked[:, :1]).sum(axis=0))
    return stacked[:, 0].sum() + np.array([0, -below, above])


def standing_apart(sources: Sequence[Sequence[Comparison]]) -> str | None:
    """Name the person who differs far more often than the others. Each source has a rate of its own."""
    deviations: dict[str, float] = {}
    for name in sorted({comparison.annotator for source in sources for comparison in source}):
        excess, variance, weight = 0.0, 0.0, 0.0
        for source in filter(None, sources):
            is_own = np.array([comparison.annotator == name for comparison in source])
            differs = np.array([comparison.differs for comparison in source])
            own_weight = is_own.sum() * (1 - is_own.mean())
            excess += differs[is_own].sum() - is_own.sum() * differs.mean()
            variance += own_weight * differs.var()
            weight += own_weight
        if variance and excess > LEAST_EXCESS * weight:
            deviations[name] = excess / variance**0.5  # Cochran, Mantel and Haenszel's statistic
    worst = max(deviations, key=deviations.__getitem__, default=None)
    return worst if worst and deviations[worst] > LEAST_DEVIATIONS else None
