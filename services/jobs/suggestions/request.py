"""What a suggestions job is asked."""

from pydantic import Field

from ...items import Strict
from ...llm.budget import Budget
from ...llm.server import prices_of
from ...settings import Settings

LARGEST_COUNT = 10**15


class SuggestionsOptions(Strict):
    """Unless it is an estimate, a job needs at least one of the three limits."""

    max_items: int | None = Field(
        default=None,
        ge=1,
        le=LARGEST_COUNT,
        description="The most items that get a suggestion or fail. Copies of a text share one request, and each "
        "counts.",
    )
    max_tokens: int | None = Field(
        default=None, ge=1, le=LARGEST_COUNT, description="The most tokens, input and output together."
    )
    max_cost: float | None = Field(
        default=None, gt=0, description="The most money, at the prices in ENTROPICK_LLM_PRICES."
    )
    estimate: bool = Field(default=False, description="Send nothing, and forecast the result. It needs no limit.")

    def budget(self, settings: Settings) -> Budget:
        return Budget(self.max_tokens, self.max_cost, prices_of(settings))
