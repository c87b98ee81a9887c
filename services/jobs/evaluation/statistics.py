"""Differences between trained models, and their 95% intervals."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

from .result import Gain
from .splits import FOLDS

# The items that measure a fold, for each item that it may train on.
FOLD_OVERLAP = 1 / (FOLDS - 1)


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
    return _with_interval(mean, max(np.sqrt(variance), resolution / 2, 1e-12), degrees_of_freedom)


def difference_across_folds(scores: Sequence[float], other_scores: Sequence[float], items: int) -> Gain:
    """Compare fold by fold, with the corrected t-test of Nadeau and Bengio (2003). `items` measure them in all.

    Folds share most of their training data, so a part of their variance does not average out.
    """
    differences = np.subtract(scores, other_scores)  # (repeats,)
    mean, repeats = float(differences.mean()), len(differences)
    if repeats < 2:
        return Gain(mean=mean, low=None, high=None, p_value=None)
    variance = differences.var(ddof=1) * (1 / repeats + FOLD_OVERLAP)
    # Folds that happen to agree prove nothing finer than one item.
    return _with_interval(mean, max(np.sqrt(variance), 1 / items), repeats - 1)


def difference_on_one_sample(scores: Sequence[float], other_scores: Sequence[float], items: int) -> Gain:
    """Compare models that the same `items` measure in every repeat, and count that sample's luck.

    It is counted as if the two models erred independently, which makes the interval wider than it need be.
    """
    means = np.array([np.mean(scores), np.mean(other_scores)])
    mean, repeats = float(means[0] - means[1]), len(scores)
    if repeats < 2:
        return Gain(mean=mean, low=None, high=None, p_value=None)
    training_variance = (np.var(scores, ddof=1) + np.var(other_scores, ddof=1)) / repeats
    sample_variance = np.sum(means * (1 - means)) / items
    return _with_interval(mean, max(np.sqrt(training_variance + sample_variance), 1 / items), repeats - 1)


def _with_interval(mean: float, standard_error: float, degrees_of_freedom: float) -> Gain:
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
