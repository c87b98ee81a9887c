"""What a completion gives."""

from pydantic import Field

from ....errors import Notice
from ....finishing.advice import FinishingAdvice
from ....finishing.cut import CurvePoint
from ....finishing.intervals import CheckedQuality
from ....finishing.sources import SourceCounts
from ....models.trained import UsedModel


class CompletionResult(CheckedQuality):
    """The intervals are of the model on all candidates, and not only on those that it labeled.

    They come from the checks, are exact (Clopper and Pearson), and widen for missing answers.
    """

    model: UsedModel
    counts: SourceCounts
    max_error: float
    confidence: float
    error_bound: float = Field(description="With that confidence, at most this fraction of the items is wrong.")
    curve: list[CurvePoint] = Field(description="What other cuts would give.")
    advice: FinishingAdvice
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]
