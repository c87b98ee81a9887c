"""The completion job, from its request to its result and its files."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ....dataset.snapshot import NO_LABEL, Snapshot, distinct_sets, memberships_of
from ....finishing.advice import advise, forecast_of
from ....finishing.cut import Cut, Guarantee, Guesses, rank
from ....finishing.goal import Confidence, MaxError
from ....finishing.intervals import checked_quality
from ....finishing.sample import CheckSample, Draw, choose_sample, drawn_rows, is_waiting
from ....finishing.sources import count_sources
from ....items import Split, Strict
from ....models.choice import Scorer, confirm_scorer
from ....models.memory_limits import BYTES_TO_RANK, check_score_size
from ....models.registry import ModelOptions
from ....models.trained import TrainedModel
from ....settings import Settings
from ....store.labeling import completions
from ....store.labeling.completions import NO_PREDICTION, VERDICTS, StoredCompletion
from ....store.work import jobs
from ....tables.export_formats import ExportOptions
from ....tables.writing import Download
from ...exports import JobItems, require_plain_format
from ...kind import JobKind, Outcome, Route
from ...spreading import is_worth_spreading, scoring_subjobs, spread_embedding
from ...training.all_labels import scorer_on_all_labels, train_on_all_labels
from ..export import export_completed
from .checks import blind_snapshot, draws_of_job
from .result import CompletionResult
from .stopping import record_outlook
from .warnings import warnings_about


class CompletionOptions(Strict):
    max_error: MaxError = 0.05
    confidence: Confidence = 0.95
    model: ModelOptions | None = None


class CompletionJob(JobKind[CompletionOptions, CompletionResult]):
    name = completions.KIND
    request_type = CompletionOptions
    result_type = CompletionResult
    changes_progress = True
    route = Route(
        path="completions",
        operation_id="complete",
        description="Make the model's guess the label of as many candidates as the checks allow, within max_error.",
        example={"max_error": 0.05, "confidence": 0.95},
    )

    @classmethod
    def check(cls, request: CompletionOptions, snapshot: Snapshot, settings: Settings) -> None:
        scorer = scorer_on_all_labels(snapshot.without_candidate_labels(), request.model, settings)
        class_count = len(scorer.estimator.inputs.predicted_classes(snapshot.classes))
        check_score_size(settings, len(snapshot.labels), class_count, bytes_per_score=BYTES_TO_RANK)

    @cached_property
    def draws(self) -> list[Draw]:
        return draws_of_job(self.context)

    @cached_property
    def sample(self) -> CheckSample:
        return choose_sample(self.context.snapshot, self.draws)

    @cached_property
    def blind_snapshot(self) -> Snapshot:
        return blind_snapshot(self.context, self.draws, self.sample)

    @cached_property
    def scorer(self) -> Scorer:
        context, snapshot = self.context, self.blind_snapshot
        scorer = scorer_on_all_labels(snapshot, self.request.model, context.settings)
        return confirm_scorer(scorer, context.corpus, np.flatnonzero(snapshot.has_split(Split.CANDIDATE, Split.TRAIN)))

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        return [self.embed, self.score]

    def embed(self) -> Outcome:
        return spread_embedding(self.context, [self.scorer.estimator])

    def score(self) -> Outcome:
        context, estimator = self.context, self.scorer.estimator
        rows = np.flatnonzero(estimator.inputs.can_score(context.snapshot))
        if not is_worth_spreading(context, estimator, len(rows)):
            return Outcome()
        model, _ = train_on_all_labels(context.trainer, self.blind_snapshot, self.scorer)
        return scoring_subjobs(context, [(model, rows)])

    def run(self) -> Outcome[CompletionResult]:
        context, request, snapshot, sample = self.context, self.request, self.context.snapshot, self.sample
        model, warnings = train_on_all_labels(context.trainer, self.blind_snapshot, self.scorer)
        verdicts, label_sets, certainty = self._predict(model)
        labels = model.task.to_labels(label_sets, model.classes)
        own_labels = np.r_[snapshot.labels_of(labels), NO_LABEL]  # NO_PREDICTION takes the last.
        cut = self._cut(Guesses(own_labels[verdicts["predicted"]], verdicts["confidence"], certainty))
        verdicts["by_model"][cut.model_rows] = True
        with context.store.write() as connection:
            if jobs.is_still_leased(connection, context.job):
                completions.save(connection, context.job, StoredCompletion(verdicts, labels), snapshot.version)

        counts, answered = count_sources(snapshot, verdicts["by_model"]), sample.answered_rows
        predicted = snapshot.in_own_classes(memberships_of(label_sets, verdicts["predicted"][answered]), model.classes)
        true = snapshot.memberships(answered)
        quality = checked_quality(predicted, true, snapshot.classes, sample.missing_count, request.confidence)
        forecast = forecast_of(cut, model.metrics.train_items, len(model.classes))
        record_outlook(context, forecast, quality.accuracy if len(answered) else None)
        waiting_count = int(is_waiting(snapshot, drawn_rows(self.draws)).sum())
        result = CompletionResult(
            **dict(quality),
            model=context.trainer.describe(model),
            counts=counts,
            max_error=request.max_error,
            confidence=request.confidence,
            error_bound=cut.at(cut.end).error_bound,
            curve=cut.curve(),
            advice=advise(cut, forecast, counts.open, waiting_count, learns=self.scorer.estimator.learns),
            pool_version=snapshot.version,
            warnings=warnings_about(snapshot, self.draws, cut) + warnings,
            timings=context.progress.timings,
        )
        return Outcome(result)

    def _cut(self, guesses: Guesses) -> Cut:
        snapshot, request = self.context.snapshot, self.request
        unlabeled = np.flatnonzero(snapshot.is_open & (snapshot.splits == Split.CANDIDATE))
        candidates = np.setdiff1d(unlabeled, drawn_rows(self.draws))
        guarantee = Guarantee(request.max_error, request.confidence, int(snapshot.is_counted.sum()))
        return Cut(rank(snapshot, self.sample, candidates, guesses), self.sample, guarantee)

    def _predict(self, model: TrainedModel) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each item's verdict, the label sets that the verdicts number, and each item's certainty."""
        snapshot, estimator = self.context.snapshot, self.scorer.estimator
        rows = np.flatnonzero(estimator.inputs.can_score(snapshot))
        scores = self.context.trainer.item_scores(estimator, model, rows)
        verdicts = np.zeros(len(snapshot.labels), VERDICTS)
        verdicts["predicted"] = NO_PREDICTION
        label_sets, verdicts["predicted"][rows] = distinct_sets(model.task.decide(scores.logits))
        calibrated = scores.logits / (model.metrics.temperature or 1)
        verdicts["confidence"][rows] = np.exp(model.task.log_confidence(calibrated))
        certainty = np.full(len(verdicts), -np.inf)
        certainty[rows] = model.task.certainty(calibrated)
        return verdicts, label_sets, certainty

    @classmethod
    def export(cls, result: CompletionResult, items: JobItems, options: ExportOptions) -> Download:
        require_plain_format(options, "A completion exports", allows_references=True)
        return export_completed(items.store, items.pool.id, items.job.id, options)

    @classmethod
    def report(cls, result: CompletionResult, items: JobItems) -> str:
        from .report import render_report  # Matplotlib takes a second to import, which only a report should pay.

        return render_report(result, items)
