"""The vectors that topics are found in: pretrained ones, joined with what their words mean in this pool.

A word's meaning here is the mean vector of the texts that hold it. So names and jargon, of which pretrained vectors
know little, still draw their texts together.
"""

import numpy as np
from scipy import sparse

from ..text.corpus import Corpus
from ..text.embeddings import VectorsOfRows, unit_rows
from ..text.tfidf import document_frequencies, tfidf_space

ROUNDS = 2
PRIOR_TEXTS = 2  # A rare word's meaning is shrunk, as if so many more texts without a direction held it.


def topic_space(corpus: Corpus, sample: np.ndarray, vectors_of: VectorsOfRows) -> VectorsOfRows:
    """Learn from the rows of `sample`. The result gives (rows, dimensions), centred and of length 1 or 0."""
    tfidf_of = tfidf_space(corpus, sample)
    vectors, weights = vectors_of(sample), tfidf_of(sample)
    mean = vectors.mean(axis=0)
    pretrained = unit_rows(vectors - mean)  # (sample, dimensions)

    frequencies = document_frequencies(weights)
    known = np.flatnonzero(frequencies)
    weights = weights[:, known]  # (sample, known terms)
    averaging = sparse.csr_array(weights.sign().T / (frequencies[known, None] + PRIOR_TEXTS), dtype=np.float32)

    joined = pretrained
    for _ in range(ROUNDS):
        meanings = averaging @ joined  # (known terms, dimensions)
        by_words = unit_rows(weights @ meanings)
        mean_by_words = by_words.mean(axis=0)
        joined = unit_rows(pretrained + unit_rows(by_words - mean_by_words))

    def directions_of(rows: np.ndarray) -> np.ndarray:
        by_words = unit_rows(tfidf_of(rows)[:, known] @ meanings)
        return unit_rows(unit_rows(vectors_of(rows) - mean) + unit_rows(by_words - mean_by_words))

    return directions_of
