"""The shapes of the answers. `scripts/generate-client-types` writes this file, so do not edit it."""

from datetime import datetime
from typing import Any

from pydantic import Field

from entropick.client.transport import Answer


class AnnotatorAgreement(Answer):
    name: str
    labels: int
    agreement: float | None


class AuditedItem(Answer):
    id: str
    rank: int
    label: str | list[str]
    predicted_label: str | list[str]
    confidence: float
    wrong_probability: float
    suspect: bool


class Counts(Answer):
    items: int
    labeled: int
    unlabeled: int


class CurvePoint(Answer):
    model_share: float
    estimated_error: float
    error_bound: float


class Gain(Answer):
    mean: float
    low: float | None
    high: float | None
    p_value: float | None


class Goal(Answer):
    max_error: float = 0.05
    confidence: float = 0.95
    max_answers: int | None = None


class Guarantee(Answer):
    most_wrong: int
    confidence: float
    second_looks: bool
    loops: str


class Guess(Answer):
    columns: list[str]
    text_columns: list[int]
    first_row_is_data: bool


class Interval(Answer):
    estimate: float | None
    low: float
    high: float
    items: int


class Invitation(Answer):
    id: str
    name: str
    role: str
    key: str
    link: str


class LabelChange(Answer):
    id: str
    action: str
    label: str | list[str] | None
    annotator: str | None
    source: str
    final: bool
    origin: str
    at: datetime | None
    pool_version: int
    count: int = 1


class ListedAnnotation(Answer):
    annotator: str | None
    label: str | list[str]
    at: datetime | None
    final: bool


class ListedItem(Answer):
    id: str
    text: str
    label: str | list[str] | None
    split: str
    meta: dict[str, Any] | None
    annotations: list[ListedAnnotation]
    suggestion: str | list[str] | None
    suggestion_confidence: float | None
    version: int = 0
    model_label: str | list[str] | None = None


class Me(Answer):
    role: str
    name: str | None
    pool_id: str | None


class Member(Answer):
    id: str
    name: str
    role: str


class Members(Answer):
    members: list[Member]


class Message(Answer):
    role: str
    content: str
    item_id: str | None = None


class Model(Answer):
    temperature: float | None = None
    device: str | None = None
    train_items: int = 0
    train_accuracy: float | None = None
    validation_items: int = 0
    validation_accuracy: float | None = None
    validation_macro_f1: float | None = None
    validation_micro_f1: float | None = None
    validation_recall: dict[str, float] | None = None
    cross_validation_accuracy: float | None = None
    cross_validation_macro_f1: float | None = None
    cross_validation_micro_f1: float | None = None
    cross_validation_recall: dict[str, float] | None = None
    id: str | None
    kind: str
    classes: list[str]
    settings: dict[str, Any]


class Notice(Answer):
    code: str
    detail: str
    params: dict[str, Any] | None = None


class Pick(Answer):
    id: str
    rank: int
    entropy: float | None
    predicted_label: str | list[str] | None
    confidence: float | None


class Point(Answer):
    strategy: str
    size: int
    accuracy: float
    macro_f1: float
    micro_f1: float | None = None
    recall: dict[str, float]
    class_mix: dict[str, float]
    sample_ids: list[str]
    chosen: str
    entropies: list[int] | None
    accuracy_std: float | None
    macro_f1_std: float | None
    gain: Gain
    macro_f1_gain: Gain
    micro_f1_gain: Gain | None = None
    accuracies: list[float]


class Pool(Answer):
    id: str
    name: str | None
    version: int
    classes: list[str]
    counts: Counts
    class_counts: dict[str, int]
    warnings: list[Notice]
    created_at: datetime
    class_descriptions: dict[str, str] = {}
    guidelines: str | None = None
    multi_label: bool = False
    disputed: int = 0
    class_keys: dict[str, str] = {}
    target: str | None = None
    goal: Goal | None = None
    revision: int = 0


class PoolInFile(Answer):
    name: str | None = None
    guidelines: str | None = None
    multi_label: bool = False
    target: str | None = None
    goal: Goal | None = None


class Prediction(Answer):
    label: str | list[str]
    labels: list[str]
    confidence: float
    probabilities: dict[str, float]
    entropy: float
    raw_entropy: float


class Predictions(Answer):
    predictions: list[Prediction]


class PreviewItem(Answer):
    id: str | None
    text: str
    label: str | list[str] | None


class Profile(Answer):
    entropy_edges: list[float]
    candidate_entropies: list[int]
    pick_entropies: list[int]
    candidate_classes: dict[str, int]
    pick_classes: dict[str, int]


class Range(Answer):
    estimate: int
    low: int
    high: int


class Recall(Answer):
    found: int
    target: float
    confidence: float
    reached: bool
    detail: str
    unread: int
    more_to_read: int


class RecallCurve(Answer):
    strategy: str
    recall: list[float]
    wss_95: float
    wss_95_gain: Gain | None
    read_for_first: float
    read_for_95: float


class Remedy(Answer):
    repeats: int | None = None
    labels: int | None = None
    text: str


class SearchProgress(Answer):
    found: int
    target: float
    confidence: float
    reached: bool
    detail: str
    unread: int
    more_to_read: int
    label: str


class Setup(Answer):
    strategies: list[str]
    sizes: list[int]
    repeats: int
    successor: dict[str, Any]
    metric: str
    train_items: int
    validation_items: int
    candidates: int
    candidate_mix: dict[str, float]
    multi_label: bool = False
    folds: int | None = None
    pruning: bool = False
    picks_once: bool = False
    whole_size: int | None = None
    tolerance: float = 0.01


class Share(Answer):
    strategy: str
    size: int
    share: float
    difference: Gain


