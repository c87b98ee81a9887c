"""The options that decide which items are picked."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from ..items import Name, Seed, Strict
from ..models.registry import ModelOptions
from ..strategies.registry import STRATEGIES

if TYPE_CHECKING:
    StrategyName = str
else:
    StrategyName = Literal[("auto", *STRATEGIES)]

Size = Annotated[int, Field(ge=1, le=10**9)]
Duplicates = Annotated[
    Literal["drop", "keep"],
    Field(description="With `keep`, a batch may hold copies and near-duplicates. Strategy `auto` takes them last."),
]
MaxShare = Annotated[float, Field(ge=0, le=1, description="mixed_entropy's fraction of high-entropy picks.")]
Target = Annotated[Name | None, Field(description="The class that purpose find looks for.")]


class PickOptions(Strict):
    size: Size = Field(description="How many items to pick.")
    strategy: StrategyName = Field(
        default="auto",
        description=" ".join(f"`{name}`: {strategy.summary}" for name, strategy in STRATEGIES.items()),
    )
    purpose: str | None = None
    target: Target = None
    model: ModelOptions | None = Field(
        default=None, description="The scorer. With strategy random, picks have scores only if this is given."
    )
    seed: Seed = Field(
        default=0, description="Breaks ties, and draws the random picks. The model has a seed of its own."
    )
    balance: bool | None = Field(
        default=None,
        description="An equal number of picks for each class that the model guesses. Default: the strategy decides.",
    )
    prune: bool = Field(
        default=False, description="Pick among the labeled train items, even while candidates are left."
    )
    duplicates: Duplicates = Field(
        default="drop",
        description="drop skips near-duplicates, and texts identical to another pick or to a train item.",
    )
    max_share: MaxShare = 0.1
