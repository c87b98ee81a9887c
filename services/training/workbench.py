"""Models and scores for one pool: trained when first asked for, and reused from then on."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from entropick.services.lessons import Lesson
from entropick.services.options import ModelOptions
from entropick.services.scoring.metrics import measure
from entropick.services.scoring.scores import Scores, score
from entropick.services.store import models
from entropick.services.store.cache import Arrays, content_key
from entropick.services.store.database import Store
from entropick.services.store.housekeeping import trim_models
from entropick.services.store.locks import exclusively
from entropick.services.store.models import Model
from entropick.services.store.pools import Pool
from entropick.services.text import encoders
from entropick.services.text.corpus import Corpus
from entropick.services.training.calibration import LEAST_LABELS, fit_temperature
from entropick.services.training.cnn import train_cnn
from entropick.services.training.linear import train_linear, train_on_embeddings

# Part of a model's id. Raise it when the same lesson would give other weights than before.
TRAINING_VERSION = "2"
TRAIN_ACCURACY_SAMPLE = 2000
FOLDS = 3

# With scores.SCORERS, the interface of a scorer: a trainer gives plain arrays, and the settings that it settled on.
TRAINERS: dict[str, Callable[[Corpus, Lesson, ModelOptions], tuple[Arrays, dict]]] = {
    "cnn": train_cnn,
    "linear": train_linear,
    "encoder": train_on_embeddings,
    "provided": train_on_embeddings,
}


@dataclass
class Workbench:
    store: Store
    pool: Pool
    corpus: Corpus
    keeps_models: bool = True
    job_key: int = 0
    trained: list[str] = field(default_factory=list)  # the models that this job made

    def scratch(self) -> "Workbench":
        """For short-lived models, which are neither measured nor stored."""
        return Workbench(self.store, self.pool, self.corpus, keeps_models=False)

    def model(self, lesson: Lesson, options: ModelOptions) -> tuple[Model, bool]:
        """The model, and whether it was there already."""
        if not self.keeps_models:
            return self._train("", lesson, options), False
        model_id = self._model_id(lesson, options)
        if model := self._reuse(model_id):
            return model, model_id not in self.trained
        with exclusively(self.store, "model", model_id):
            if model := self._reuse(model_id):  # another worker trained it meanwhile
                return model, True
            model = self._train(model_id, lesson, options)
            device = self.corpus.settings.device if options.kind == "cnn" else "cpu"
            with self.corpus.progress.stage("validating", 0.2):
                model = replace(
                    model,
                    metrics=self._metrics(model, lesson, options) | {"device": "cuda" if device == "cuda" else "cpu"},
                )
            with self.store.write() as connection:
                models.save(connection, self.pool.key, model)
                trim_models(connection, self.pool.key, self.corpus.settings.models_kept)
        self.trained.append(model_id)
        return model, False

    def _reuse(self, model_id: str) -> Model | None:
        with self.store.read() as connection:
            model = models.find(connection, model_id)
        if model is not None:
            with self.store.write() as connection:
                models.touch(connection, model_id)
        return model

    def scores(self, model: Model, rows: np.ndarray) -> Scores:
        with self.corpus.progress.stage("scoring", 0.8):
            return score(model, self.corpus, rows, may_split=True)

    def out_of_fold(self, folds: list[Lesson], options: ModelOptions) -> tuple[Scores, list[tuple[Model, bool]]]:
        """The scores of all the folds' validation rows, in the order of the rows, and the models."""
        parts, trained = [], []
        for done, lesson in enumerate(folds):
            with self.corpus.progress.stage("training", 0.9 / (len(folds) - done)):
                trained.append(self.model(lesson, options))
                parts.append(self.scores(trained[-1][0], lesson.validation_rows))
        order = np.argsort(np.concatenate([lesson.validation_rows for lesson in folds]))
        scores = Scores(np.concatenate([part.logits for part in parts]), np.concatenate([part.known for part in parts]))
        return scores.take(order), trained

    def _train(self, model_id: str, lesson: Lesson, options: ModelOptions) -> Model:
        with self.corpus.progress.stage("training", 0.8):
            arrays, settings = TRAINERS[options.kind](self.corpus, lesson, options)
        return Model(model_id, options.kind, lesson.classes, settings, {}, arrays)

    def _model_id(self, lesson: Lesson, options: ModelOptions) -> str:
        # Items with one text may have brought different vectors.
        content = np.arange(len(self.corpus.text_hashes)) if options.kind == "provided" else self.corpus.text_hashes
        key = content_key(
            TRAINING_VERSION,
            self.pool.id,
            options.model_dump_json(),
            encoders.load(self.corpus.settings, options.encoder).key if options.kind == "encoder" else "",
            json.dumps(lesson.classes),
            content[lesson.rows],
            lesson.labels,
            content[lesson.validation_rows],
            lesson.validation_labels,
        )
        return f"model_{key[:20]}"

    def _metrics(self, model: Model, lesson: Lesson, options: ModelOptions) -> dict[str, Any]:
        sample = slice(TRAIN_ACCURACY_SAMPLE)  # rows are in hash order, so the first are a fair sample
        rows, uncached = lesson.rows[sample], replace(model, id="")
        fitted, logits = np.split(score(uncached, self.corpus, np.r_[rows, lesson.validation_rows]).logits, [len(rows)])
        metrics: dict[str, Any] = {
            "train_items": len(lesson.rows),
            "train_accuracy": float(np.mean(fitted.argmax(axis=1) == lesson.labels[sample])),
            "validation_items": len(lesson.validation_rows),
        }
        if len(lesson.validation_rows):
            return metrics | held_out_metrics("validation", logits, lesson.validation_labels, lesson.classes)
        folds = lesson.folds(self.corpus.text_hashes, FOLDS) if len(lesson.rows) >= LEAST_LABELS else []
        if len(folds) < 2:
            return metrics
        logits = np.concatenate(
            [score(self._train("", fold, options), self.corpus, fold.validation_rows).logits for fold in folds]
        )
        labels = np.concatenate([fold.validation_labels for fold in folds])
        return metrics | held_out_metrics("cross_validation", logits, labels, lesson.classes)


def audit_folds(options: ModelOptions) -> int:
    """Audits and pruning share these, so that they suspect the same labels."""
    return FOLDS if options.kind == "cnn" else 5


def held_out_metrics(source: str, logits: np.ndarray, labels: np.ndarray, classes: list[str]) -> dict[str, Any]:
    quality = measure(logits.argmax(axis=1), labels, classes)
    return {f"{source}_{name}": value for name, value in vars(quality).items()} | {
        "temperature": fit_temperature(logits, labels)
    }
