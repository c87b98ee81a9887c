"""Score texts with a trained network, on ONNX Runtime."""

import threading

import numpy as np

from ...runtime.onnx_sessions import open_session
from ...text.corpus import Corpus
from ..estimator import Predictor
from ..trained import Scores, TrainedModel
from .onnx_graph import onnx_graph
from .options import SCORING_BATCH, NetworkOptions
from .preprocessing import Tokenizer

# However many threads there are, the batches that run at once have at most this many activations.
MOST_ACTIVATIONS = 2**24


def network_predictor(model: TrainedModel, corpus: Corpus) -> Predictor:
    options = NetworkOptions.model_construct(**model.settings)
    session = open_session(onnx_graph(model), corpus.settings.device)
    tokenizer = Tokenizer(corpus.words, model.arrays["vocabulary"], options.max_length, options.keep)
    batch_activations = SCORING_BATCH * options.max_length * options.filters
    running_batches = threading.Semaphore(MOST_ACTIVATIONS // batch_activations)

    def predict(rows: np.ndarray) -> Scores:
        logits = np.empty((len(rows), len(model.classes)), np.float32)
        known = np.empty(len(rows), bool)
        lengths = tokenizer.lengths(rows)
        by_length = np.argsort(lengths)
        for start in range(0, len(rows), SCORING_BATCH):
            # A short batch is filled with repeats, because another batch size could round differently.
            batch = np.resize(by_length[start : start + SCORING_BATCH], SCORING_BATCH)
            width = options.max_length
            if options.pooling != "local":  # One window of pure padding then gives the same maximum as many.
                width = min(width, int(lengths[batch].max()) + options.kernel_size)
            tokens = tokenizer.padded(rows[batch], width)  # (batch, width)
            with running_batches:
                [logits[batch]] = session.run(None, {"tokens": tokens})
            known[batch] = model.arrays["trained"][tokens].any(axis=1)
        return Scores(logits, known)

    return predict
