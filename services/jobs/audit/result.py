"""What an audit gives."""

from typing import Literal

from pydantic import BaseModel, Field

from ...errors import Notice
from ...items import LabelValue
from ..exports import RankedItem


class AuditedItem(RankedItem):
    label: LabelValue
    predicted_label: LabelValue
    confidence: float
    wrong_probability: float
    suspect: bool = Field(description="Whether the label is more likely wrong than right.")


class WrongCount(BaseModel):
    """How many of the labels that nobody has confirmed are wrong."""

    estimate: int
    low: int
    high: int
    items: int = Field(description="How many checked labels it rests on.")
    basis: Literal["reviews", "validation"]


class AuditResult(BaseModel):
    ids: list[str] = Field(description="The likeliest to be wrong first.")
    items: list[AuditedItem]
    audited: int
    suspects: int = Field(description="This counts random slips, and misses systematic errors.")
    estimated_wrong: WrongCount | None = Field(default=None, description="Once people have checked some labels.")
    agreement: float | None = Field(description="The fraction of labels that the out-of-fold model agrees with.")
    near_duplicates: list[list[str]] = Field(description="Groups of ids, the largest first.")
    scorer: str | None
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]
