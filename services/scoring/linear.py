"""Score texts with a linear model on TF-IDF."""

import numpy as np

from entropick.services.store.cache import Arrays
from entropick.services.store.models import Model
from entropick.services.text.corpus import Corpus
from entropick.services.text.tfidf import count_words, weigh


class LinearScorer:
    def __init__(self, model: Model, corpus: Corpus) -> None:
        self._words, arrays = corpus.words, model.arrays
        positions = self._words.lookup(arrays["vocabulary"])  # a miss, -1, takes the zero appended below
        self._idf = np.r_[arrays["idf"], np.float32(0)][positions]
        self._weights = np.pad(arrays["weights"], ((0, 1), (0, 0)))[positions]
        self._bias = arrays["bias"]

    def __call__(self, rows: np.ndarray) -> Arrays:
        vectors = weigh(count_words(self._words, rows), self._idf)
        return {"logits": vectors @ self._weights + self._bias, "known": vectors.sum(axis=1) > 0}
