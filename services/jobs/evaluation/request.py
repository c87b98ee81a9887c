"""What an evaluation may be asked for."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ...items import Seed, Strict
from ...models.registry import ModelOptions, SuccessorOptions
from ...picking.options import Duplicates, MaxShare, Size, StrategyName, Target
from ...strategies.registry import Purpose
from ..purposes.find import Find
from .result import TOLERANCE

Repeats = Annotated[int, Field(ge=1, le=50, description="Times that the successor is trained for each point.")]


class EvaluationOptions(Strict):
    strategies: list[StrategyName] | None = Field(
        default=None,
        max_length=20,
        description="random is always included. Default: auto alone when pruning or cross-validating. Otherwise "
        "also the paper's three for purpose train, or max_entropy for purpose label.",
    )
    sizes: list[Size] | None = Field(
        default=None,
        min_length=1,
        max_length=30,
        description="Numbers of picks. Default: 10, 30, 50, 70 and 100% when pruning. Otherwise up to 2,500 for "
        "purpose train, and up to 400 for purpose label.",
    )
    repeats: Repeats = 5
    purpose: Purpose | None = Field(
        default=None,
        description="train selects once, and the successor learns from the picks alone. label selects in rounds, "
        "and it learns from all labels so far. find needs a target, trains no successor, and measures recall "
        "against the texts read. Default: train if every candidate has a label.",
    )
    target: Target = None
    model: ModelOptions | None = None
    successor: SuccessorOptions = Field(default_factory=SuccessorOptions)
    seed: Seed = Field(default=0, description="Draws the splits, the random picks and the successor's weights.")
    balance: bool | None = Field(default=None, description="As in a selection. The random baseline ignores it.")
    duplicates: Duplicates = "drop"
    max_share: MaxShare = 0.1
    simulate: bool = Field(default=False, description="Work on the labeled items alone, and hide the picks' labels.")
    design: Literal["paper", "auto"] = Field(
        default="paper",
        description="paper uses one split, hidden labels and CNN-2. auto prunes and cross-validates as suits the "
        "pool, unless you name a strategy other than auto and random.",
    )
    prune: bool | None = Field(
        default=None,
        description="Pick among the labeled items with their labels in view, as when cutting a set. Default: true "
        "with design auto on a fully labeled pool.",
    )
    cross_validate: bool | None = Field(
        default=None,
        description="Measure each repeat on another fifth of the labels. Default: true with design auto, if the "
        "labels are split anew and the pool has no validation items.",
    )
    tolerance: float = Field(
        default=TOLERANCE, gt=0, le=0.5, description="What a share may lose against the whole set. 0.01 is one point."
    )
    round_size: Size | None = Field(
        default=None,
        description="Picks in a round. Default for purpose label: 50, or half the smallest size if that is less, "
        "and at least a twentieth of the largest size. For find: 10, or a fifteenth of the picks so far if that is "
        "more.",
    )
    initial_labels: int | None = Field(
        default=None, ge=0, description="Start from only this many of the train items. Default: all of them."
    )

    @model_validator(mode="after")
    def _a_target_is_for_finding(self) -> Self:
        if Find.is_asked_for(self.purpose, self.target, self.strategies or []):
            Find.check_request(self)
            self.purpose = "find"
        return self

    @model_validator(mode="after")
    def _pruning_is_for_training(self) -> Self:
        if self.prune and self.simulate:
            raise ValueError("prune picks with the labels in view, and simulate hides them, so give only one")
        if self.prune and self.purpose not in (None, "train"):
            raise ValueError("prune cuts a set to train on, so it needs purpose train")
        if self.cross_validate and self.target:
            raise ValueError("purpose find trains no model to measure, so leave cross_validate out")
        return self

    @property
    def prunes_each_fold(self) -> bool:
        return bool(self.prune and self.cross_validate)

    @property
    def model_or_default(self) -> ModelOptions:
        return self.model or ModelOptions()
