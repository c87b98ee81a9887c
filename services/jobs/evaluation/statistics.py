"""The gain over random, and its 95% interval."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

from .result import Gain


def gain_over_random(
    scores: Sequence[float], random_scores: Sequence[float], *, picked_once: bool, resolution: float = 0
) -> Gain:
    """Each of `random_scores` comes from a pick of its own, so they vary with the luck of picking and of training.

    If the strategy's repeats each have their own picks too, this is Welch's interval. If they all use one pick, its
    luck does not average out and does not show in their spread. It is then taken to be that of one random pick.
    `resolution` is what one validation item is worth. It keeps repeats that happen to agree from proving anything.
    """
    mean = float(np.mean(scores) - np.mean(random_scores))
    repeats = len(scores)
    if repeats < 2:
        return Gain(mean=mean, low=None, high=None, p_value=None)
    own_variance = np.var(scores, ddof=1)
    random_variance = np.var(random_scores, ddof=1)
    variance = (own_variance + random_variance) / repeats
    degrees_of_freedom = float(repeats - 1)
    if picked_once:
        variance += max(random_variance - own_variance, 0)
    elif variance > 1e-20:
        degrees_of_freedom *= (own_variance + random_variance) ** 2 / (own_variance**2 + random_variance**2)
    standard_error = max(np.sqrt(variance), resolution / 2, 1e-12)
    margin = float(stdtrit(degrees_of_freedom, 0.975) * standard_error)
    p_value = float(2 * stdtr(degrees_of_freedom, -abs(mean) / standard_error))
    return Gain(mean=mean, low=mean - margin, high=mean + margin, p_value=p_value)


def any_win_is_real(gains: Sequence[Gain]) -> bool:
    """Test whether any gain over random is significant, with Simes's correction for multiple comparisons."""
    one_sided = np.sort([gain.p_value / 2 if gain.mean > 0 and gain.p_value is not None else 1 for gain in gains])
    thresholds = 0.025 * np.arange(1, len(gains) + 1) / len(gains)
    return bool((one_sided <= thresholds).any())


def labels_to_match(score: float, sizes: Sequence[int], random_scores: Sequence[float]) -> int | None:
    """Find the size at which the random curve first reaches `score`, reading between its points on a log scale."""
    for index, reached in enumerate(random_scores):
        if reached < score:
            continue
        if index == 0:
            return sizes[0]
        fraction = (score - random_scores[index - 1]) / (reached - random_scores[index - 1])
        return round(sizes[index - 1] * (sizes[index] / sizes[index - 1]) ** fraction)
    return None
