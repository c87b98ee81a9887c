"""What a completion may be asked for."""

from pydantic import Field

from ...items import Strict
from ...models.registry import ModelOptions


class CompletionOptions(Strict):
    max_error: float = Field(
        default=0.05, ge=0, lt=1, description="The wrong model labels, at most, as a fraction of the pool's items."
    )
    confidence: float = Field(default=0.95, ge=0.5, lt=1, description="The chance that this holds.")
    model: ModelOptions | None = None
