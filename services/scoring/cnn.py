"""Score texts with a trained CNN, on ONNX Runtime."""

import threading

import numpy as np

from entropick.services.footprint import SCORING_BATCH as BATCH
from entropick.services.runtime import open_session
from entropick.services.scoring.cnn_graph import cnn_graph
from entropick.services.store.cache import Arrays
from entropick.services.store.models import Model
from entropick.services.text.corpus import Corpus
from entropick.services.text.vocabulary import Tokenizer

# However many threads there are, the batches that run at once have at most so many activations.
MOST_ACTIVATIONS = 2**24


class CnnScorer:
    def __init__(self, model: Model, corpus: Corpus) -> None:
        self._model = model
        self._session = open_session(cnn_graph(model), corpus.settings.device)
        settings = model.settings
        self._tokenizer = Tokenizer(corpus.words, model.arrays["vocabulary"], settings["max_length"], settings["keep"])
        self._turns = threading.Semaphore(MOST_ACTIVATIONS // (BATCH * settings["max_length"] * settings["filters"]))

    def __call__(self, rows: np.ndarray) -> Arrays:
        settings = self._model.settings
        logits = np.empty((len(rows), len(self._model.classes)), np.float32)
        known = np.empty(len(rows), bool)
        lengths = self._tokenizer.lengths(rows)
        order = np.argsort(lengths)
        for start in range(0, len(rows), BATCH):
            # Every batch is full, because another batch size could round differently and so break ties.
            batch = np.resize(order[start : start + BATCH], BATCH)
            width = settings["max_length"]
            if settings["pooling"] == "global":
                # One window of pure padding gives the same maximum as many.
                width = min(width, lengths[batch].max() + settings["kernel_size"])
            tokens = self._tokenizer.padded(rows[batch], int(width))
            with self._turns:
                logits[batch] = self._session.run(None, {"tokens": tokens})[0]
            known[batch] = self._model.arrays["trained"][tokens].any(axis=1)
        return {"logits": logits, "known": known}
