"""Exact bounds for samples without replacement, drawn in one go or in several."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln


class DrawSize(NamedTuple):
    population: int
    size: int


def unchecked_per_check(draws: Sequence[DrawSize]) -> float:
    """Return how many of the texts that were not drawn each check stands for."""
    undrawn = math.prod(1 - size / population for population, size in draws if size)
    return undrawn / (1 - undrawn) if undrawn < 1 else math.inf


def chance_of_at_most(found: int, wrong: int, draws: Sequence[DrawSize]) -> float:
    """Return the chance that the draws, one after the other, take at most `found` of `wrong` given items."""
    counts = np.arange(found + 1)
    chances = (counts == 0).astype(float)  # (found + 1,) of having taken so many so far
    for population, size in _joined(draws):
        so_far = np.flatnonzero(chances > 1e-15)[:, None]  # (likely counts, 1)
        left = np.clip(wrong - so_far, 0, population)
        new = counts - so_far  # (likely counts, found + 1)
        logs = _log_choose(left, new) + _log_choose(population - left, size - new) - _log_choose(population, size)
        chances = chances[so_far[:, 0]] @ np.exp(logs)
    return float(chances.sum())


def _joined(draws: Sequence[DrawSize]) -> list[DrawSize]:
    """A top-up from just what the last draw left makes one larger draw with it, which is quicker to work out."""
    joined: list[DrawSize] = []
    for draw in draws:
        if joined and joined[-1].population - joined[-1].size == draw.population:
            joined[-1] = DrawSize(joined[-1].population, joined[-1].size + draw.size)
        else:
            joined.append(draw)
    return joined


def _log_choose(total: np.ndarray | int, taken: np.ndarray | int) -> np.ndarray:
    """An impossible choice gives minus infinity, because gamma has poles at 0 and the negative integers."""
    return gammaln(total + 1) - gammaln(taken + 1) - gammaln(total - taken + 1)


@lru_cache(maxsize=10_000)  # A loop asks for the same bounds at every step.
def _rules_out(unseen: int, found: int, draws: tuple[DrawSize, ...], confidence: float) -> bool:
    """Tell whether `found` errors in the sample show that those outside it are at most `unseen`."""
    return chance_of_at_most(found, found + unseen + 1, draws) <= 1 - confidence


def most_errors_found(budget: int, draws: Sequence[DrawSize], confidence: float) -> int:
    """Return the most errors that the sample may show, for at most `budget` outside it. -1: the sample is too small."""
    draws, sampled = tuple(draws), sum(draw.size for draw in draws)
    # Doubling first keeps the search, whose cost grows with the count, near the answer.
    end = 1
    while end < sampled and _rules_out(budget, end, draws, confidence):
        end *= 2
    too_many = bisect_left(range(min(end, sampled)), True, key=lambda n: not _rules_out(budget, n, draws, confidence))
    return too_many - 1


def most_errors_unseen(found: int, draws: Sequence[DrawSize], confidence: float, most: int) -> int:
    """Return the upper bound on the errors outside the sample, which cannot be more than `most`."""
    return bisect_left(range(most), True, key=lambda unseen: _rules_out(unseen, found, tuple(draws), confidence))
