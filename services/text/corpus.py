"""A set of texts, and what is derived from them once and then cached."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from xxhash import xxh3_64_intdigest

from entropick.services.items import VECTOR_TYPES
from entropick.services.progress import Progress
from entropick.services.settings import Settings
from entropick.services.store import items
from entropick.services.store.cache import Arrays, Cache, content_key
from entropick.services.store.database import Store
from entropick.services.store.snapshots import Snapshot
from entropick.services.text.words import WORDS_VERSION, Words, join, split_words

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


class WorkSplit(Exception):
    """Ends a job's turn. It runs again once these requests' parts have left their arrays."""

    def __init__(self, stage: str, requests: list[dict[str, Any]]) -> None:
        self.stage, self.requests = stage, requests


@dataclass(frozen=True)
class Helpers:
    """The other workers, as a job that may split its work sees them."""

    count: Callable[[], int]
    arrays: Callable[[str], Arrays | None]  # what they left under a key
    left: frozenset[str]  # those keys


@dataclass
class Corpus:
    read: Callable[[str, range], Sequence[Any]]  # a column of the items table, for a segment
    text_hashes: np.ndarray
    segment_bounds: np.ndarray
    settings: Settings
    cache: Cache = field(default_factory=Cache)
    progress: Progress = field(default_factory=Progress)
    helpers: Helpers | None = None
    _derived: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_texts(
        cls, texts: Sequence[str], settings: Settings | None = None, embeddings: Sequence[Sequence[float]] = ()
    ) -> Self:
        columns = {
            "text": [text.encode() for text in texts],
            "embedding": [np.array(vector, VECTOR_TYPES["embedding"]).tobytes() for vector in embeddings],
        }
        hashes = np.array([xxh3_64_intdigest(text) for text in columns["text"]], np.uint64)
        return cls(lambda column, _segment: columns[column], hashes, np.array([0, len(texts)]), settings or Settings())

    @classmethod
    def from_pool(cls, store: Store, snapshot: Snapshot, progress: Progress) -> Self:
        reading = threading.Lock()  # two readers would hand the interpreter to each other at every row

        def read(column: str, segment: range) -> Sequence[Any]:
            with reading, store.read() as connection:
                return items.column_between(connection, snapshot.pool.key, column, segment)

        cache = store.cache(snapshot.pool.id)
        return cls(read, snapshot.text_hashes, snapshot.segment_bounds, store.settings, cache, progress)

    def only(self, segment: range) -> "Corpus":
        """One segment as a corpus of its own, with rows from 0."""
        hashes, bounds = self.text_hashes[segment.start : segment.stop], np.array([0, len(segment)])
        return Corpus(lambda column, _: self.read(column, segment), hashes, bounds, self.settings, self.cache)

    def stored(self, key: str) -> Arrays | None:
        """From this machine's cache, or as a helper left it."""
        arrays = self.cache.get(key)
        if arrays is None and self.helpers and key in self.helpers.left and (arrays := self.helpers.arrays(key)):
            self.cache.put(key, arrays)
        return arrays

    def sample(self, rows: np.ndarray, size: int) -> np.ndarray:
        """A fair sample that the order of `rows` does not decide: those with the lowest text hashes."""
        if len(rows) > size:
            rows = rows[np.argpartition(self.text_hashes[rows], size)[:size]]
        return rows[np.argsort(self.text_hashes[rows])]

    def derived(self, name: str, make: Callable[[], Outcome]) -> Outcome:
        """Made once for this corpus, and kept in memory."""
        if name not in self._derived:
            self._derived[name] = make()
        return self._derived[name]

    @property
    def segments(self) -> list[range]:
        return [range(start, stop) for start, stop in pairwise(self.segment_bounds.tolist())]

    @cached_property
    def words(self) -> Words:
        with self.progress.stage("tokenizing", 0.12):
            return join(list(self.in_threads(self._segment_words, self.segments)))

    def _segment_words(self, segment: range) -> Arrays:
        key = content_key("words", WORDS_VERSION, self.text_hashes[segment.start : segment.stop])
        return self.cache.get_or_compute(key, lambda: split_words(self.read("text", segment)))

    def in_threads(self, work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
        """Results in the tasks' order, so that they never depend on the number of threads."""
        tasks = list(tasks)
        executor = ThreadPoolExecutor(self.settings.threads)
        try:
            for done, outcome in enumerate(executor.map(work, tasks), 1):
                self.progress.advance(done / len(tasks))
                yield outcome
        finally:
            executor.shutdown(cancel_futures=True)
