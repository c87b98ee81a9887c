"""What an audit gives."""

from pydantic import BaseModel, Field

from ...errors import Notice
from ..exports import RankedItem


class AuditedItem(RankedItem):
    label: str
    predicted_label: str
    confidence: float
    wrong_probability: float
    suspect: bool = Field(description="Whether the label is more likely wrong than right.")


class AuditResult(BaseModel):
    ids: list[str] = Field(description="The likeliest to be wrong first.")
    items: list[AuditedItem]
    audited: int
    suspects: int
    agreement: float | None = Field(description="The fraction of labels that the out-of-fold model agrees with.")
    near_duplicates: list[list[str]] = Field(description="Groups of ids, the largest first.")
    scorer: str | None
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]
