"""What an evaluation gives, and what each of its trials does."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from ...errors import Notice
from ...models.trained import UsedModel
from ...picking.profile import Profile
from ...strategies.registry import Purpose

Metric = Literal["accuracy", "macro_f1", "wss_95"]
Verdict = Literal["better", "no_better", "cannot_tell"]

TOLERANCE = 0.01
LEAST_GAIN_THAT_MATTERS = 0.01


class Gain(BaseModel):
    """The difference from random, or from the whole set, with its 95% interval. One repeat gives no interval."""

    mean: float
    low: float | None
    high: float | None
    p_value: float | None

    @property
    def verdict(self) -> str:
        if self.low is None or self.high is None:
            return "unknown"
        if self.low > 0:
            return "better"
        return "worse" if self.high < 0 else "no clear difference"

    @property
    def is_undecided(self) -> bool:
        """Tell whether the interval holds both zero and a gain that matters."""
        return self.low is None or self.high is None or (self.low <= 0 and self.high > LEAST_GAIN_THAT_MATTERS)

    @property
    def in_words(self) -> str:
        return "cannot tell" if self.is_undecided else self.verdict

    @property
    def in_points(self) -> str:
        if self.low is None or self.high is None:
            return f"{100 * self.mean:+.1f}"
        return f"{100 * self.mean:+z.1f} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"


class _Measurement(BaseModel):
    strategy: str
    size: int
    accuracy: float
    macro_f1: float
    micro_f1: float | None = None
    recall: dict[str, float]
    class_mix: dict[str, float] = Field(description="The fraction of each true class among the picks.")
    sample_ids: list[str]
    chosen: str = Field(description="The strategy that ran, which differs for auto.")
    entropies: list[int] | None = Field(description="The picks in the bins of profile.entropy_edges.")

    def score_in(self, metric: Metric) -> float:
        return self.macro_f1 if metric == "macro_f1" else self.accuracy


class Trial(_Measurement):
    repeat: int
    picks_digest: str  # equal for trials with the same picks

    def model_post_init(self, _context: Any) -> None:
        if self.micro_f1 is None:  # A stored trial may lack it. With one label for a text, the two are equal.
            self.micro_f1 = self.accuracy


class Point(_Measurement):
    accuracy_std: float | None
    macro_f1_std: float | None
    gain: Gain = Field(description="The difference from random, in accuracy.")
    macro_f1_gain: Gain
    micro_f1_gain: Gain | None = None
    accuracies: list[float] = Field(description="One for each repeat.")

    def gain_in(self, metric: Metric) -> Gain:
        return self.macro_f1_gain if metric == "macro_f1" else self.gain


class Search(BaseModel):
    strategy: str
    repeat: int
    finds_at: list[int]  # how many texts had been read at each find


class RecallCurve(BaseModel):
    """Each figure is the mean of the repeats."""

    strategy: str
    recall: list[float] = Field(description="After reading each of setup.sizes.")
    wss_95: float = Field(description="The fraction that is unread at 95% recall, less 0.05.")
    wss_95_gain: Gain | None
    read_for_first: float
    read_for_95: float


class Finding(BaseModel):
    target: str
    to_find: int
    curves: list[RecallCurve]


class Remedy(BaseModel):
    """An estimate of what would settle a comparison."""

    repeats: int | None = Field(default=None, description="The repeats to ask for, if more of them are enough.")
    labels: int | None = Field(default=None, description="Otherwise, how many labels must measure it in all.")
    text: str


class Share(BaseModel):
    strategy: str
    size: int
    share: float = Field(description="The size, as a fraction of the whole set.")
    difference: Gain = Field(description="From the whole set, in the summary's metric.")


class Cut(BaseModel):
    """How much of the set trains as well as all of it, within setup.tolerance."""

    verdict: Literal["found", "keep_all", "cannot_tell"] = Field(
        description="found: a smaller share is good enough. keep_all: every share that was tried clearly loses more "
        "than the tolerance. cannot_tell: the intervals are too wide."
    )
    smallest: Share | None = Field(default=None, description="The smallest share that the intervals support.")
    whole_score: float
    shares: list[Share]
    remedy: Remedy | None = None
    text: str


class SizeSummary(BaseModel):
    size: int
    best_strategy: str = Field(description="random, unless another strategy's entire interval is above it.")
    beats_random: bool
    gain: float
    random_labels_to_match: int | None = Field(description="Null if random did not get there at any size tried.")
    text: str
    verdict: Verdict | None = None
    remedy: Remedy | None = None


class Summary(BaseModel):
    metric: Metric = Field(description="macro_f1 where one class is over twice as large as another.")
    text: str
    sizes: list[SizeSummary]
    verdict: Verdict | None = Field(
        default=None,
        description="better: some strategy beats random. no_better: the intervals rule out a gain of more than one "
        "point. cannot_tell: neither is shown, and remedy estimates what would settle it.",
    )
    remedy: Remedy | None = None
    cut: Cut | None = Field(default=None, description="For purpose train, where the sizes include the whole set.")


class Setup(BaseModel):
    strategies: list[str]
    sizes: list[int]
    repeats: int
    successor: dict[str, Any] = Field(description="Its kind, and that kind's options.")
    metric: Metric
    train_items: int
    validation_items: int
    candidates: int
    candidate_mix: dict[str, float]
    multi_label: bool = Field(default=False, description="Accuracy then counts the items whose classes are all right.")
    folds: int | None = Field(default=None, description="Of a cross-validation. validation_items then counts them all.")
    pruning: bool = Field(default=False, description="Whether the strategies saw the candidates' labels.")
    picks_once: bool = Field(default=False, description="Whether a strategy's repeats all train on the same picks.")
    whole_size: int | None = Field(default=None, description="For purpose train, the size that leaves nothing out.")
    tolerance: float = TOLERANCE

    @property
    def metric_name(self) -> str:
        return "macro-F1" if self.metric == "macro_f1" else "accuracy"


class EvaluationResult(BaseModel):
    """While the job runs, it holds the points that are finished."""

    points: list[Point]
    finding: Finding | None = Field(default=None, description="For purpose find, in place of the points.")
    summary: Summary
    warnings: list[Notice]
    purpose: Purpose
    seed: int
    pool_version: int
    device: str = Field(description="Where CNNs are trained: cpu or cuda.")
    setup: Setup
    model: UsedModel | None
    profile: Profile | None
