"""A set of texts, and what is derived from them once and then cached."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from xxhash import xxh3_64_intdigest

from entropick.prediction.words import WORDS_VERSION, Words, join_segments, split_words

from ..items import VECTOR_TYPES
from ..runtime.cache import Arrays, Cache, content_key
from ..runtime.progress import Progress
from ..settings import Settings

Task = TypeVar("Task")
Value = TypeVar("Value")

# Gives the bytes of the column "text", "embedding" or "probabilities" at some rows. A missing vector is None.
ColumnReader = Callable[[str, Sequence[int]], Sequence[Any]]


@dataclass(frozen=True)
class Stamps:
    """A cache file's name starts with a stamp, which changes with its texts. A file with an old stamp is erased."""

    of_all: str = "texts"
    by_start: dict[int, str] = field(default_factory=dict)

    def of(self, segment: range) -> str:
        return self.by_start.get(segment.start, self.of_all)


@dataclass
class Corpus:
    """The texts are divided into segments, which are runs of rows that are read, processed and cached together."""

    read: ColumnReader
    text_hashes: np.ndarray  # (texts,) uint64
    segment_bounds: np.ndarray  # (segments + 1,)
    settings: Settings
    cache: Cache = field(default_factory=Cache)
    progress: Progress = field(default_factory=Progress)
    stamps: Stamps = field(default_factory=Stamps)
    _derived: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_texts(
        cls, texts: Sequence[str], settings: Settings | None = None, embeddings: Sequence[Sequence[float]] = ()
    ) -> Self:
        columns = {
            "text": [text.encode() for text in texts],
            "embedding": [np.array(vector, VECTOR_TYPES["embedding"]).tobytes() for vector in embeddings],
        }

        def read(column: str, rows: Sequence[int]) -> list[bytes]:
            return [columns[column][row] for row in rows]

        hashes = np.array([xxh3_64_intdigest(text) for text in columns["text"]], np.uint64)
        return cls(read, hashes, np.array([0, len(texts)]), settings or Settings())

    def __len__(self) -> int:
        return len(self.text_hashes)

    def texts(self, rows: Sequence[int]) -> list[str]:
        return [text.decode() for text in self.read("text", rows)]

    @cached_property
    def segments(self) -> list[range]:
        return [range(start, stop) for start, stop in pairwise(self.segment_bounds.tolist())]

    def segment_numbers(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.segment_bounds, rows, side="right") - 1

    def segment_of(self, row: int) -> range:
        return self.segments[self.segment_numbers(np.array([row]))[0]]

    def by_segment(self, rows: np.ndarray) -> list[np.ndarray]:
        """Divide rising rows among the segments. A segment with none of them gets an empty array."""
        return np.split(rows, np.searchsorted(rows, self.segment_bounds[1:-1]))

    def segment_key(self, segment: range, *names: str | np.ndarray) -> str:
        """Return the cache key of something that is derived from a segment's texts."""
        return f"{self.stamps.of(segment)}.{content_key(*names, self.text_hashes[segment.start : segment.stop])}"

    def key(self, *contents: str | np.ndarray) -> str:
        """Return the cache key of something that is derived from all the texts."""
        return f"{self.stamps.of_all}.{content_key(*contents)}"

    def only(self, *segments: range) -> "Corpus":
        """Return neighbouring segments as a corpus of their own, with rows from 0."""
        own_rows = range(segments[0].start, segments[-1].stop)

        def read(column: str, rows: Sequence[int]) -> Sequence[Any]:
            is_run = isinstance(rows, range)
            return self.read(column, own_rows[rows[0] : rows[-1] + 1] if is_run else [own_rows[row] for row in rows])

        stamp_by_start = {segment.start - own_rows.start: self.stamps.of(segment) for segment in segments}
        bounds = np.array([*stamp_by_start, len(own_rows)])
        hashes = self.text_hashes[own_rows.start : own_rows.stop]
        return Corpus(
            read, hashes, bounds, self.settings, self.cache, stamps=Stamps(self.stamps.of_all, stamp_by_start)
        )

    def sample(self, rows: np.ndarray, size: int) -> np.ndarray:
        """Take the rows with the lowest text hashes: a fair sample that the order of `rows` does not decide."""
        if len(rows) > size:
            rows = rows[np.argpartition(self.text_hashes[rows], size)[:size]]
        return rows[np.argsort(self.text_hashes[rows])]

    def distinct(self, rows: np.ndarray) -> np.ndarray:
        """Keep one row for each text. They come in the order of their hashes, so the first ones are a fair sample."""
        _, firsts = np.unique(self.text_hashes[rows], return_index=True)
        return rows[firsts]

    def derived(self, name: str, make: Callable[[], Value]) -> Value:
        """Make something once for this corpus, and keep it in memory."""
        if name not in self._derived:
            self._derived[name] = make()
        return self._derived[name]

    @cached_property
    def words(self) -> Words:
        with self.progress.stage("tokenizing", 0.12):
            return join_segments(list(self.in_threads(self._segment_words, self.segments)))

    def _segment_words(self, segment: range) -> Arrays:
        key = self.segment_key(segment, "words", WORDS_VERSION)
        return self.cache.get_or_compute(key, lambda: split_words(self.read("text", segment)))

    def in_threads(self, work: Callable[[Task], Value], tasks: Iterable[Task]) -> Iterator[Value]:
        """Return the results in the tasks' order, so that they never depend on the number of threads."""
        tasks = list(tasks)
        executor = ThreadPoolExecutor(self.settings.threads)
        try:
            for done, value in enumerate(executor.map(work, tasks), 1):
                self.progress.advance(done / len(tasks))
                yield value
        finally:
            executor.shutdown(cancel_futures=True)
