"""Estimate what would settle a comparison that an evaluation cannot tell."""

import math

from scipy.special import stdtrit

from .design import ENOUGH_VALIDATION
from .result import Gain, Remedy, Setup
from .splits import FOLDS
from .statistics import FOLD_OVERLAP

MOST_REPEATS = 50


def remedy_for(gain: Gain, room: float, setup: Setup, *, repeats_help: bool = True) -> Remedy:
    """Find what would narrow the interval to `room` on each side, if the mean and the spread stay as they are."""
    if gain.high is None:
        return Remedy(repeats=FOLDS, text=f"One repeat gives no interval, so ask for {FOLDS}.")
    narrowing = (gain.high - gain.mean) / room

    # Without folds, every repeat is measured on the same items. Where those are few, repeats settle nothing.
    if repeats_help and (setup.folds or setup.validation_items >= ENOUGH_VALIDATION):
        wanted_width = _relative_width(setup.repeats, setup) / narrowing
        for repeats in range(FOLDS, MOST_REPEATS + 1, FOLDS):
            if repeats > setup.repeats and _relative_width(repeats, setup) <= wanted_width:
                return Remedy(repeats=repeats, text=f"About {repeats} repeats should settle it.")
        if not setup.folds:
            return Remedy(text="No number of repeats is likely to settle it. Try cross_validate, which picks anew.")

    # The margin falls with the square root of the items that measure it.
    labels = _rounded_up(setup.validation_items * max(narrowing**2, 1.2))
    text = f"It would take about {labels:,} labels to measure on, where there are {setup.validation_items:,}."
    return Remedy(labels=labels, text=text)


def _relative_width(repeats: int, setup: Setup) -> float:
    """Some variance stays whatever the repeats: that of shared training data, or of a pick that is made once."""
    lasting_variance = FOLD_OVERLAP if setup.folds else float(setup.picks_once)
    return float(stdtrit(repeats - 1, 0.975)) * math.sqrt(1 / repeats + lasting_variance)


def _rounded_up(count: float) -> int:
    """Keep two digits, because this is an estimate."""
    step = 10 ** max(len(str(int(count))) - 2, 0)
    return math.ceil(count / step) * step
