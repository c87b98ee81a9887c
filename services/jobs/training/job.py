"""The training job, from its request to its result."""

import numpy as np
from pydantic import BaseModel, Field

from ...dataset.snapshot import NO_ROWS, Snapshot
from ...errors import Notice
from ...items import Split, Strict
from ...models.choice import confirm_scorer
from ...models.registry import ModelOptions
from ...models.trained import UsedModel
from ...settings import Settings
from ...store.work import models
from ..kind import JobKind, Outcome, Route
from .all_labels import scorer_on_all_labels, train_on_all_labels


class TrainingOptions(Strict):
    model: ModelOptions | None = None
    use_checks: bool = Field(default=False, description="Learn from the validation items too, so none measures it.")


class TrainingResult(BaseModel):
    model: UsedModel
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]


class TrainingJob(JobKind[TrainingOptions, TrainingResult]):
    name = "training"
    request_type = TrainingOptions
    result_type = TrainingResult
    route = Route(
        path="models",
        operation_id="train_model",
        description="Train a model on every train label. `/v1/models/{id}/export` then gives it as one file.",
        example={},
    )

    @classmethod
    def check(cls, request: TrainingOptions, snapshot: Snapshot, settings: Settings) -> None:
        scorer_on_all_labels(_for_learning(snapshot, request), request.model, settings)

    def run(self) -> Outcome[TrainingResult]:
        context, snapshot = self.context, _for_learning(self.context.snapshot, self.request)
        scorer = scorer_on_all_labels(snapshot, self.request.model, context.settings)
        scorer = confirm_scorer(scorer, context.corpus, snapshot.rows(Split.TRAIN))
        model, warnings = train_on_all_labels(context.trainer, snapshot, scorer)
        with context.store.write() as connection:
            models.serve(connection, model.id or "")
        described, timings = context.trainer.describe(model), context.progress.timings
        return Outcome(
            TrainingResult(model=described, pool_version=snapshot.version, warnings=warnings, timings=timings)
        )


def _for_learning(snapshot: Snapshot, request: TrainingOptions) -> Snapshot:
    snapshot = snapshot.without_candidate_labels().without_provided_probabilities()
    if not request.use_checks:
        return snapshot
    labeled = np.r_[snapshot.rows(Split.TRAIN), snapshot.rows(Split.VALIDATION)]
    return snapshot.with_splits(labeled, NO_ROWS, snapshot.rows(Split.CANDIDATE))
