"""What routes answer."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from entropick.api.schemas.results import AuditResult, EvaluationResult, SelectionResult, Stopping
from entropick.services.errors import Notice
from entropick.services.items import SplitName
from entropick.services.options import Purpose
from entropick.services.strategies.registry import Need

ExportFormat = Literal["csv", "jsonl", "label-studio", "doccano", "argilla", "prodigy"]
PoolFormat = Literal["jsonl", "csv"]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Problem(BaseModel):
    """RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="The cause and the remedy.")


class Counts(BaseModel):
    items: int
    labeled: int
    unlabeled: int


class Pool(BaseModel):
    id: str
    name: str | None
    version: int
    classes: list[str]
    counts: Counts
    class_counts: dict[str, int]
    warnings: list[Notice]
    created_at: datetime


class PoolPage(BaseModel):
    pools: list[Pool]
    next_cursor: str | None


class StoredItem(BaseModel):
    id: str
    text: str
    label: str | None
    split: SplitName
    meta: dict[str, Any] | None


class ItemPage(BaseModel):
    items: list[StoredItem]
    next_cursor: str | None


class PreviewItem(BaseModel):
    id: str | None
    text: str
    label: str | None


class Preview(BaseModel):
    columns: list[str]
    sheets: list[str] = Field(default_factory=list, description="Of a workbook.")
    items: list[PreviewItem]
    warnings: list[Notice]
    error: Notice | None


class Round(Stopping):
    pool_version: int
    scorer: str | None
    created_at: datetime


class Rounds(BaseModel):
    rounds: list[Round]


class JobProgress(BaseModel):
    stage: str
    fraction: float


class Job(BaseModel):
    id: str
    kind: str
    pool_id: str
    pool_version: int
    status: Status
    progress: JobProgress
    result: SelectionResult | EvaluationResult | AuditResult | None
    error: Notice | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class JobPage(BaseModel):
    jobs: list[Job] = Field(description="Without their results.")
    next_cursor: str | None


class Prediction(BaseModel):
    label: str
    probabilities: dict[str, float] = Field(description="Calibrated.")
    entropy: float = Field(description="Of those probabilities, in nats.")
    raw_entropy: float = Field(description="Before calibration, as in a selection.")


class Predictions(BaseModel):
    predictions: list[Prediction]


class Strategy(BaseModel):
    name: str
    summary: str
    source: str
    good_for: list[Purpose]
    needs: list[Need]


class Strategies(BaseModel):
    strategies: list[Strategy]
    needs: dict[Need, str]
    encoders: list[str]


class VectorFiles(BaseModel):
    vectors: list[str]


class Readiness(BaseModel):
    status: Literal["ready"]
    database: str
    queue: str
    workers: int
