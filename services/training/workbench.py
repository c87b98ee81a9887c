"""Models and scores for one pool: trained when first asked for, and reused from then on."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from entropick.services.lessons import Lesson
from entropick.services.options import ModelOptions
from entropick.services.scoring.metrics import measure
from entropick.services.scoring.scores import Scores, score
from entropick.services.store import models
from entropick.services.store.cache import Arrays, content_key
from entropick.services.store.database import Store
from entropick.services.store.models import Model
from entropick.services.store.pools import Pool
from entropick.services.text.corpus import Corpus
from entropick.services.training.cnn import train_cnn
from entropick.services.training.linear import train_linear

# Part of a model's id. Raise it when the same lesson would give other weights than before.
TRAINING_VERSION = "1"
TRAIN_ACCURACY_SAMPLE = 2000

TRAINERS: dict[str, Callable[[Corpus, Lesson, ModelOptions], tuple[Arrays, dict]]] = {
    "cnn": train_cnn,
    "linear": train_linear,
}


@dataclass
class Workbench:
    store: Store
    pool: Pool
    corpus: Corpus
    keeps_models: bool = True

    def scratch(self) -> "Workbench":
        """For the short-lived models of a simulation, which are stored nowhere."""
        return Workbench(self.store, self.pool, self.corpus, keeps_models=False)

    def model(self, lesson: Lesson, options: ModelOptions) -> tuple[Model, bool]:
        """The model, and whether it was there already."""
        model_id = self._model_id(lesson, options)
        with self.store.read() as connection:
            model = models.find(connection, model_id)
        if model is not None:
            return model, True
        with self.corpus.progress.stage("training", 0.8):
            arrays, settings = TRAINERS[options.kind](self.corpus, lesson, options)
        model = Model(model_id, options.kind, lesson.classes, settings, {}, arrays)
        if not self.keeps_models:
            return replace(model, id=""), False
        with self.corpus.progress.stage("validating", 0.2):
            model = replace(model, metrics=self._metrics(model, lesson))
        with self.store.write() as connection:
            models.save(connection, self.pool.key, model)
        return model, False

    def scores(self, model: Model, rows: np.ndarray) -> Scores:
        with self.corpus.progress.stage("scoring", 0.8):
            return score(model, self.corpus, rows)

    def _model_id(self, lesson: Lesson, options: ModelOptions) -> str:
        hashes = self.corpus.text_hashes
        key = content_key(
            TRAINING_VERSION,
            self.pool.id,
            options.model_dump_json(),
            json.dumps(lesson.classes),
            hashes[lesson.rows],
            lesson.labels,
            hashes[lesson.validation_rows],
            lesson.validation_labels,
        )
        return f"model_{key[:20]}"

    def _metrics(self, model: Model, lesson: Lesson) -> dict[str, Any]:
        sample = slice(TRAIN_ACCURACY_SAMPLE)  # rows are in hash order, so the first are a fair sample
        fitted = score(model, self.corpus, lesson.rows[sample]).logits.argmax(axis=1)
        metrics = {
            "train_items": len(lesson.rows),
            "train_accuracy": float(np.mean(fitted == lesson.labels[sample])),
            "validation_items": len(lesson.validation_rows),
            "validation_accuracy": None,
            "validation_macro_f1": None,
            "validation_recall": None,
        }
        if not len(lesson.validation_rows):
            return metrics
        predicted = score(model, self.corpus, lesson.validation_rows).logits.argmax(axis=1)
        quality = measure(predicted, lesson.validation_labels, lesson.classes)
        return metrics | {f"validation_{name}": value for name, value in vars(quality).items()}
