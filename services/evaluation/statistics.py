"""The gain over random, and its 95% interval."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit


def gain(scores: Sequence[float], random_scores: Sequence[float], *, picked_once: bool) -> dict[str, float | None]:
    """Each of `random_scores` comes from a pick of its own, so they vary with the luck of picking and of training.

    If the strategy's repeats each have their own picks too, this is Welch's interval. If they share one pick, its
    luck does not average out and does not show in their spread. It is then taken to be that of one random pick.
    """
    mean, repeats = float(np.mean(scores) - np.mean(random_scores)), len(scores)
    if repeats < 2:
        return {"mean": mean, "low": None, "high": None}
    ours, theirs = np.var(scores, ddof=1), np.var(random_scores, ddof=1)
    variance, freedom = (ours + theirs) / repeats, repeats - 1
    if picked_once:
        variance += max(theirs - ours, 0)
    elif variance:
        freedom *= (ours + theirs) ** 2 / (ours**2 + theirs**2)
    margin = float(stdtrit(freedom, 0.975) * np.sqrt(variance))
    return {"mean": mean, "low": mean - margin, "high": mean + margin}


def labels_to_match(score: float, sizes: Sequence[int], random_scores: Sequence[float]) -> int | None:
    """Where the random curve first reaches `score`, read between its points on a log scale."""
    for index, reached in enumerate(random_scores):
        if reached >= score:
            if index == 0:
                return sizes[0]
            share = (score - random_scores[index - 1]) / (reached - random_scores[index - 1])
            return round(sizes[index - 1] * (sizes[index] / sizes[index - 1]) ** share)
    return None
