"""The gain over random, and its 95% interval."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr, stdtrit


def gain(
    scores: Sequence[float], random_scores: Sequence[float], *, picked_once: bool, resolution: float = 0
) -> dict[str, float | None]:
    """Each of `random_scores` comes from a pick of its own, so they vary with the luck of picking and of training.

    If the strategy's repeats each have their own picks too, this is Welch's interval. If they share one pick, its
    luck does not average out and does not show in their spread. It is then taken to be that of one random pick.
    `resolution`, the worth of one validation item, keeps repeats that happen to agree from proving anything.
    """
    mean, repeats = float(np.mean(scores) - np.mean(random_scores)), len(scores)
    if repeats < 2:
        return {"mean": mean, "low": None, "high": None, "p_value": None}
    ours, theirs = np.var(scores, ddof=1), np.var(random_scores, ddof=1)
    variance, freedom = (ours + theirs) / repeats, repeats - 1
    if picked_once:
        variance += max(theirs - ours, 0)
    elif variance > 1e-20:
        freedom *= (ours + theirs) ** 2 / (ours**2 + theirs**2)
    error = max(np.sqrt(variance), resolution / 2, 1e-12)
    margin = float(stdtrit(freedom, 0.975) * error)
    return {
        "mean": mean,
        "low": mean - margin,
        "high": mean + margin,
        "p_value": float(2 * stdtr(freedom, -abs(mean) / error)),
    }


def any_win_is_real(gains: Sequence[dict]) -> bool:
    """Among many comparisons one wins by luck. This is Simes's test of whether all the wins together could be that."""
    one_sided = np.sort([gain["p_value"] / 2 if gain["mean"] > 0 else 1 for gain in gains])
    return bool((one_sided <= 0.025 * np.arange(1, len(gains) + 1) / len(gains)).any())


def labels_to_match(score: float, sizes: Sequence[int], random_scores: Sequence[float]) -> int | None:
    """Where the random curve first reaches `score`, read between its points on a log scale."""
    for index, reached in enumerate(random_scores):
        if reached >= score:
            if index == 0:
                return sizes[0]
            share = (score - random_scores[index - 1]) / (reached - random_scores[index - 1])
            return round(sizes[index - 1] * (sizes[index] / sizes[index - 1]) ** share)
    return None
