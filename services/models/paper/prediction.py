"""Score texts with a trained network, on ONNX Runtime."""

import threading

import numpy as np

from ...runtime.onnx_sessions import open_session
from ...text.corpus import Corpus
from ..trained import Scores, TrainedModel
from .onnx_graph import onnx_graph
from .options import SCORING_BATCH, NetworkOptions
from .preprocessing import Tokenizer

# However many threads there are, the batches that run at once have at most this many activations.
MOST_ACTIVATIONS = 2**24


class NetworkPredictor:
    def __init__(self, model: TrainedModel, corpus: Corpus) -> None:
        options = NetworkOptions.model_construct(**model.settings)
        self._options = options
        self._class_count = len(model.classes)
        self._is_trained_token = model.arrays["trained"]
        self._session = open_session(onnx_graph(model), corpus.settings.device)
        self._tokenizer = Tokenizer(corpus.words, model.arrays["vocabulary"], options.max_length, options.keep)
        batch_activations = SCORING_BATCH * options.max_length * options.filters
        self._running_batches = threading.Semaphore(MOST_ACTIVATIONS // batch_activations)

    def __call__(self, rows: np.ndarray) -> Scores:
        logits = np.empty((len(rows), self._class_count), np.float32)
        known = np.empty(len(rows), bool)
        lengths = self._tokenizer.lengths(rows)
        by_length = np.argsort(lengths)
        for start in range(0, len(rows), SCORING_BATCH):
            # A short batch is filled with repeats, because another batch size could round differently.
            batch = np.resize(by_length[start : start + SCORING_BATCH], SCORING_BATCH)
            tokens = self._tokenizer.padded(rows[batch], self._width_for(lengths[batch]))  # (batch, width)
            with self._running_batches:
                [logits[batch]] = self._session.run(None, {"tokens": tokens})
            known[batch] = self._is_trained_token[tokens].any(axis=1)
        return Scores(logits, known)

    def _width_for(self, lengths: np.ndarray) -> int:
        if self._options.pooling == "local":
            return self._options.max_length
        # With global pooling, one window of pure padding gives the same maximum as many.
        return min(self._options.max_length, int(lengths.max()) + self._options.kernel_size)
