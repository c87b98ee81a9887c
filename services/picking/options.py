"""The options that decide which items are picked."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from ..items import Name, Seed, Strict
from ..models.registry import ModelOptions
from ..strategies.registry import STRATEGIES, Purpose

if TYPE_CHECKING:
    StrategyName = str
else:
    StrategyName = Literal[("auto", *STRATEGIES)]

Size = Annotated[int, Field(ge=1, le=10**9)]
OptionalPurpose = Annotated[Purpose | None, Field(description="Default: train if every candidate has a label.")]
SelectionPurpose = Literal["train", "label", "find", "check"]  # A check is a plain draw, and needs no plan.
Duplicates = Literal["drop", "keep"]
MaxShare = Annotated[float, Field(ge=0, le=1, description="mixed_entropy's fraction of high-entropy picks.")]


Target = Annotated[Name | None, Field(description="The class that purpose find looks for.")]


def require_fit_for_finding(options: Strict, strategies: list[str], unfit: list[str]) -> None:
    """`unfit` names the options that finding has no use for."""
    purpose, target = options.model_dump(include={"purpose", "target"}).values()
    if target is None:
        raise ValueError("purpose find needs a target, which is the class to look for")
    if purpose not in (None, "find"):
        raise ValueError(f"target is for purpose find, so leave it out for purpose {purpose}")
    if set(strategies) - {"auto", "random"}:
        raise ValueError("purpose find takes strategy auto or random, because its recall test rests on their picks")
    if name := next((name for name in unfit if getattr(options, name)), None):
        raise ValueError(f"purpose find gives the likeliest unlabeled texts, so leave {name} out")


class PickOptions(Strict):
    size: Size = Field(description="How many items to pick.")
    strategy: StrategyName = Field(
        default="auto",
        description=" ".join(f"`{name}`: {strategy.summary}" for name, strategy in STRATEGIES.items()),
    )
    purpose: SelectionPurpose | None = Field(
        default=None,
        description="find seeks every text of the target. check draws a sample that measures the model. "
        "Default: find with a target, train if every candidate has a label, and else label.",
    )
    target: Target = None
    model: ModelOptions | None = None
    seed: Seed = Field(default=0, description="Breaks ties, and draws the random picks.")
    balance: bool | None = Field(default=None, description="An equal number of picks for each predicted class.")
    prune: bool = Field(
        default=False, description="Pick among the labeled train items, even while candidates are left."
    )
    duplicates: Duplicates = "drop"
    max_share: MaxShare = 0.1

    @model_validator(mode="after")
    def _finding_takes_every_copy(self) -> Self:
        if self.purpose == "find" or self.target is not None:
            require_fit_for_finding(self, [self.strategy], ["balance", "prune"])
            self.purpose, self.duplicates = "find", "keep"
        return self