class SizeSummary(Answer):
    size: int
    best_strategy: str
    beats_random: bool
    gain: float
    random_labels_to_match: int | None
    text: str
    verdict: str | None = None
    remedy: Remedy | None = None


class SourceCounts(Answer):
    human: int
    model: int
    open: int


class Stopping(Answer):
    estimated_accuracy: float | None
    estimated_macro_f1: float | None
    estimated_micro_f1: float | None = None
    estimate_items: int
    estimate_method: str | None = None
    estimate_biased: bool | None
    estimate_note: str
    labels: int
    accuracy: Interval | None = None
    recall: dict[str, Interval] | None = None
    precision: dict[str, Interval] | None = None
    prediction_change: float | None
    advice: str
    detail: str


class Tokens(Answer):
    input: int = 0
    output: int = 0


class Topic(Answer):
    topic: int
    words: list[str]
    size: int
    examples: list[str]
    labeled: int
    classes: dict[str, int]


class TopicsResult(Answer):
    topics: list[Topic]
    encoder: str | None
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]


class UsedModel(Answer):
    temperature: float | None = None
    device: str | None = None
    train_items: int = 0
    train_accuracy: float | None = None
    validation_items: int = 0
    validation_accuracy: float | None = None
    validation_macro_f1: float | None = None
    validation_micro_f1: float | None = None
    validation_recall: dict[str, float] | None = None
    cross_validation_accuracy: float | None = None
    cross_validation_macro_f1: float | None = None
    cross_validation_micro_f1: float | None = None
    cross_validation_recall: dict[str, float] | None = None
    id: str | None
    kind: str
    classes: list[str]
    settings: dict[str, Any]
    reused: bool
    folds: int | None = None


class WaitingCheck(Answer):
    id: str
    job_id: str
    annotator: str | None


class Way(Answer):
    action: str
    labels: int
    labels_to_finish: int


class WrongCount(Answer):
    estimate: int
    low: int
    high: int
    items: int
    basis: str


class Agreement(Answer):
    alpha: float | None
    items: int
    annotators: list[AnnotatorAgreement]


class AuditResult(Answer):
    ids: list[str]
    items: list[AuditedItem]
    audited: int
    suspects: int
    estimated_wrong: WrongCount | None = None
    agreement: float | None
    near_duplicates: list[list[str]]
    scorer: str | None
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]


class Checks(Answer):
    drawn: int
    answered: int
    waiting: int
    items: list[WaitingCheck]


class ClassProgress(Answer):
    name: str
    human: int
    model: int
    missed: Range


class Cut(Answer):
    verdict: str
    smallest: Share | None = None
    whole_score: float
    shares: list[Share]
    remedy: Remedy | None = None
    text: str


class Finding(Answer):
    target: str
    to_find: int
    curves: list[RecallCurve]


class FinishingAdvice(Answer):
    action: str
    labels: int
    labels_to_finish: int
    detail: str
    checks_needed: int
    ways: list[Way]


class History(Answer):
    history: list[LabelChange]
    next_cursor: str | None


class ItemPage(Answer):
    items: list[ListedItem]
    next_cursor: str | None
    total: int | None = None


class PoolProgress(Answer):
    done: bool
    stage: str
    completion: str | None
    counts: SourceCounts
    answers: int
    answers_left: Range
    error_bound: float | None
    accuracy: Interval | None
    suggestion_agreement: Interval | None
    people_error: Interval | None
    total_error: Interval | None
    classes: list[ClassProgress]
    detail: str
    warnings: list[Notice]
    goal: Goal = Field({"max_error": 0.05, "confidence": 0.95, "max_answers": None}, validate_default=True)
    guarantee: Guarantee | None = None
    disputed: int = 0
    ties: int = 0
    skipped: int = 0
    texts_added: int = 0
    completed_by_hand: str | None = None
    search: SearchProgress | None = None


class Preview(Answer):
    columns: list[str]
    sheets: list[str] | None = None
    items: list[PreviewItem]
    warnings: list[Notice]
    error: Notice | None
    classes: list[str] = []
    pool: PoolInFile | None = None
    guess: Guess | None = None


class SuggestionsResult(Answer):
    suggested: int
    failed: int
    left: int
    tokens: Tokens
    cost: float | None
    estimate: bool
    llm_model: str
    prompt: list[Message]
    warnings: list[Notice]
    max_tokens: int | None = None
    max_cost: float | None = None


class Summary(Answer):
    metric: str
    text: str
    sizes: list[SizeSummary]
    verdict: str | None = None
    remedy: Remedy | None = None
    cut: Cut | None = None


class TrainingResult(Answer):
    model: UsedModel
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]


class CompletionResult(Answer):
    accuracy: Interval
    recall: dict[str, Interval]
    precision: dict[str, Interval]
    model: UsedModel
    counts: SourceCounts
    max_error: float
    confidence: float
    error_bound: float
    curve: list[CurvePoint]
    advice: FinishingAdvice
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]


class EvaluationResult(Answer):
    points: list[Point]
    finding: Finding | None = None
    summary: Summary
    warnings: list[Notice]
    purpose: str
    seed: int
    pool_version: int
    device: str
    setup: Setup
    model: UsedModel | None
    profile: Profile | None


class SelectionResult(Answer):
    ids: list[str]
    items: list[Pick]
    strategy: str
    reason: str
    purpose: str
    seed: int
    pool_version: int
    model: UsedModel | None
    warnings: list[Notice]
    timings: dict[str, float]
    device: str
    reserved_until: datetime | None
    profile: Profile | None
    progress: PoolProgress | None = None
    target: str | None = None
    pool_size: int | None = None
    recall: Recall | None = None
    stopping: Stopping | None
    evaluation: EvaluationResult | None = None
