"""Split texts into lower-case words without punctuation, in any script.

A word is known by a 64-bit key made from its bytes, so the result needs no vocabulary and serves every model.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Arrays
from .sparse_rows import SparseRows
from .word_keys import number_keys, spell_words, word_keys

# This goes into the cache keys. Raise it when a text would give other words than before.
WORDS_VERSION = "1"
UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR")
# `re` searches for a first character faster than for a run, so the pattern does not use `+`.
NON_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")


class _NormalizedCharacters(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if character in "’\ufe0f" or (category == "Cf" and character != "\u200b"):
            normalized = ""
        elif category[0] not in "LMN" and category != "So":
            normalized = " "
        elif category == "So" or unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS):
            normalized = f" {character} "  # An emoji is a word, and so is a character of a script without spaces.
        else:
            normalized = character.casefold()
        self[code] = normalized
        return normalized


_NORMALIZED_CHARACTERS = _NormalizedCharacters()


@dataclass(frozen=True)
class Words:
    """The words of many texts. Text i is `ids[offsets[i]:offsets[i + 1]]`."""

    keys: np.ndarray  # (distinct words,) sorted, so that ids do not depend on the order of the texts
    make_spellings: Callable[[], np.ndarray]
    ids: np.ndarray  # (words in all texts,) positions in `keys` and `spellings`
    offsets: np.ndarray  # (texts + 1,)

    @cached_property
    def spellings(self) -> np.ndarray:
        """These are only made on request, because most jobs never need a word's letters."""
        return self.make_spellings()

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        return self.offsets[rows + 1] - self.offsets[rows]

    def take(self, rows: np.ndarray) -> "Words":
        lengths = self.lengths(rows)
        offsets = np.concatenate([[0], lengths.cumsum()])
        shifts = self.offsets[rows] - offsets[:-1]  # (rows,) from a text's new place to its old one
        positions = shifts.repeat(lengths)  # (words in those rows,)
        positions += np.arange(len(positions))
        return Words(self.keys, lambda: self.spellings, self.ids[positions], offsets)

    def counts(self, rows: np.ndarray) -> SparseRows:
        """Return (rows, distinct words). A repeat stays an entry of its own, which a product adds up all the same."""
        chosen = self.take(rows)
        return SparseRows.of_ones(chosen.ids, chosen.offsets, len(self.keys))

    def positions_in(self, vocabulary: np.ndarray) -> np.ndarray:
        """Return each distinct word's position among the keys of `vocabulary`, or -1 if it is not there."""
        positions = np.full(len(self.keys), -1, np.int32)
        _, ours, theirs = np.intersect1d(self.keys, vocabulary, assume_unique=True, return_indices=True)
        positions[ours] = theirs
        return positions


def split_words(texts: Sequence[bytes]) -> Arrays:
    """Split one segment's UTF-8 texts, into the plain arrays that are cached and that `join_segments` takes."""
    normalized = [text if text.isascii() else _normalize_unicode(text) for text in texts]
    data = np.frombuffer(b" ".join([*normalized, b""]), np.uint8)
    keys, word_starts = word_keys(data)  # (words,) each
    firsts, ids = number_keys(keys)
    text_starts = np.cumsum([0, *(len(text) + 1 for text in normalized)], dtype=word_starts.dtype)
    return {
        "keys": keys[firsts],
        "spellings": spell_words(data, word_starts[firsts]),
        "ids": ids.astype(np.min_scalar_type(len(firsts))),
        "offsets": np.searchsorted(word_starts, text_starts),
    }


def _normalize_unicode(text: bytes) -> bytes:
    composed = unicodedata.normalize("NFKC", text.decode())
    return NON_ASCII.sub(lambda run: run[0].translate(_NORMALIZED_CHARACTERS), composed).encode()


def join_segments(segments: Sequence[Arrays]) -> Words:
    """Each segment has numbered its words by itself. Give them one numbering."""
    segments = segments or [split_words([])]
    keys = np.concatenate([segment["keys"] for segment in segments])  # A word is here once for each segment.
    firsts, numbers = number_keys(keys)
    by_key = np.argsort(keys[firsts])  # (distinct words,)
    ranks = np.empty(len(by_key), np.int32)
    ranks[by_key] = np.arange(len(by_key))
    new_ids = ranks[numbers]  # (keys,)
    firsts = firsts[by_key]

    ids = np.empty(sum(len(segment["ids"]) for segment in segments), np.int32)
    offsets = [np.zeros(1, np.int64)]
    first_key = first_word = 0
    for segment in segments:
        last_word = first_word + len(segment["ids"])
        # The ids are all in range, and "clip" spares NumPy a buffer for checking that.
        new_ids[first_key:].take(segment["ids"], out=ids[first_word:last_word], mode="clip")
        offsets.append(segment["offsets"][1:] + first_word)
        first_key += len(segment["keys"])
        first_word = last_word

    spelled_segments = [segment["spellings"].tobytes() for segment in segments]

    def make_spellings() -> np.ndarray:
        spelled = b" ".join(spelled_segments).split()
        return np.array([spelled[first].decode(errors="ignore") for first in firsts.tolist()], object)

    return Words(keys[firsts], make_spellings, ids, np.concatenate(offsets))
