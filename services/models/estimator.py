"""The protocol that every kind of model follows.

A kind is a subclass of `Estimator` in `registry.MODEL_KINDS`. It must have `kind`, `options_type`, `fit` and
`predictor`, and all else has a default. The API imports every kind, so import torch and other slow libraries inside
the method that needs them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from ..dataset.snapshot import Snapshot
from ..dataset.training_sets import LEAST_LABELS_TO_HOLD_OUT, TrainingSet
from ..errors import InvalidError, NotFoundError, Notice
from ..items import Strict
from ..runtime.cache import Arrays, content_key
from ..settings import Settings
from ..tasks.task import ALL_TASKS, TaskName
from ..text.corpus import Corpus
from .encoder.reference import bundle_of
from .trained import Scores, TrainedModel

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
class EvaluationRows:
    """What a successor may prepare from, before any picks are made."""

    scorer_rows: np.ndarray | None  # the train and validation rows, if one scorer learns from them for all picks
    unmeasured_rows: np.ndarray  # all but the validation rows, shuffled


@dataclass(frozen=True)
class Preparation:
    """What all trainings of an evaluation's successor have in common."""

    arrays: Arrays = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)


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
    # Set this where the kind takes other options, or other defaults, as an evaluation's successor.
    successor_options_type: ClassVar[type[Strict] | None] = None
    tasks: ClassVar[tuple[TaskName, ...]] = ALL_TASKS
    # A model that does not read texts cannot predict for a labeling tool.
    reads_texts: ClassVar[bool] = True
    # A slow kind is cross-validated in fewer folds, and is not trained when there is nothing to pick.
    slow_to_fit: ClassVar[bool] = False
    # With fewer labels, a model trains on them all, and is measured by cross-validation if it can afford that.
    least_labels_to_hold_out: ClassVar[int] = LEAST_LABELS_TO_HOLD_OUT
    cross_validates: ClassVar[bool] = True
    # Set these where `auto` should take another strategy than its usual one.
    strategy_for_labeling: ClassVar[str | None] = None
    strategy_for_large_training: ClassVar[str | None] = None
    runs_on_onnx_runtime: ClassVar[bool] = False

    # Before a job is queued

    @classmethod
    def from_request(cls, model: RequestedOptions, seed: int = 0) -> Self:
        return cls(model.only(cls.options_type), seed)  # type: ignore[arg-type]

    @classmethod
    def as_successor(cls, successor: RequestedOptions, scorer: RequestedOptions) -> "Estimator":
        """Make the model that an evaluation trains on the picks of `scorer`."""
        return cls(successor.only(cls.successor_options_type or cls.options_type))  # type: ignore[arg-type]

    @classmethod
    def require_task(cls, task: TaskName, field_name: str) -> None:
        if task not in cls.tasks:
            detail = f"{field_name}: kind {cls.kind} cannot serve a {task.replace('_', '-')} pool."
            raise InvalidError("not_for_this_task", f"{detail} Use kind hybrid or linear.")

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        """Refuse what cannot work for scoring these rows, and settle what depends on the pool. This must be quick."""
        return self

    @property
    def needs_labels(self) -> bool:
        """Whether it can only score after it has seen labels of two classes."""
        return True

    @property
    def learns(self) -> bool:
        """Whether labels change its scores. If they do not, its model is neither measured nor stored."""
        return True

    @property
    def has_embeddings(self) -> bool:
        """Whether strategies should compare texts by what `embed` gives, and not by TF-IDF."""
        return False

    @property
    def predicts_classes_without_examples(self) -> bool:
        return False

    @property
    def uses_suggestions(self) -> bool:
        return False

    @property
    def uses_encoder(self) -> bool:
        """Encoding is then nearly all the work of scoring, and is spread over threads and workers in place of it."""
        return False

    def predicted_classes(self, pool_classes: list[str]) -> list[str]:
        return pool_classes

    def can_score(self, snapshot: Snapshot) -> np.ndarray:
        """Tell for each item whether it has what this model reads."""
        return ~snapshot.blank

    # In a worker

    def fingerprint(self, corpus: Corpus, rows: np.ndarray) -> str:
        """Digest all that decides the weights, but for the labels and the seed. Equal digests reuse a stored model."""
        return content_key(self.kind, self.options.model_dump_json(), corpus.text_hashes[rows])

    @abstractmethod
    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        """Learn from the training rows. The validation labels must not be used."""

    @classmethod
    @abstractmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        """Get ready to score rows of `corpus`. The API does this too, so it must not need torch."""

    def embed(self, corpus: Corpus) -> Callable[[np.ndarray], np.ndarray] | None:
        """Return a function from rows to dense vectors, if the kind has any."""
        return None

    def confirmed(self, corpus: Corpus, rows: np.ndarray) -> Confirmed:
        return Confirmed(self)

    def with_own_suggestions(self, model: TrainedModel, rows: np.ndarray, scores: Scores) -> Scores:
        """Add what the items' own suggestions say to the scores of their texts."""
        return scores

    def prepare(self, corpus: Corpus, rows: EvaluationRows) -> Preparation:
        """As a successor, do the work that is the same for all picks."""
        return Preparation()

    def with_preparation(self, arrays: Arrays) -> Self:
        return self

    @classmethod
    def for_warming_up(cls) -> "Estimator | None":
        """Return a tiny estimator that a new worker fits once, to load this kind's libraries before the first job."""
        return None

    # With a stored model

    @classmethod
    def corpus_of_inputs(
        cls,
        model: TrainedModel,
        texts: Sequence[str] | None,
        embeddings: Sequence[Sequence[float]] | None,
        settings: Settings,
    ) -> Corpus:
        """Check the inputs of a prediction request."""
        if texts is None or embeddings is not None:
            raise InvalidError("invalid_request", f"A model of kind {cls.kind} takes texts, and no embeddings.")
        for number, text in enumerate(texts):
            if len(text) > settings.max_text_chars:
                raise settings.text_too_long(f"texts.{number}", text)
        return Corpus.from_texts(texts, settings)

    @classmethod
    def known_words(cls, model: TrainedModel) -> np.ndarray:
        """Return the keys of the pool's words that the model holds. A kind that holds any needs `with_only_words`."""
        return model.arrays.get("vocabulary", np.empty(0, np.uint64))

    @classmethod
    def with_only_words(cls, model: TrainedModel, is_kept: np.ndarray) -> TrainedModel:
        """Forget the words of erased texts. `is_kept` has an entry for each of `known_words`."""
        raise NotImplementedError

    @classmethod
    def unforgettable_texts(cls, model: TrainedModel) -> np.ndarray:
        """Return the hashes of the texts whose words the model cannot lose. If one is erased, the model is deleted."""
        return np.empty(0, np.uint64)

    @classmethod
    def arrays_for_export(cls, model: TrainedModel) -> Arrays:
        """Leave out whatever of the pool a file can predict without."""
        return model.arrays

    @classmethod
    def encoder_files(cls, model: TrainedModel, settings: Settings) -> dict[str, Path | bytes]:
        """Return what an exported model needs of its encoder, by file name."""
        return bundle_of(model, settings, with_graph=True) if model.uses_encoder else {}

    @classmethod
    def onnx_file(cls, model: TrainedModel) -> bytes:
        detail = f"A model of kind {cls.kind} is plain arrays, and only kind cnn has an ONNX file."
        raise NotFoundError("no_onnx_file", detail)
