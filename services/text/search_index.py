"""Find the texts that a query means. Each segment has its own index, which is made when it is first searched."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache, cached

from entropick.prediction.words import WORDS_VERSION

from ..runtime.cache import Arrays
from .corpus import Corpus
from .search_terms import TERMS_VERSION, text_terms
from .tfidf import count_terms

MEMORY_BYTES = 384 * 2**20
AFTER_ANY_LETTER = b"\xff"  # UTF-8 never has this byte.


@dataclass(frozen=True)
class SearchIndex:
    """The terms are sorted, so all that start alike are neighbours, and so are their rows."""

    letters: np.ndarray  # (bytes,) of all the terms
    term_starts: np.ndarray  # (terms + 1,) in `letters`
    row_starts: np.ndarray  # (terms + 1,) in `rows`
    rows: np.ndarray  # (entries,) within the segment

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in vars(self).values())

    def _term(self, number: int) -> bytes:
        return self.letters[self.term_starts[number] : self.term_starts[number + 1]].tobytes()

    def _rows_with(self, term: bytes) -> np.ndarray:
        numbers = range(len(self.term_starts) - 1)
        last_match = term if _is_one_letter(term) else term + AFTER_ANY_LETTER
        first = bisect_left(numbers, term, key=self._term)
        stop = bisect_right(numbers, last_match, lo=first, key=self._term)
        return self.rows[self.row_starts[first] : self.row_starts[stop]]

    def matches(self, terms: Sequence[bytes], text_count: int) -> np.ndarray:
        """Return (texts,) whether each of the terms starts a word of the text. No terms match nothing."""
        has_all = np.full(text_count, bool(terms))
        for term in terms:
            has_term = np.zeros(text_count, bool)
            has_term[self._rows_with(term)] = True
            has_all &= has_term
            if not has_all.any():
                break
        return has_all


def _is_one_letter(term: bytes) -> bool:
    """The D of "vitamin D" is a whole word. A Korean syllable has three bytes, and may be followed by a particle."""
    return len(term) < 3 and len(term.decode()) == 1


def matching_rows(corpus: Corpus, terms: Sequence[bytes], rows: np.ndarray) -> np.ndarray:
    """Keep those of the sorted `rows` whose texts match."""
    if not len(rows):
        return rows
    first, last = corpus.segment_numbers(rows[[0, -1]])
    segments = corpus.segments[first : last + 1]
    matches = np.concatenate([search_index_of(corpus, segment).matches(terms, len(segment)) for segment in segments])
    return rows[matches[rows - segments[0].start]]


def _cache_key(corpus: Corpus, segment: range) -> str:
    return corpus.segment_key(segment, "search", WORDS_VERSION, TERMS_VERSION)


@cached(LRUCache(MEMORY_BYTES, lambda index: index.size), key=_cache_key, lock=threading.Lock())
def search_index_of(corpus: Corpus, segment: range) -> SearchIndex:
    arrays = corpus.cache.get_or_compute(_cache_key(corpus, segment), lambda: _build(corpus.texts(segment)))
    return SearchIndex(**arrays)


def _build(texts: Sequence[str]) -> Arrays:
    terms, spellings = text_terms(texts)
    order = sorted(range(len(spellings)), key=spellings.__getitem__)
    in_order = [spellings[number] for number in order]
    by_term = count_terms(terms, np.arange(len(texts))).tocsc()[:, order]  # (texts, terms)
    return {
        "letters": np.frombuffer(b"".join(in_order), np.uint8),
        "term_starts": np.cumsum([0, *map(len, in_order)], dtype=np.int32),
        "row_starts": by_term.indptr.astype(np.int32),
        "rows": by_term.indices.astype(np.min_scalar_type(len(texts))),
    }
