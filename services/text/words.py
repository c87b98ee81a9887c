"""Split texts into lower-case words without punctuation, in any script.

A word is known by a 64-bit key made from its bytes, so the result needs no vocabulary and serves every model.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from entropick.services.compiled import compiled
from entropick.services.text.word_keys import distinct, spell_words, word_keys

# Part of the cache keys. Raise it when a text would give other words than before.
WORDS_VERSION = "1"
UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR")
NON_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # re looks for a first character faster than for a run


class _Folding(dict[int, str]):
    """A table for str.translate that fills itself."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if character in "’\ufe0f" or (category == "Cf" and character != "\u200b"):
            folded = ""
        elif category[0] not in "LMN" and category != "So":
            folded = " "
        elif category == "So" or unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS):
            folded = f" {character} "  # an emoji, or a character of a script without spaces, is a word
        else:
            folded = character.casefold()
        self[code] = folded
        return folded


_FOLDING = _Folding()


@dataclass(frozen=True)
class Words:
    """Text i is `ids[offsets[i]:offsets[i + 1]]`, and an id is a position in `keys` and `spellings`."""

    keys: np.ndarray  # sorted, so that ids do not depend on the order of the texts
    spell: Callable[[], np.ndarray]
    ids: np.ndarray
    offsets: np.ndarray

    @cached_property
    def spellings(self) -> np.ndarray:
        """Made only when asked for: most jobs never need a word's letters."""
        return self.spell()

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        return self.offsets[rows + 1] - self.offsets[rows]

    def take(self, rows: np.ndarray) -> Self:
        offsets = np.r_[0, np.cumsum(self.lengths(rows))]
        return type(self)(self.keys, lambda: self.spellings, _runs(self.ids, self.offsets[rows], offsets), offsets)

    def lookup(self, keys: np.ndarray) -> np.ndarray:
        """For each of our words, its position in `keys`, or -1."""
        positions = np.full(len(self.keys), -1, np.int32)
        _, ours, theirs = np.intersect1d(self.keys, keys, assume_unique=True, return_indices=True)
        positions[ours] = theirs
        return positions


@compiled
def _runs(ids: np.ndarray, starts: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    taken = np.empty(offsets[-1], ids.dtype)
    for row, start in enumerate(starts):
        source, target = ids[start:], taken[offsets[row] : offsets[row + 1]]
        for place in range(len(target)):
            target[place] = source[place]
    return taken


def split_words(texts: Sequence[bytes]) -> dict[str, np.ndarray]:
    """UTF-8 texts to the plain arrays that `join` takes."""
    cleaned = [text if text.isascii() else _fold_unicode(text) for text in texts]
    data = np.frombuffer(b" ".join([*cleaned, b""]), np.uint8)
    keys, starts = word_keys(data)
    firsts, ids = distinct(keys)
    return {
        "keys": keys[firsts],
        "spellings": spell_words(data, starts[firsts]),
        "ids": ids.astype(np.min_scalar_type(len(firsts))),
        "offsets": np.searchsorted(starts, np.cumsum([0, *(len(text) + 1 for text in cleaned)], dtype=starts.dtype)),
    }


def join(parts: Sequence[dict[str, np.ndarray]]) -> Words:
    parts = parts or [split_words([])]
    keys = np.concatenate([part["keys"] for part in parts])
    firsts, numbers = distinct(keys)
    order = np.argsort(keys[firsts])
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    examples, numbers = firsts[order], ranks[numbers]
    blobs = [part["spellings"].tobytes() for part in parts]

    def spell() -> np.ndarray:
        spelled = b" ".join(blobs).split()
        return np.array([spelled[example].decode(errors="ignore") for example in examples.tolist()], object)

    ids = np.empty(sum(len(part["ids"]) for part in parts), np.int32)
    offsets, first_key, first_id = [np.zeros(1, np.int64)], 0, 0
    for part in parts:
        _renumber(part["ids"].astype(np.uint32), numbers[first_key:], ids[first_id:])
        offsets.append(part["offsets"][1:] + first_id)
        first_key += len(part["keys"])
        first_id += len(part["ids"])
    return Words(keys[examples], spell, ids, np.concatenate(offsets))


@compiled
def _renumber(ids: np.ndarray, numbers: np.ndarray, target: np.ndarray) -> None:
    for place in range(len(ids)):
        target[place] = numbers[ids[place]]


def _fold_unicode(text: bytes) -> bytes:
    normal = unicodedata.normalize("NFKC", text.decode())
    return NON_ASCII.sub(lambda run: run[0].translate(_FOLDING), normal).encode()
