"""The bodies of requests and answers that only HTTP needs."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from entropick.services.errors import Notice
from entropick.services.items import Item, Label, Name, SplitName, Strict, Text
from entropick.services.options import Purpose, SelectionOptions

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class PoolFields(Strict):
    name: Name | None = None
    classes: list[Name] | None = Field(default=None, description="If given, any other label is refused.")


class NewItems(Strict):
    items: list[Item]


class NewPool(NewItems, PoolFields):
    pass


class SelectFields(SelectionOptions, PoolFields):
    pass


class SelectRequest(NewItems, SelectFields):
    pass


class NewLabels(Strict):
    labels: list[Label]


class PredictRequest(Strict):
    texts: Annotated[list[Text], Field(max_length=10_000)]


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


class Model(BaseModel):
    id: str
    kind: str
    classes: list[str]
    settings: dict[str, Any]
    train_items: int
    train_accuracy: float
    validation_items: int
    validation_accuracy: float | None
    validation_macro_f1: float | None
    validation_recall: dict[str, float] | None


class UsedModel(Model):
    reused: bool = Field(description="Whether an earlier job trained it.")
    folds: int | None = Field(default=None, description="When pruning: it is one of this many, measured together.")


class Pick(BaseModel):
    id: str
    rank: int = Field(description="From 1.")
    entropy: float | None = Field(description="In nats.")
    predicted_label: str | None
    confidence: float | None


class Gain(BaseModel):
    """The difference from random, with its 95% interval. One repeat gives no interval."""

    mean: float
    low: float | None
    high: float | None


class Point(BaseModel):
    strategy: str
    size: int
    accuracy: float
    accuracy_std: float | None
    macro_f1: float
    macro_f1_std: float | None
    recall: dict[str, float]
    gain: Gain = Field(description="In accuracy.")
    macro_f1_gain: Gain
    class_mix: dict[str, float] = Field(description="The share of each true class among the picks.")
    accuracies: list[float] = Field(description="One for each repeat.")
    sample_ids: list[str]


class SizeSummary(BaseModel):
    size: int
    best_strategy: str = Field(description="random, unless another strategy's whole interval is above it.")
    beats_random: bool
    gain: float
    random_labels_to_match: int | None = Field(description="Null if random did not get there at any size tried.")
    text: str


class Summary(BaseModel):
    metric: Literal["accuracy", "macro_f1"] = Field(description="macro_f1 where the classes are skewed.")
    text: str
    sizes: list[SizeSummary]


class Setup(BaseModel):
    strategies: list[str]
    sizes: list[int]
    repeats: int
    successor: dict[str, Any]
    metric: str
    train_items: int
    validation_items: int
    candidates: int
    candidate_mix: dict[str, float]


class Profile(BaseModel):
    """How the picks compare with all candidates."""

    entropy_edges: list[float]
    candidate_entropies: list[int]
    pick_entropies: list[int]
    candidate_classes: dict[str, int] = Field(description="By predicted class.")
    pick_classes: dict[str, int]


class EvaluationResult(BaseModel):
    """While the job runs, it holds the points that are finished."""

    points: list[Point]
    summary: Summary
    warnings: list[Notice]
    purpose: Purpose
    seed: int
    pool_version: int
    setup: Setup
    model: UsedModel | None
    profile: Profile | None


class SelectionResult(BaseModel):
    ids: list[str]
    items: list[Pick]
    strategy: str = Field(description="The strategy that ran, which is auto's choice if you asked for auto.")
    reason: str
    purpose: Purpose
    seed: int
    pool_version: int
    model: UsedModel | None
    warnings: list[Notice]
    timings: dict[str, float] = Field(description="Seconds in each stage.")
    profile: Profile | None
    evaluation: EvaluationResult | None = None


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
    result: SelectionResult | EvaluationResult | None
    error: Notice | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class JobPage(BaseModel):
    jobs: list[Job] = Field(description="Without their results.")
    next_cursor: str | None


class Prediction(BaseModel):
    label: str
    probabilities: dict[str, float]
    entropy: float


class Predictions(BaseModel):
    predictions: list[Prediction]


class Readiness(BaseModel):
    status: Literal["ready"]
    database: str
    queue: str
    workers: int


class VectorFiles(BaseModel):
    vectors: list[str]
