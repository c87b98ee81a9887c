"""What a selection may be asked for."""

from pydantic import Field

from ...items import Name
from ...models.registry import SuccessorOptions
from ...picking.options import PickOptions
from ..evaluation.request import Repeats


class SelectionOptions(PickOptions):
    exclude: list[Name] = Field(default_factory=list, fail_fast=True, description="Ids that must not be picked.")
    reserve_seconds: float | None = Field(
        default=None, gt=0, le=30 * 86400, description="Hold the picks this long, so that no other selection gets them."
    )
    evaluate: bool = Field(default=False, description="Also compare these picks with random ones. Needs their labels.")
    successor: SuccessorOptions = Field(default_factory=SuccessorOptions, description="With evaluate.")
    repeats: Repeats = 5
