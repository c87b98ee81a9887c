"""Word vectors that the operator installed, in GloVe's or word2vec's text format."""

import gzip
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from entropick.services.errors import InvalidError, listed, quoted
from entropick.services.settings import Settings

BUILT_IN = ("learned", "word2vec")
MAX_DIMENSIONS = 1024


def installed(settings: Settings) -> dict[str, Path]:
    """Each file by its name without `.txt`, `.vec` and `.gz`."""
    files = [path for path in sorted(settings.vectors_folder.glob("[!.]*")) if path.is_file()]
    return {path.name if _short(path.name) in BUILT_IN else _short(path.name): path for path in files}


def _short(name: str) -> str:
    return name.removesuffix(".gz").removesuffix(".txt").removesuffix(".vec")


def find(settings: Settings, name: str) -> Path:
    """The name is only ever looked up among the installed files, so it can be no path."""
    files = installed(settings)
    if name not in files and _short(name) not in files:
        raise InvalidError(
            "unknown_embedding",
            f"successor.embedding is {quoted(name)}, and must be one of {listed([*BUILT_IN, *files])}. The operator "
            "installs a vector file by putting it in ENTROPICK_VECTORS_DIR.",
        )
    return files.get(name) or files[_short(name)]


def read_vectors(path: Path, words: Sequence[str]) -> np.ndarray:
    """A row for each word, of zeros where the file lacks it. Of several spellings, the file's first counts."""
    wanted = {word: row for row, word in enumerate(words)}
    vectors, number = None, 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                if line.isspace():
                    continue
                word, numbers = line.lstrip(" ").replace("\t", " ").split(" ", 1)
                if number == 1 and word.isdecimal() and numbers.strip().isdecimal():
                    continue  # word2vec's header: the counts of words and dimensions
                if vectors is None:
                    if (dimensions := len(np.array(numbers.split(), np.float32))) > MAX_DIMENSIONS:
                        raise ValueError
                    vectors = np.zeros((len(words), dimensions), np.float32)
                word = word.casefold().replace("'", "")
                # More fields than that are a phrase with spaces, which some GloVe files have.
                if word in wanted and len(fields := numbers.split()) <= vectors.shape[1]:
                    vectors[wanted.pop(word)] = np.array(fields, np.float32).reshape(vectors.shape[1])
        if vectors is None or not np.isfinite(vectors).all():
            raise ValueError
    except (ValueError, EOFError, gzip.BadGzipFile):
        raise InvalidError(
            "bad_vector_file",
            f"Reading {path.name} failed at line {number}. Each line must be a word and the same count of finite "
            f"numbers, at most {MAX_DIMENSIONS}. Binary vector files are not read.",
        ) from None
    return vectors
