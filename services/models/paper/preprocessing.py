"""The paper's token ids: 0 pads, 1 stands for every rare word, and the frequent words follow.

`prediction/words.py` has already split the texts into lower-case words without punctuation, as the paper does.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from entropick.prediction.words import Words

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2


def most_frequent(words: Words, rows: np.ndarray, size: int) -> np.ndarray:
    """Return the ids of the commonest words in these rows, the commonest first."""
    counts = np.bincount(words.take(rows).ids, minlength=len(words.keys))
    by_count = np.argsort(-counts, kind="stable")
    return by_count[: min(size, np.count_nonzero(counts))]


class Tokenizer:
    """Turns rows of `words` into the padded token ids of a vocabulary, which is given as word keys."""

    def __init__(self, words: Words, vocabulary: np.ndarray, max_length: int, keep: str) -> None:
        self._words = words
        self._max_length = max_length
        self._keep = keep
        self._token_of_word = words.positions_in(vocabulary).astype(np.int64) + FIRST_WORD  # -1 becomes UNKNOWN.
        if not len(words.keys):
            self._token_of_word = np.array([PADDING])  # The padding below looks up word 0.
        # Window i is the `max_length` words from word i on. It is a view, and may run into the next text.
        self._windows = sliding_window_view(np.pad(words.ids, (0, max_length)), max_length)

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        return np.minimum(self._words.lengths(rows), self._max_length)

    def padded(self, rows: np.ndarray, width: int | None = None) -> np.ndarray:
        """Return (rows, width) int64, with the padding after the text. The width is at most `max_length`."""
        width = width or self._max_length
        offsets = self._words.offsets
        lengths = self.lengths(rows)  # (rows,)
        starts = offsets[rows] if self._keep == "first" else offsets[rows + 1] - lengths
        tokens = self._token_of_word.take(self._windows[starts, :width])  # (rows, width)
        tokens[np.arange(width) >= lengths[:, None]] = PADDING
        return tokens
