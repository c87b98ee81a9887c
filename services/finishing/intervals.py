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


class CheckedQuality(BaseModel):
    accuracy: Interval
    recall: dict[str, Interval]
    precision: dict[str, Interval]


def exact_interval(is_hit: np.ndarray, confidence: float = USUAL_CONFIDENCE) -> Interval:
    hits, items, tail = int(is_hit.sum()), len(is_hit), (1 - confidence) / 2
    return Interval(
        estimate=hits / items if items else None,
        low=betaincinv(hits, items - hits + 1, tail) if hits else 0,
        high=betaincinv(hits + 1, items - hits, 1 - tail) if hits < items else 1,
        items=items,
    )


def checked_quality(
    predicted: np.ndarray, labels: np.ndarray, classes: list[str], confidence: float = USUAL_CONFIDENCE
) -> CheckedQuality:
    is_right = predicted == labels

    def by_class(numbers: np.ndarray) -> dict[str, Interval]:
        return {name: exact_interval(is_right[numbers == number], confidence) for number, name in enumerate(classes)}

    return CheckedQuality(
        accuracy=exact_interval(is_right, confidence), recall=by_class(labels), precision=by_class(predicted)
    )
