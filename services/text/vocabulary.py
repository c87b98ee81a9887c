"""The paper's token ids: 0 pads, 1 stands for every rare word, and the frequent words follow."""

import numpy as np

from entropick.services.compiled import compiled
from entropick.services.text.words import Words

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2


def most_frequent(words: Words, rows: np.ndarray, size: int) -> np.ndarray:
    """Word ids, the commonest first."""
    counts = np.bincount(words.take(rows).ids, minlength=len(words.keys))
    return np.argsort(-counts, kind="stable")[: min(size, np.count_nonzero(counts))]


class Tokenizer:
    """Turns rows of `words` into the padded ids of a vocabulary, which is given as word keys."""

    def __init__(self, words: Words, vocabulary: np.ndarray, max_length: int, keep: str) -> None:
        self.words = words
        self.max_length = max_length
        self._keep = keep
        self._tokens = words.lookup(vocabulary) + FIRST_WORD  # a miss, -1, becomes UNKNOWN

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        return np.minimum(self.words.lengths(rows), self.max_length)

    def padded(self, rows: np.ndarray, width: int | None = None) -> np.ndarray:
        """(rows, width) int64, with the zeros after the text."""
        lengths = self.lengths(rows)
        starts = self.words.offsets[rows] if self._keep == "first" else self.words.offsets[rows + 1] - lengths
        return _pad(self.words.ids, self._tokens, starts, lengths, width or self.max_length)


@compiled
def _pad(ids: np.ndarray, tokens: np.ndarray, starts: np.ndarray, lengths: np.ndarray, width: int) -> np.ndarray:
    padded = np.full((len(starts), width), PADDING, np.int64)
    for row, start in enumerate(starts):
        for place in range(min(lengths[row], width)):
            padded[row, place] = tokens[ids[start + place]]
    return padded
