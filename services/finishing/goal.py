"""How good a pool's labels must be."""

import math
from typing import Annotated

from pydantic import Field

from ..items import Strict

MaxError = Annotated[
    float, Field(ge=0, lt=1, description="The wrong model labels, at most, as a fraction of the pool's items.")
]
Confidence = Annotated[float, Field(ge=0.5, lt=1, description="The chance that this holds.")]


def error_budget(max_error: float, items: int) -> int:
    """Return the number of model labels that may be wrong."""
    return math.floor(max_error * items + 1e-9)


class Goal(Strict):
    max_error: MaxError = 0.05
    confidence: Confidence = 0.95
    max_answers: int | None = Field(
        default=None,
        ge=1,
        le=10**9,
        strict=True,
        description="A budget: the most answers that one loop may ask for, held picks included.",
    )

    def is_stricter_than(self, other: "Goal") -> bool:
        return self.max_error < other.max_error or self.confidence > other.confidence

    def allows_more_answers_than(self, other: "Goal") -> bool:
        return (self.max_answers or math.inf) > (other.max_answers or math.inf)
