"""What only some kinds of model can do. A kind that can inherits from the class, beside `Estimator`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..errors import Notice
from ..runtime.cache import Arrays
from ..text.corpus import Corpus
from .trained import Scores, TrainedModel


class ForgetsWords(ABC):
    """Without this, a model whose `vocabulary` holds a word of an erased text is deleted."""

    @staticmethod
    @abstractmethod
    def with_only_words(arrays: Arrays, is_kept: np.ndarray) -> Arrays:
        """`is_kept` has an entry for each word of the `vocabulary`."""


class ExportsOnnx(ABC):
    @staticmethod
    @abstractmethod
    def onnx_file(model: TrainedModel) -> bytes: ...


class WeighsSuggestions(ABC):
    @abstractmethod
    def with_own_suggestions(self, model: TrainedModel, rows: np.ndarray, scores: Scores) -> Scores:
        """Add what the items' own suggestions say to the scores of their texts."""


@dataclass(frozen=True)
class Preparation:
    """What all trainings of an evaluation's successor have in common."""

    arrays: Arrays = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)


class PreparesTrials(ABC):
    """A successor that does once the work that is the same for all picks."""

    @abstractmethod
    def prepare(self, corpus: Corpus, scorer_rows: np.ndarray | None, unmeasured_rows: np.ndarray) -> Preparation:
        """`scorer_rows` are the train and validation rows, if one scorer learns from them for all picks.

        `unmeasured_rows` are all but the validation rows, shuffled.
        """

    @abstractmethod
    def with_preparation(self, arrays: Arrays) -> Self: ...
