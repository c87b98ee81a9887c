"""How good a model is on a check sample, with Clopper and Pearson's exact intervals."""

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import betaincinv

USUAL_CONFIDENCE = 0.95


class Interval(BaseModel):
    estimate: float | None = Field(description="Null where no item shows it.")
    low: float
    high: float
    items: int = Field(description="How many labels it rests on.")

    def as_array(self, if_unknown: float = 0) -> np.ndarray:
        """Return (estimate, low, high)."""
        return np.array([if_unknown if self.estimate is None else self.estimate, self.low, self.high])


class CheckedQuality(BaseModel):
    accuracy: Interval
    recall: dict[str, Interval]
    precision: dict[str, Interval]


def exact_interval(is_hit: np.ndarray, confidence: float = USUAL_CONFIDENCE, missing: int = 0) -> Interval:
    """The interval holds whatever the `missing` answers would have been."""
    hits, items, tail = int(is_hit.sum()), len(is_hit), (1 - confidence) / 2
    misses = items - hits
    return Interval(
        estimate=hits / items if items else None,
        low=betaincinv(hits, misses + missing + 1, tail) if hits else 0,
        high=betaincinv(hits + missing + 1, misses, 1 - tail) if misses else 1,
        items=items,
    )


def checked_quality(
    predicted: np.ndarray, true: np.ndarray, classes: list[str], missing: int, confidence: float = USUAL_CONFIDENCE
) -> CheckedQuality:
    """Both arrays are (checks, classes) bool."""

    def by_class(among: np.ndarray, is_hit: np.ndarray) -> dict[str, Interval]:
        return {name: exact_interval(is_hit[among[:, n], n], confidence, missing) for n, name in enumerate(classes)}

    accuracy = exact_interval((predicted == true).all(axis=1), confidence, missing)
    return CheckedQuality(accuracy=accuracy, recall=by_class(true, predicted), precision=by_class(predicted, true))
