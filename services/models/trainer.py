"""Train, measure and run the models of one pool. A model is trained when it is first needed, and then reused."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from entropick.prediction.probabilities import ABSENT

from ..dataset.training_sets import TrainingSet
from ..runtime.cache import content_key
from ..tasks.probabilities import LEAST_LABELS
from ..tasks.task import measure
from ..text.corpus import Corpus
from .abilities import WeighsSuggestions
from .estimator import Estimator
from .scoring import score
from .trained import ModelMetrics, Scores, TrainedModel, UsedModel

# This goes into a model's id. Raise it when the same training set would give other weights than before.
TRAINING_VERSION = "2"
TRAIN_ACCURACY_SAMPLE = 2000
MEASURING_FOLDS = 3
# With fewer held-out labels than this, a model is cross-validated too.
LEAST_TO_MEASURE = 100


class ModelStore(Protocol):
    @property
    def scope(self) -> str:
        """Models are only reused within this."""

    def get_or_train(self, model_id: str, train: Callable[[], TrainedModel]) -> TrainedModel: ...


@dataclass
class Trainer:
    corpus: Corpus
    model_store: ModelStore | None = None
    trained_ids: list[str] = field(default_factory=list)  # the stored models that the running job made

    def without_storing(self) -> "Trainer":
        """Return a trainer for short-lived models, which are neither measured nor stored."""
        return Trainer(self.corpus)

    def model(self, estimator: Estimator, training_set: TrainingSet) -> TrainedModel:
        if not estimator.learns:
            return estimator.fit(self.corpus, training_set)
        if self.model_store is None:
            return self._fit(estimator, training_set)
        model_id = self.model_id(estimator, training_set)

        def train() -> TrainedModel:
            model = self._fit(estimator, training_set)
            with self.corpus.progress.stage("validating", 0.2):
                metrics = self._metrics(model, estimator, training_set)
            self.trained_ids.append(model_id)
            return replace(model, id=model_id, metrics=metrics)

        return self.model_store.get_or_train(model_id, train)

    def describe(self, model: TrainedModel) -> UsedModel:
        reused = model.id is not None and model.id not in self.trained_ids
        return UsedModel(**dict(model.describe()), reused=reused)

    def scores(self, model: TrainedModel, rows: np.ndarray) -> Scores:
        with self.corpus.progress.stage("scoring", 0.8):
            return score(model, self.corpus, rows)

    def item_scores(self, estimator: Estimator, model: TrainedModel, rows: np.ndarray) -> Scores:
        """Score the texts, and weigh in each item's own suggestion if the kind does that."""
        scores = self.scores(model, rows)
        if isinstance(estimator, WeighsSuggestions):
            return estimator.with_own_suggestions(model, rows, scores)
        return scores

    def out_of_fold(self, estimator: Estimator, folds: list[TrainingSet]) -> tuple[Scores, list[TrainedModel]]:
        """Score each fold's validation rows with that fold's model. The scores are by rising row."""
        models, scores = [], []
        for done, fold in enumerate(folds):
            with self.corpus.progress.stage("training", 0.9 / (len(folds) - done)):
                models.append(self.model(estimator, fold))
                scores.append(self.scores(models[-1], fold.validation_rows))
            # A guess from a name is too weak to judge a label by.
            if estimator.traits.predicts_classes_without_examples:
                scores[-1].logits[:, ~fold.memberships.any(axis=0)] = ABSENT
        rows = np.concatenate([fold.validation_rows for fold in folds])
        return Scores.joined(scores).take(np.argsort(rows)), models

    def _fit(self, estimator: Estimator, training_set: TrainingSet) -> TrainedModel:
        with self.corpus.progress.stage("training", 0.8):
            return estimator.fit(self.corpus, training_set)

    def model_id(self, estimator: Estimator, training_set: TrainingSet) -> str:
        key = content_key(
            TRAINING_VERSION,
            self.model_store.scope if self.model_store else "",
            estimator.fingerprint(self.corpus, np.r_[training_set.rows, training_set.validation_rows]),
            str(estimator.seed),
            json.dumps(training_set.classes),
            training_set.task.answers(training_set.memberships).astype(np.int32),
            training_set.task.answers(training_set.memberships_of(training_set.validation_labels)).astype(np.int32),
        )
        return f"model_{key[:20]}"

    def _metrics(self, model: TrainedModel, estimator: Estimator, training_set: TrainingSet) -> ModelMetrics:
        if not len(training_set.rows) + len(training_set.validation_rows):
            return ModelMetrics(device="cpu")
        # The rows are ordered by their hashes, so the first ones are a fair sample.
        sample_rows = training_set.rows[:TRAIN_ACCURACY_SAMPLE]
        sample_classes = training_set.memberships_of(training_set.labels[:TRAIN_ACCURACY_SAMPLE])
        logits = score(model, self.corpus, np.r_[sample_rows, training_set.validation_rows]).logits
        sample_logits, validation_logits = np.split(logits, [len(sample_rows)])
        metrics = ModelMetrics(device=model.metrics.device or "cpu", train_items=len(training_set.rows))
        if len(sample_rows):
            metrics.train_accuracy = model.task.measure(sample_logits, sample_classes, model.classes).accuracy
        if len(training_set.validation_rows):
            validation_classes = training_set.memberships_of(training_set.validation_labels)
            metrics = with_validation(replace(model, metrics=metrics), validation_logits, validation_classes)
        if metrics.validation_items >= LEAST_TO_MEASURE:
            return metrics
        return self._with_cross_validation(metrics, estimator, training_set)

    def _with_cross_validation(
        self, metrics: ModelMetrics, estimator: Estimator, training_set: TrainingSet
    ) -> ModelMetrics:
        folds = training_set.folds(self.corpus.text_hashes, MEASURING_FOLDS)
        if len(training_set.rows) < LEAST_LABELS or len(folds) < 2 or not estimator.traits.cross_validates:
            return metrics
        models = [self._fit(estimator, fold) for fold in folds]
        logits = [
            score(model, self.corpus, fold.validation_rows).logits for model, fold in zip(models, folds, strict=True)
        ]
        decided = [model.task.decide(own) for model, own in zip(models, logits, strict=True)]
        memberships = training_set.memberships_of(np.concatenate([fold.validation_labels for fold in folds]))

        quality = measure(np.concatenate(decided), memberships, training_set.classes)
        update = {f"cross_validation_{name}": value for name, value in vars(quality).items()}
        temperature = metrics.temperature or training_set.task.fit_temperature(np.concatenate(logits), memberships)
        return metrics.model_copy(update=update | {"temperature": temperature})


def with_validation(model: TrainedModel, logits: np.ndarray, memberships: np.ndarray) -> ModelMetrics:
    """Return the model's metrics with the quality and the temperature on labels that it did not train on."""
    quality = model.task.measure(logits, memberships, model.classes)
    update = {f"validation_{name}": value for name, value in vars(quality).items()}
    update |= {"validation_items": len(logits), "temperature": model.task.fit_temperature(logits, memberships)}
    return model.metrics.model_copy(update=update)


def judging_folds(estimator: Estimator) -> int:
    """Audits and pruning use the same number of folds, so that they suspect the same labels."""
    return 3 if estimator.traits.slow_to_fit else 5
