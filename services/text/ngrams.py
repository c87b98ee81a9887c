"""Character n-grams within words, through which a model knows compounds, inflections and typos that it never saw."""

import numpy as np
from scipy import sparse

from entropick.services.store.cache import Arrays, content_key
from entropick.services.text.corpus import Corpus
from entropick.services.text.tfidf import terms_of
from entropick.services.text.word_keys import ODD

BUCKET_BITS = 20
LENGTHS = (3, 4, 5)


def ngrams_of(corpus: Corpus) -> sparse.csr_array:
    """(terms, buckets), with rows of length 1, or 0 for a term too short to have any."""
    terms = terms_of(corpus)

    def make() -> sparse.csr_array:
        arrays = corpus.cache.get_or_compute(content_key("ngrams", terms.keys), lambda: _hash_ngrams(terms.spellings))
        counts = np.diff(arrays["offsets"])
        values = np.repeat(np.maximum(counts, 1).astype(np.float32) ** -0.5, counts)
        return sparse.csr_array((values, arrays["buckets"], arrays["offsets"]), shape=(len(counts), 2**BUCKET_BITS))

    return corpus.derived("ngrams", make)


def _hash_ngrams(spellings: np.ndarray) -> Arrays:
    marked = [f"<{word}>" if len(word) > 2 else "" for word in spellings]
    letters = np.frombuffer(("".join(marked) + " " * max(LENGTHS)).encode("utf-32-le"), np.uint32).astype(np.uint64)
    lengths = np.array([len(word) for word in marked], int)
    total, ends = lengths.sum(), np.cumsum(lengths)
    room = np.repeat(ends, lengths) - np.arange(total)
    hashes, columns = np.zeros(total, np.uint64), []
    for length in range(1, max(LENGTHS) + 1):
        hashes = (hashes + letters[length - 1 : length - 1 + total]) * ODD
        if length in LENGTHS:
            columns.append((hashes >> (64 - BUCKET_BITS)).astype(np.int32))
    fits = room[:, None] >= np.array(LENGTHS)
    offsets = np.r_[0, np.cumsum(fits.sum(axis=1))][np.r_[0, ends]]
    return {"buckets": np.stack(columns, axis=1)[fits], "offsets": offsets.astype(np.int32)}
