"""The estimator of kind `finetuned`. Its model is one ONNX graph, from the encoder's tokens to logits."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field

from ...dataset.snapshot import Snapshot
from ...dataset.training_sets import TrainingSet
from ...errors import InvalidError
from ...runtime.cache import Arrays, content_key
from ...runtime.onnx_sessions import open_session
from ...settings import Settings
from ...tasks.probabilities import ABSENT
from ...text.corpus import Corpus
from ..encoder.allowed import require_allowed
from ..encoder.reference import EncoderOptions, bundle_of, encoder_of, load, reading_warnings
from ..estimator import Confirmed, Estimator, Predictor
from ..trained import Scores, TrainedModel


class FinetunedOptions(EncoderOptions):
    epochs: int | None = Field(default=None, ge=1, le=1000, description="Default: from the number of labels.")
    learning_rate: float = Field(default=1e-4, gt=0, le=1)
    batch_size: int = Field(default=16, ge=1, le=1024)


@dataclass(frozen=True)
class Finetuned(Estimator[FinetunedOptions]):
    kind = "finetuned"
    options_type = FinetunedOptions
    slow_to_fit = True
    cross_validates = False

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        require_allowed(settings, self.options.encoder)
        if find_spec("transformers") is None:
            detail = "Kind finetuned needs the transformers extra. The operator installs it with:"
            raise InvalidError("transformers_not_installed", f"{detail} pip install '.[transformers]'.")
        return self

    @property
    def uses_encoder(self) -> bool:
        return True

    def confirmed(self, corpus: Corpus, rows: np.ndarray) -> Confirmed:
        from .training import first_trainable

        name = self.options.encoder or first_trainable(corpus, rows)
        named = replace(self, options=self.options.model_copy(update={"encoder": name}))
        return Confirmed(named, warnings=reading_warnings(name, corpus, rows))

    def fingerprint(self, corpus: Corpus, rows: np.ndarray) -> str:
        encoder = load(corpus.settings, self.options.encoder, "float32")
        return content_key(super().fingerprint(corpus, rows), repr(encoder.reference))

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        from .training import fine_tune

        return fine_tune(corpus, training_set, self.options, self.seed)

    @classmethod
    def unforgettable_texts(cls, model: TrainedModel) -> np.ndarray:
        return model.arrays["learned_texts"]

    @classmethod
    def arrays_for_export(cls, model: TrainedModel) -> Arrays:
        return {name: array for name, array in model.arrays.items() if name != "learned_texts"}

    @classmethod
    def encoder_files(cls, model: TrainedModel, settings: Settings) -> dict[str, Path | bytes]:
        return bundle_of(model, settings, with_graph=False)

    @classmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        from ..encoder.sentence_encoder import in_equal_lengths

        encoder = encoder_of(model, corpus.settings)
        session = open_session(model.arrays["graph"].tobytes(), corpus.settings.device)

        def run(tokens: np.ndarray) -> np.ndarray:
            return session.run(None, {"input_ids": tokens})[0]

        def predict(rows: np.ndarray) -> Scores:
            with corpus.progress.stage("scoring", len(rows) / (len(corpus) - rows[0] + len(rows))):
                logits = in_equal_lengths(encoder.tokenize(corpus.texts(rows.tolist())), run, corpus.in_threads)
            return Scores.all_known(np.where(model.arrays["has_examples"], logits, np.float32(ABSENT)))

        return predict
