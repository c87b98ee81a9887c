"""The audit job, from its request to its result and its files."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from pydantic import Field

from ...dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ...dataset.training_sets import cross_validation_folds
from ...errors import Notice, listed
from ...items import Split, Strict
from ...models.choice import Scorer, choose_scorer, confirm_scorer
from ...models.estimator import Estimator
from ...models.label_noise import SUSPECT
from ...models.memory_limits import BYTES_TO_JUDGE, check_score_size
from ...models.registry import ModelOptions
from ...models.trainer import Trainer, judging_folds
from ...picking.options import Size
from ...settings import Settings
from ...store.labeling import draws
from ...tables.export_formats import ExportOptions
from ...tables.writing import Download
from ...text.near_duplicates import group_numbers
from ..exports import JobItems
from ..kind import JobKind, Outcome, Route
from ..spreading import spread_embedding
from .labels import JudgedLabels
from .result import AuditedItem, AuditResult
from .reviews import load_reviews

EXPORT_COLUMNS = ("rank", "id", "text", "label", "predicted_label", "confidence", "wrong_probability", "suspect")
MOST_GROUPS = 1000


class AuditOptions(Strict):
    size: Size = Field(default=10_000, description="How many items to list, the likeliest to be wrong first.")
    model: ModelOptions | None = None


class AuditJob(JobKind[AuditOptions, AuditResult]):
    name = "audit"
    request_type = AuditOptions
    result_type = AuditResult
    route = Route(
        path="audits",
        operation_id="audit",
        description="Rank the labeled items by how likely their label is wrong, and list groups of near-duplicates.",
        example={"size": 20},
    )

    @classmethod
    def check(cls, request: AuditOptions, snapshot: Snapshot, settings: Settings) -> None:
        _choose_scorer(snapshot, request, settings)

    @cached_property
    def scorer(self) -> Scorer | None:
        """This is None until two classes have labels."""
        context = self.context
        rows = _trainable_rows(context.snapshot)
        if not context.snapshot.can_learn_from(rows):
            return None
        return confirm_scorer(_choose_scorer(context.snapshot, self.request, context.settings), context.corpus, rows)

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        return [self.embed]

    def embed(self) -> Outcome:
        return spread_embedding(self.context, [self.scorer.estimator] if self.scorer else [])

    def run(self) -> Outcome[AuditResult]:
        context = self.context
        result = AuditResult(
            ids=[],
            items=[],
            audited=0,
            suspects=0,
            agreement=None,
            near_duplicates=[],
            scorer=None,
            pool_version=context.snapshot.version,
            warnings=[],
            timings={},
        )
        if self.scorer:
            self._add_ranked_labels(result, self.scorer)
        else:
            result.warnings.append(Notice("two_classes_needed", "Labels are only checked once two classes have some."))
        self._add_near_duplicates(result)
        result.timings = context.progress.timings
        return Outcome(result)

    def _add_ranked_labels(self, result: AuditResult, scorer: Scorer) -> None:
        context, snapshot = self.context, self.context.snapshot
        rows, logits = out_of_fold_logits(context.trainer, snapshot, scorer.estimator)
        # The file's order must not show.
        by_content = np.lexsort((snapshot.id_hashes[rows], snapshot.text_hashes[rows]))
        with context.store.read() as connection:
            reviews, drawn = load_reviews(connection, context.pool), draws.check_rows(connection, context.pool.key)
        judged = JudgedLabels(snapshot, context.pool, rows[by_content], logits[by_content], reviews)
        rows, doubt = judged.rows, judged.doubt
        # Mending only those checks that a model disputes would bias the sample toward the model.
        is_open = ~judged.is_confirmed & ~np.isin(rows, drawn)
        by_doubt = np.argsort(-doubt.wrong, kind="stable")
        most_doubted = by_doubt[is_open[by_doubt]][: self.request.size]

        result.scorer = scorer.estimator.kind
        result.audited = len(rows)
        result.suspects = int((doubt.wrong[is_open] > SUSPECT).sum())
        result.estimated_wrong = judged.wrong_count
        result.agreement = judged.agreement
        result.ids = context.ids_of(rows[most_doubted])
        labels = snapshot.task.to_labels(snapshot.memberships(rows[most_doubted]), snapshot.classes)
        predicted = snapshot.task.to_labels(doubt.predicted[most_doubted], snapshot.classes)
        result.items = [
            AuditedItem(
                id=item_id,
                rank=rank,
                label=labels[rank - 1],
                predicted_label=predicted[rank - 1],
                confidence=float(doubt.confidence[position]),
                wrong_probability=float(doubt.wrong[position]),
                suspect=bool(doubt.wrong[position] > SUSPECT),
            )
            for rank, (item_id, position) in enumerate(zip(result.ids, most_doubted.tolist(), strict=True), 1)
        ]
        result.warnings += scorer.warnings
        if unchecked_ids := context.ids_of(rows[~doubt.judged & is_open][:100]):
            detail = f"No other text teaches the label of {listed(unchecked_ids)}, so it cannot be checked."
            result.warnings.append(Notice("label_unchecked", f"{detail} Is it a typo?", ids=unchecked_ids))
        result.warnings += judged.warnings()

    def _add_near_duplicates(self, result: AuditResult) -> None:
        context = self.context
        with context.progress.stage("grouping", 0.9):
            rows = context.snapshot.shuffled(np.flatnonzero(~context.snapshot.blank), 0)
            groups = _groups_of(rows, group_numbers(context.corpus.words, rows)) if len(rows) else []
        if len(groups) > MOST_GROUPS:
            detail = f"Only the {MOST_GROUPS} largest of {len(groups)} groups of near-duplicates are listed."
            result.warnings.append(Notice("groups_cut", detail, listed=MOST_GROUPS, count=len(groups)))
        result.near_duplicates = [context.ids_of(group) for group in groups[:MOST_GROUPS]]

    @classmethod
    def export(cls, result: AuditResult, items: JobItems, options: ExportOptions) -> Download:
        return items.export(result.items, EXPORT_COLUMNS, options)


def _trainable_rows(snapshot: Snapshot) -> np.ndarray:
    """Return the labeled rows outside the validation split. In an audit, a candidate's label counts too."""
    return np.flatnonzero((snapshot.labels != NO_LABEL) & ~snapshot.blank & (snapshot.splits != Split.VALIDATION))


