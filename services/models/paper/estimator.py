"""The paper's two networks: CNN-1 scores the candidates, and CNN-2 learns from the picks."""

from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self, TypeVar

import numpy as np

from entropick.prediction.shapes import ANY, Shapes

from ...dataset.snapshot import Snapshot
from ...dataset.training_sets import TrainingSet
from ...errors import Notice
from ...runtime.cache import Arrays
from ...settings import Settings
from ...text.corpus import Corpus
from ..abilities import ExportsOnnx, ForgetsWords, Preparation, PreparesTrials
from ..estimator import Estimator, Predictor, RequestedOptions
from ..trained import TrainedModel
from ..traits import Traits
from . import word_vectors
from .options import Cnn1Options, Cnn2Options, NetworkOptions, check_network_size
from .preprocessing import FIRST_WORD, most_frequent

Options = TypeVar("Options", bound=NetworkOptions)

LEAST_VECTOR_COVERAGE = 0.7


@dataclass(frozen=True)
class _Network(Estimator[Options], ForgetsWords, ExportsOnnx):
    """What CNN-1 and CNN-2 have in common. Torch and ONNX are imported where they are needed."""

    kind = "cnn"
    traits = Traits(
        tasks=("single_label",),
        slow_to_fit=True,
        runs_on_onnx_runtime=True,
        successor_options_type=Cnn2Options,
        warm_up_options=Cnn1Options(epochs=1),
        private_arrays=("spellings",),
    )

    @classmethod
    def array_shapes(cls, model: TrainedModel) -> Shapes:
        filters, units, class_count = model.settings["filters"], model.settings["hidden_units"], len(model.classes)
        token_count = FIRST_WORD + len(model.vocabulary)
        return {
            "vocabulary": (np.uint64, (ANY,)),
            "trained": (np.bool_, (token_count,)),
            "embedding": (np.floating, (token_count, ANY)),
            "convolution": (np.floating, (filters, ANY, model.settings["kernel_size"])),
            "convolution_bias": (np.floating, (filters,)),
            "hidden": (np.floating, (units, ANY)),
            "hidden_bias": (np.floating, (units,)),
            "output": (np.floating, (class_count, units)),
            "output_bias": (np.floating, (class_count,)),
        }

    @classmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        from .prediction import network_predictor

        return network_predictor(model, corpus)

    @staticmethod
    def with_only_words(arrays: Arrays, is_kept: np.ndarray) -> Arrays:
        is_kept_token = np.r_[np.ones(FIRST_WORD, bool), is_kept]
        spellings = compress(arrays["spellings"].tobytes().split(b" "), is_kept)
        return arrays | {
            "vocabulary": arrays["vocabulary"][is_kept],
            "spellings": np.frombuffer(b" ".join(spellings), np.uint8),
            "embedding": arrays["embedding"][is_kept_token],
            "trained": arrays["trained"][is_kept_token],
        }

    @staticmethod
    def onnx_file(model: TrainedModel) -> bytes:
        from .onnx_graph import onnx_graph

        return onnx_graph(model)


@dataclass(frozen=True)
class Cnn(_Network[Cnn1Options]):
    """CNN-1. Its vocabulary is the commonest words of its train and validation texts."""

    options_type = Cnn1Options

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        check_network_size(settings, "model", self.options, self.options.vocabulary_size, len(snapshot.classes))
        return self

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        from .training import train_network

        rows = np.r_[training_set.rows, training_set.validation_rows]
        vocabulary = most_frequent(corpus.words, rows, self.options.vocabulary_size)
        return train_network(corpus, training_set, self.options, self.seed, vocabulary)

    @classmethod
    def as_successor(cls, successor: RequestedOptions, scorer: RequestedOptions) -> "Cnn2":
        return Cnn2(
            successor.only(Cnn2Options),
            vocabulary_size=scorer.only(Cnn1Options).vocabulary_size,
            follows_cnn_1=scorer.kind in ("auto", cls.kind),
        )


@dataclass(frozen=True)
class Cnn2(_Network[Cnn2Options], PreparesTrials):
    """CNN-2. Its vocabulary is CNN-1's, as in the paper. Where no single CNN-1 made the picks, it is the pool's."""

    vocabulary_size: int = 5000
    follows_cnn_1: bool = True
    prepared: Arrays = field(default_factory=dict)  # the `vocabulary`, and its `vectors` if they are pretrained

    options_type = Cnn2Options

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        dimensions = word_vectors.most_dimensions(self.options, settings)
        largest = self.options.model_copy(update={"embedding_dim": dimensions})
        check_network_size(settings, "successor", largest, self.vocabulary_size, len(snapshot.classes))
        return self

    def prepare(self, corpus: Corpus, scorer_rows: np.ndarray | None, unmeasured_rows: np.ndarray) -> Preparation:
        vocabulary_rows = scorer_rows if self.follows_cnn_1 and scorer_rows is not None else np.arange(len(corpus))
        vocabulary = most_frequent(corpus.words, vocabulary_rows, self.vocabulary_size)
        if self.options.embedding == "learned":
            return Preparation({"vocabulary": vocabulary})

        vectors = word_vectors.pretrained(corpus, self.options, vocabulary, unmeasured_rows)
        coverage = vectors.any(axis=1).mean() if len(vectors) else 1.0
        warnings = []
        if coverage < LEAST_VECTOR_COVERAGE:
            detail = f"The embedding has only {coverage:.0%} of the vocabulary."
            warnings.append(Notice("few_vectors", detail, coverage=coverage))
        return Preparation({"vocabulary": vocabulary, "vectors": vectors}, warnings)

    def with_preparation(self, arrays: Arrays) -> Self:
        return replace(self, prepared=arrays)

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        from .training import train_network

        vocabulary, vectors = self.prepared["vocabulary"], self.prepared.get("vectors")
        tune = self.options.tune_embedding
        return train_network(corpus, training_set, self.options, self.seed, vocabulary, vectors, tune_vectors=tune)
