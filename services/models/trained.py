"""A trained model, and how the API describes it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from entropick.prediction.description import Model as Model
from entropick.prediction.description import ModelMetrics as ModelMetrics
from entropick.prediction.links import thresholds_of

from ..errors import InvalidError
from ..runtime.cache import Arrays
from ..tasks.multi_label import MultiLabel
from ..tasks.single_label import SINGLE_LABEL
from ..tasks.task import Task


class TrainingDivergedError(InvalidError):
    def __init__(self, learning_rate: float) -> None:
        detail = f"Training diverged at a learning rate of {learning_rate:g}. Use a lower one."
        super().__init__("training_diverged", detail, learning_rate=learning_rate)


class UsedModel(Model):
    reused: bool = Field(description="Whether an earlier job trained it.")
    folds: int | None = Field(default=None, description="When pruning: it is one of this many, measured together.")


@dataclass(frozen=True)
class TrainedModel:
    kind: str
    classes: list[str]
    arrays: Arrays
    settings: dict[str, Any]  # The kind's options, with every open choice made.
    metrics: ModelMetrics = field(default_factory=ModelMetrics)
    id: str | None = None  # None for a model that is not stored
    own_encoder: Path | None = None  # A model from a file brings its encoder along, in this folder.

    @property
    def uses_encoder(self) -> bool:
        return bool(self.settings.get("encoder"))

    @property
    def vocabulary(self) -> np.ndarray:
        """The keys of the pool's words that the model holds."""
        return self.arrays.get("vocabulary", np.empty(0, np.uint64))

    @property
    def learned_texts(self) -> np.ndarray:
        """The hashes of the texts whose words the model cannot forget. If one is erased, the model is deleted."""
        return self.arrays.get("learned_texts", np.empty(0, np.uint64))

    @property
    def task(self) -> Task:
        thresholds = thresholds_of(self.settings, self.classes)
        return SINGLE_LABEL if thresholds is None else MultiLabel(thresholds)

    def describe(self) -> Model:
        return Model(id=self.id, kind=self.kind, classes=self.classes, settings=self.settings, **dict(self.metrics))


@dataclass(frozen=True)
class Scores:
    logits: np.ndarray  # (rows, classes)
    known: np.ndarray  # (rows,) False where the model knows no word of the text, so that its logits say nothing

    @classmethod
    def all_known(cls, logits: np.ndarray) -> "Scores":
        return cls(logits, np.ones(len(logits), bool))

    @classmethod
    def joined(cls, blocks: list["Scores"]) -> "Scores":
        logits = np.concatenate([block.logits for block in blocks])
        known = np.concatenate([block.known for block in blocks])
        return cls(logits, known)

    def take(self, positions: np.ndarray) -> "Scores":
        return Scores(self.logits[positions], self.known[positions])
