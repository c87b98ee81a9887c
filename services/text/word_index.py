"""Tell which words, as models read them, the texts still hold. Each segment has its own index, made on first use."""

import threading
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache, cached

from entropick.prediction.words import WORDS_VERSION

from ..runtime.cache import Arrays
from .corpus import Corpus
from .tfidf import count_terms, terms_of

MEMORY_BYTES = 384 * 2**20  # A million short texts take about 40 MB.


@dataclass(frozen=True)
class WordIndex:
    keys: np.ndarray  # (terms,) sorted
    starts: np.ndarray  # (terms + 1,) where each term's rows begin
    rows: np.ndarray  # (entries,) within the segment, and rising for each term

    @property
    def size(self) -> int:
        return self.keys.nbytes + self.starts.nbytes + self.rows.nbytes

    def rows_with_all(self, keys: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.keys, keys)
        if not len(keys) or places.max() == len(self.keys) or (self.keys[places] != keys).any():
            return np.empty(0, int)
        rows_of_terms = np.concatenate([self.rows[self.starts[place] : self.starts[place + 1]] for place in places])
        return np.flatnonzero(np.bincount(rows_of_terms) == len(keys))


def query_keys(query: str, corpus: Corpus) -> np.ndarray:
    """In a script without spaces, the pairs of neighbouring characters are terms too, and so keep their order."""
    return terms_of(Corpus.from_texts([query], corpus.settings)).keys


def _cache_key(corpus: Corpus, segment: range) -> str:
    return f"{corpus.stamps.of(segment)}.index-{WORDS_VERSION}"


@cached(LRUCache(MEMORY_BYTES, lambda index: index.size), key=_cache_key, lock=threading.Lock())
def index_of(corpus: Corpus, segment: range) -> WordIndex:
    return WordIndex(**corpus.cache.get_or_compute(_cache_key(corpus, segment), lambda: _build(corpus.only(segment))))


def _build(corpus: Corpus) -> Arrays:
    terms = terms_of(corpus)
    by_key = np.argsort(terms.keys)
    by_term = count_terms(terms, np.arange(len(corpus))).tocsc()[:, by_key]  # (texts, terms)
    rows = by_term.indices.astype(np.min_scalar_type(len(corpus)))
    return {"keys": terms.keys[by_key], "starts": by_term.indptr.astype(np.int32), "rows": rows}
