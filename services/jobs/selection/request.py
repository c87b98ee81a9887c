"""What a selection may be asked for."""

from typing import Any, Self

from pydantic import Field, model_validator

from ...items import Annotator, Name
from ...models.registry import SuccessorOptions
from ...picking.options import PickOptions, Size, require_fit_for_finding
from ..evaluation.request import Repeats

ANNOTATORS_HOLD_SECONDS = 3600


class SelectionOptions(PickOptions):
    # With a share, the job works the size out. A factory keeps this stand-in out of the OpenAPI document.
    size: Size = Field(default_factory=lambda: 1, description="How many items to pick.")
    share: float | None = Field(default=None, gt=0, le=1, description="In place of size: a fraction of the candidates.")
    exclude: list[Name] = Field(default_factory=list, fail_fast=True, description="Ids that must not be picked.")
    reserve_seconds: float | None = Field(
        default=None, gt=0, le=30 * 86400, description="Hold the picks this long, so that no other selection gets them."
    )
    annotator: Annotator | None = Field(
        default=None, description="Who will label the picks. They are held for an hour, unless reserve_seconds is set."
    )
    overlap: float = Field(
        default=0, ge=0, le=1, description="The fraction of the batch drawn from what one other annotator has answered."
    )
    completion: Name | None = Field(
        default=None, description="A completion's job id. Pick among its open items, repeated texts included."
    )
    recall: float = Field(default=0.95, gt=0, le=1, description="Purpose find: the fraction of the class to be found.")
    confidence: float = Field(default=0.95, ge=0.5, lt=1, description="Purpose find: how sure that must be.")
    evaluate: bool = Field(default=False, description="Also compare these picks with random ones. Needs their labels.")
    successor: SuccessorOptions = Field(default_factory=SuccessorOptions, description="With evaluate.")
    repeats: Repeats = 5

    @model_validator(mode="before")
    @classmethod
    def _has_a_size_or_a_share(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        if (fields.get("size") is None) == (fields.get("share") is None):
            raise ValueError("size: give either how many items to pick, or a share of the candidates")
        return {name: value for name, value in fields.items() if (name, value) != ("size", None)}

    def sized(self, candidate_count: int) -> Self:
        """Turn a share into the nearest size, which is at least 1."""
        if self.share is None:
            return self
        return self.model_copy(update={"size": max(int(self.share * candidate_count + 0.5), 1), "share": None})

    @model_validator(mode="after")
    def _overlap_is_for_an_annotator(self) -> Self:
        if self.overlap and self.annotator is None:
            raise ValueError("overlap needs an annotator, whose own answers it leaves out")
        if self.overlap and self.evaluate:
            raise ValueError("overlap is a random draw, so it cannot go with evaluate")
        return self

    @model_validator(mode="after")
    def _recall_is_for_finding(self) -> Self:
        if self.purpose == "find":
            require_fit_for_finding(self, [self.strategy], ["completion", "evaluate"])
        elif (self.recall, self.confidence) != (0.95, 0.95):
            raise ValueError("recall and confidence are for purpose find, which needs a target")
        return self

    @model_validator(mode="after")
    def _a_check_is_uniform(self) -> Self:
        bending = {
            "strategy": self.strategy not in ("auto", "random"),
            **{name: getattr(self, name) for name in ("balance", "prune", "overlap", "completion", "evaluate")},
        }
        if self.purpose == "check" and (name := next(filter(bending.get, bending), None)):
            raise ValueError(f"purpose check is a uniform draw from all candidates, so leave {name} out")
        return self

    @model_validator(mode="after")
    def _open_items_are_for_labeling(self) -> Self:
        if self.completion is None:
            return self
        if self.prune or self.evaluate or self.purpose == "train":
            raise ValueError("a completion's open items are for purpose label, with neither prune nor evaluate")
        self.purpose, self.duplicates = "label", "keep"
        return self

    @property
    def hold_seconds(self) -> float | None:
        return self.reserve_seconds or (ANNOTATORS_HOLD_SECONDS if self.annotator else None)

    @property
    def overlap_count(self) -> int:
        return int(self.size * self.overlap + 0.5)
