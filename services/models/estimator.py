"""The protocol that every kind of model follows.

A kind is a subclass of `Estimator` in `registry.MODEL_KINDS`. It needs `kind`, `options_type`, `fit` and `predictor`.
`linear.py` is a short example. All else is optional: `traits.py` has what a kind may say of itself, and `abilities.py`
what only some kinds can do. The API imports every kind, so import torch and other slow libraries inside the method
that needs them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from entropick.prediction.shapes import Shapes

from ..dataset.snapshot import Snapshot
from ..dataset.training_sets import TrainingSet
from ..errors import Notice
from ..items import Strict
from ..runtime.cache import content_key
from ..settings import Settings
from ..text.corpus import Corpus
from .trained import Scores, TrainedModel
from .traits import Inputs, Traits

Options = TypeVar("Options", bound=Strict)
OtherOptions = TypeVar("OtherOptions", bound=Strict)

# From sorted rows of one segment to their scores. Several threads may call it at once.
Predictor = Callable[[np.ndarray], Scores]


class RequestedOptions(Strict):
    """The options as a request gives them: those of all kinds, side by side."""

    kind: str

    def only(self, options_type: type[OtherOptions]) -> OtherOptions:
        """Take one kind's options, with that kind's defaults, and ignore the others."""
        given = self.model_dump(include=set(options_type.model_fields), exclude_unset=True)
        return options_type.model_validate(given)


@dataclass(frozen=True)
class Confirmed:
    """An estimator with every choice made that depends on the texts."""

    estimator: "Estimator"
    note: str = ""  # a sentence on those choices
    warnings: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class Estimator(ABC, Generic[Options]):
    """A kind of model with its options, ready to be fitted."""

    options: Options
    seed: int = 0

    kind: ClassVar[str]
    options_type: ClassVar[type[Strict]]
    traits: ClassVar[Traits] = Traits()

    @abstractmethod
    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        """Learn from the training rows. The validation labels must not be used."""

    @classmethod
    @abstractmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        """Get ready to score rows of `corpus`. The API does this too, so it must not need torch."""

    # The rest suits a model that depends on nothing but its options, the texts and their labels.

    @classmethod
    def array_shapes(cls, model: TrainedModel) -> Shapes:
        """Say which arrays `predictor` needs. A model file that has others is refused as damaged."""
        return {}

    @classmethod
    def from_request(cls, model: RequestedOptions, seed: int = 0) -> Self:
        return cls(model.only(cls.options_type), seed)  # type: ignore[arg-type]

    @classmethod
    def as_successor(cls, successor: RequestedOptions, scorer: RequestedOptions) -> "Estimator":
        """Make the model that an evaluation trains on the picks of `scorer`."""
        return cls(successor.only(cls.traits.successor_options_type or cls.options_type))  # type: ignore[arg-type]

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        """Refuse what cannot work for scoring these rows, and settle what depends on the pool. This must be quick."""
        return self

    def confirmed(self, corpus: Corpus, rows: np.ndarray) -> Confirmed:
        """In a worker, settle what depends on the texts."""
        return Confirmed(self)

    @property
    def inputs(self) -> Inputs:
        return Inputs()

    @property
    def learns(self) -> bool:
        """Whether labels change its scores. If they do not, its model is neither measured nor stored."""
        return self.inputs.column != "probabilities"

    def fingerprint(self, corpus: Corpus, rows: np.ndarray) -> str:
        """Digest all that decides the weights, but for the labels and the seed. Equal digests reuse a stored model."""
        return content_key(self.kind, self.options.model_dump_json(), corpus.text_hashes[rows])

    def embed(self, corpus: Corpus) -> Callable[[np.ndarray], np.ndarray] | None:
        """Return a function from rows to dense vectors, if the kind has any."""
        return None
