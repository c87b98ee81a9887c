"""The results of jobs."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from entropick.services.errors import Notice
from entropick.services.options import Purpose


class Model(BaseModel):
    id: str | None = Field(description="Null where the items' own probabilities stood in for a model.")
    kind: str
    classes: list[str]
    settings: dict[str, Any]
    temperature: float | None = Field(
        default=None, description="Divides the logits. Null if too few labels were held out."
    )
    device: str | None = Field(default=None, description="Where it was trained.")
    train_items: int = 0
    train_accuracy: float | None = None
    validation_items: int = 0
    validation_accuracy: float | None = None
    validation_macro_f1: float | None = None
    validation_recall: dict[str, float] | None = None


class UsedModel(Model):
    reused: bool = Field(description="Whether an earlier job trained it.")
    folds: int | None = Field(default=None, description="When pruning: it is one of this many, measured together.")


class Pick(BaseModel):
    id: str
    rank: int = Field(description="From 1.")
    entropy: float | None = Field(description="In nats, before calibration.")
    predicted_label: str | None
    confidence: float | None = Field(description="The calibrated probability of that label.")


class Stopping(BaseModel):
    labels: int
    estimated_accuracy: float | None
    estimated_macro_f1: float | None
    estimate_items: int = Field(description="How many labels the estimate rests on.")
    estimate_biased: bool | None
    estimate_note: str
    prediction_change: float | None = Field(
        description="The share that changed since the last round with fewer labels."
    )
    advice: Literal["too_early", "unknown", "keep_labeling", "consider_stopping"]
    detail: str


class Gain(BaseModel):
    """The difference from random, with its 95% interval. One repeat gives no interval."""

    mean: float
    low: float | None
    high: float | None
    p_value: float | None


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
    chosen: str = Field(description="The strategy that ran, which differs for auto.")
    entropies: list[int] | None = Field(description="The picks in the bins of profile.entropy_edges.")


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
    device: str = Field(description="Where CNNs are trained: cpu or cuda.")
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
    device: str = Field(description="Where the scores were computed: cpu or cuda.")
    reserved_until: datetime | None
    stopping: Stopping | None = Field(description="For purpose label, unless the strategy needed no model.")
    profile: Profile | None
    evaluation: EvaluationResult | None = None


class AuditedItem(BaseModel):
    id: str
    rank: int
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
    agreement: float | None = Field(description="The share of labels that the out-of-fold model agrees with.")
    near_duplicates: list[list[str]] = Field(description="Groups of ids, the largest first.")
    scorer: str | None
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]