def _choose_scorer(snapshot: Snapshot, request: AuditOptions, settings: Settings) -> Scorer:
    rows, validation_rows = _trainable_rows(snapshot), snapshot.rows(Split.VALIDATION)
    label_count = len(rows) + len(validation_rows)
    listed_count = min(request.size, label_count)
    check_score_size(settings, label_count, len(snapshot.classes), listed_count, bytes_per_score=BYTES_TO_JUDGE)
    # The items' own probabilities are not used, because their model may have trained on these very labels.
    labeled = snapshot.with_splits(rows, validation_rows, NO_ROWS).without_provided_probabilities()
    return choose_scorer(labeled, rows, request.model or ModelOptions(), settings, as_in_paper=False)


def out_of_fold_logits(trainer: Trainer, snapshot: Snapshot, estimator: Estimator) -> tuple[np.ndarray, np.ndarray]:
    """Return all labeled rows, and for each the logits of a model that did not train on it."""
    rows, validation_rows = _trainable_rows(snapshot), snapshot.rows(Split.VALIDATION)
    folds = cross_validation_folds(snapshot, rows, judging_folds(estimator), estimator.seed)
    scores, models = trainer.without_storing().out_of_fold(estimator, folds)
    validation_scores = trainer.scores(models[0], validation_rows)
    return np.r_[rows, validation_rows], np.r_[scores.logits, validation_scores.logits]


def _groups_of(rows: np.ndarray, numbers: np.ndarray) -> list[np.ndarray]:
    """Gather the rows that have a group number in common, the largest group first."""
    in_groups = np.flatnonzero(np.bincount(numbers)[numbers] > 1)
    in_groups = in_groups[np.argsort(numbers[in_groups], kind="stable")]
    group_starts = np.flatnonzero(np.diff(numbers[in_groups])) + 1
    groups = [np.sort(group) for group in np.split(rows[in_groups], group_starts) if len(group)]
    return sorted(groups, key=len, reverse=True)
