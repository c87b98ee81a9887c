"""What a selection may be asked for: the options of every purpose, side by side."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, create_model, model_validator

from ...items import side_by_side
from ...models.registry import SuccessorOptions
from ..evaluation.request import Repeats
from ..purposes.purpose import BatchOptions
from ..purposes.registry import PURPOSES

if TYPE_CHECKING:
    PurposeName = str
    OptionsOfAllPurposes = BatchOptions
else:
    PurposeName = Literal[tuple(PURPOSES)]
    OptionsOfAllPurposes = create_model("Options", __base__=side_by_side(own.options_type for own in PURPOSES.values()))


class SelectionOptions(OptionsOfAllPurposes):
    purpose: PurposeName | None = Field(
        default=None,
        description=" ".join(f"`{name}` {purpose.summary}." for name, purpose in PURPOSES.items())
        + " Default: find with a target, train if every candidate has a label, and else label.",
    )
    evaluate: bool = Field(default=False, description="Also compare these picks with random ones. Needs their labels.")
    successor: SuccessorOptions = Field(default_factory=SuccessorOptions, description="With evaluate.")
    repeats: Repeats = 5

    @model_validator(mode="after")
    def _suits_its_purpose(self) -> Self:
        if self.overlap and self.evaluate:
            raise ValueError("overlap is a random draw, so it cannot go with evaluate")
        if self.purpose:
            PURPOSES[self.purpose].check_request(self)
        return self
