"""Score with a linear model: on TF-IDF, on an encoder's embeddings, or on those that the items brought."""

import numpy as np

from entropick.services.compiled import compiled
from entropick.services.scoring.probabilities import ABSENT
from entropick.services.store.cache import Arrays
from entropick.services.store.models import Model
from entropick.services.text import embeddings
from entropick.services.text.corpus import Corpus
from entropick.services.text.ngrams import ngrams_of
from entropick.services.text.tfidf import terms_of


class LinearScorer:
    def __init__(self, model: Model, corpus: Corpus) -> None:
        self._terms, arrays = terms_of(corpus), model.arrays
        positions = self._terms.lookup(arrays["vocabulary"])  # a miss, -1, takes the entry for unseen terms
        self._idf = arrays["idf"][positions]
        self._weights = np.pad(arrays["weights"][: len(arrays["vocabulary"])], ((0, 1), (0, 0)))[positions]
        self._known = positions >= 0
        self._bias = arrays["bias"]
        if len(arrays["buckets"]):
            # A term's n-grams fold into its own weights, so they cost a text nothing.
            self._weights += ngrams_of(corpus)[:, arrays["buckets"]] @ arrays["weights"][len(arrays["vocabulary"]) :]

    def __call__(self, rows: np.ndarray) -> Arrays:
        terms = self._terms
        logits, known = _weighed_sums(terms.ids, terms.offsets, rows, self._idf, self._weights, self._known)
        return {"logits": logits + self._bias, "known": known}


@compiled
def _weighed_sums(
    ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray, idf: np.ndarray, weights: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's TF-IDF vector times the weights, without making that vector, and whether it has a known term."""
    logits, any_known = np.empty((len(rows), weights.shape[1]), np.float32), np.zeros(len(rows), np.bool_)
    # Summed in float64, so that the order of a text's words does not show in the float32 result.
    counts, sums = np.zeros(len(idf), np.int32), np.empty(weights.shape[1])
    for place, row in enumerate(rows):
        terms, square = ids[offsets[row] : offsets[row + 1]], 0.0
        sums[:] = 0
        for term in terms:
            counts[term] += 1
        for term in terms:
            if counts[term]:
                value = idf[term] * (1 + np.log(counts[term]) if counts[term] > 1 else 1.0)
                for number in range(len(sums)):
                    sums[number] += value * weights[term, number]
                square += value * value
                any_known[place] |= known[term]
                counts[term] = 0
        for number in range(len(sums)):
            logits[place, number] = sums[number] / np.sqrt(square) if square else 0
    return logits, any_known


def embeddings_for(kind: str, encoder: str | None, corpus: Corpus) -> embeddings.Embeddings:
    return embeddings.encoded(corpus, encoder) if kind == "encoder" else embeddings.provided(corpus)


class EmbeddingScorer:
    def __init__(self, model: Model, corpus: Corpus) -> None:
        self._embeddings = embeddings_for(model.kind, model.settings.get("encoder"), corpus)
        self._arrays = model.arrays

    def __call__(self, rows: np.ndarray) -> Arrays:
        # Not BLAS, whose rounding depends on a row's place in the matrix, which would break ties by file order.
        logits = np.einsum("ij,kj->ik", self._embeddings(rows), np.ascontiguousarray(self._arrays["weights"].T))
        return {"logits": logits + self._arrays["bias"], "known": np.ones(len(rows), bool)}


def provided_logits(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """From the probabilities that the items brought. `rows` are sorted."""
    groups = np.split(rows, np.searchsorted(rows, corpus.segment_bounds[1:-1]))
    shares = [
        embeddings.stacked(corpus, "probabilities", segment)[group - segment.start]
        for segment, group in zip(corpus.segments, groups, strict=True)
        if len(group)
    ]
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(np.concatenate(shares)), ABSENT)
