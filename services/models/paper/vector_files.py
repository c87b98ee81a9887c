"""Word vectors that the operator installed, in GloVe's or word2vec's text format."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from ...errors import InvalidError, listed, quoted
from ...settings import Settings

BUILT_IN = ("learned", "word2vec")
MAX_DIMENSIONS = 1024


def installed(settings: Settings) -> dict[str, Path]:
    """Return each file by its name. That is without `.txt`, `.vec` and `.gz`, unless a built-in name would be left."""
    files = [path for path in sorted(settings.vectors_folder.glob("[!.]*")) if path.is_file()]
    return {path.name if _stem(path.name) in BUILT_IN else _stem(path.name): path for path in files}


def _stem(name: str) -> str:
    return name.removesuffix(".gz").removesuffix(".txt").removesuffix(".vec")


def find(settings: Settings, name: str) -> Path:
    """The name is only ever looked up among the installed files, so it cannot be a path."""
    files = installed(settings)
    if name not in files and _stem(name) not in files:
        raise InvalidError(
            "unknown_embedding",
            f"The successor's embedding is {quoted(name)}, and must be one of {listed([*BUILT_IN, *files])}. The "
            "operator installs a vector file by putting it in ENTROPICK_VECTORS_DIR.",
            embedding=name,
            allowed=[*BUILT_IN, *files],
        )
    return files.get(name) or files[_stem(name)]


class _WantedLines:
    """Yields the numeric fields of the first line, which sets the dimension, and then of each wanted word's line."""

    def __init__(self, lines: Iterable[str], words: Sequence[str]) -> None:
        self._lines = lines
        self._row_of = {word: row for row, word in enumerate(words)}
        self.rows: list[int] = []
        self.line_number = 0

    def __iter__(self) -> Iterator[str]:
        dimensions = None
        for line in self._lines:
            self.line_number += 1
            if line.isspace():
                continue
            word, numbers = line.lstrip(" ").replace("\t", " ").split(" ", 1)
            if self.line_number == 1 and word.isdecimal() and numbers.strip().isdecimal():
                continue  # This is word2vec's header, with the counts of words and dimensions.
            if dimensions is None:
                dimensions = len(numbers.split())
                yield numbers
            word = word.casefold().replace("'", "")
            # A line with more fields is a phrase with spaces, which some GloVe files have.
            if word in self._row_of and len(numbers.split()) <= dimensions:
                self.rows.append(self._row_of.pop(word))
                yield numbers if numbers.strip() else "no numbers"
        if dimensions is None:
            raise ValueError


def read_vectors(path: Path, words: Sequence[str]) -> np.ndarray:
    """Return a row for each word, with zeros where the file lacks it. Of several spellings, the file's first counts.

    NumPy parses the numbers. gensim's reader is not used, because vector files must also work on Python 3.14, and
    because it parses every line, which takes over ten times as long (`benchmarks.plumbing`).
    """
    open_file = gzip.open if path.suffix == ".gz" else open
    with open_file(path, "rt", encoding="utf-8-sig", errors="replace") as lines:
        wanted = _WantedLines(lines, words)
        try:
            found = np.loadtxt(wanted, np.float32, comments=None, ndmin=2)[1:]  # (found words, dimensions)
            is_usable = found.shape[1] <= MAX_DIMENSIONS and np.isfinite(found).all()
        except (ValueError, EOFError, gzip.BadGzipFile):
            is_usable = False
    if not is_usable:
        raise InvalidError(
            "bad_vector_file",
            f"Reading {path.name} failed at line {wanted.line_number}. Each line must be a word and the same count of "
            f"finite numbers, at most {MAX_DIMENSIONS}. Binary vector files are not read.",
            file=path.name,
            line=wanted.line_number,
            limit=MAX_DIMENSIONS,
        )
    vectors = np.zeros((len(words), found.shape[1]), np.float32)
    vectors[wanted.rows] = found
    return vectors
