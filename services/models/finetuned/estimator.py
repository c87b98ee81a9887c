"""The estimator of kind `finetuned`. Its model is one ONNX graph, from the encoder's tokens to logits."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Self

import numpy as np

from entropick.prediction.probabilities import ABSENT
from entropick.prediction.shapes import ANY, Shapes

from ...dataset.snapshot import Snapshot
from ...dataset.training_sets import TrainingSet
from ...errors import InvalidError
from ...runtime.cache import content_key
from ...runtime.onnx_sessions import open_session
from ...settings import Settings
from ...text.corpus import Corpus
from ..encoder.allowed import allowed_encoders, require_allowed
from ..encoder.files import find_files
from ..encoder.loading import can_read, encoder_of, load_encoder, unreadable_warnings
from ..encoder.sentence_encoder import in_equal_lengths
from ..estimator import Confirmed, Estimator, Predictor
from ..trained import Scores, TrainedModel
from ..traits import Inputs, Traits
from .options import FinetunedOptions


@dataclass(frozen=True)
class Finetuned(Estimator[FinetunedOptions]):
    kind = "finetuned"
    options_type = FinetunedOptions
    traits = Traits(slow_to_fit=True, cross_validates=False, private_arrays=("learned_texts",))
    inputs = Inputs(uses_encoder=True)

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        require_allowed(settings, self.options.encoder)
        if find_spec("transformers") is None:
            detail = "Kind finetuned needs the transformers extra. The operator installs it with:"
            raise InvalidError("transformers_not_installed", f"{detail} pip install '.[transformers]'.")
        return self

    def confirmed(self, corpus: Corpus, rows: np.ndarray) -> Confirmed:
        name = self.options.encoder or _first_trainable(corpus, rows)
        named = replace(self, options=self.options.model_copy(update={"encoder": name}))
        return Confirmed(named, warnings=unreadable_warnings(name, corpus, rows))

    def fingerprint(self, corpus: Corpus, rows: np.ndarray) -> str:
        encoder = load_encoder(corpus.settings, self.options.encoder, "float32")
        return content_key(super().fingerprint(corpus, rows), repr(encoder.reference))

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        from .training import fine_tune  # It imports torch.

        return fine_tune(corpus, training_set, self.options, self.seed)

    @classmethod
    def array_shapes(cls, model: TrainedModel) -> Shapes:
        return {"graph": (np.uint8, (ANY,)), "has_examples": (np.bool_, (len(model.classes),))}

    @classmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        encoder = encoder_of(model, corpus.settings)
        session = open_session(model.arrays["graph"].tobytes(), corpus.settings.device)

        def run(tokens: np.ndarray) -> np.ndarray:
            return session.run(None, {"input_ids": tokens})[0]

        def predict(rows: np.ndarray) -> Scores:
            with corpus.progress.stage("scoring", len(rows) / (len(corpus) - rows[0] + len(rows))):
                logits = in_equal_lengths(encoder.tokenize(corpus.texts(rows.tolist())), run, corpus.in_threads)
            return Scores.all_known(np.where(model.arrays["has_examples"], logits, np.float32(ABSENT)))

        return predict


def _first_trainable(corpus: Corpus, rows: np.ndarray) -> str:
    """Name the first allowed encoder that has weights to train, and prefer one that can read the texts."""
    sources = allowed_encoders(corpus.settings)
    readers_first = sorted(sources, key=lambda name: not can_read(name, corpus, rows))
    trainable = (name for name in readers_first if find_files(sources[name], for_training=True).safetensors)
    return next(trainable, readers_first[0])
