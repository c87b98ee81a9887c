"""Split texts into lower-case words without punctuation, in any script.

The work is done on whole arrays of bytes, which is several times as fast as a Python loop over words and lets
threads run. A word is known by a 64-bit key made from its bytes, so the result needs no vocabulary and serves
every model.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

# Part of the cache keys. Raise it when a text would give other words than before.
WORDS_VERSION = "1"
WORD_BYTES = 64  # longer words are cut

UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR")
NON_ASCII = re.compile(r"[^\x00-\x7f]+")
ASCII_FOLDING = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in bytes(range(256)).lower())
BYTE_MASKS = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
ODD = np.uint64(0x9E3779B97F4A7C15)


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
        lengths = self.lengths(rows)
        offsets = np.r_[0, np.cumsum(lengths)]
        sources = np.repeat(self.offsets[rows] - offsets[:-1], lengths)
        sources += np.arange(len(sources))
        return type(self)(self.keys, lambda: self.spellings, self.ids[sources], offsets)

    def lookup(self, keys: np.ndarray) -> np.ndarray:
        """For each of our words, its position in `keys`, or -1."""
        positions = np.full(len(self.keys), -1, np.int32)
        _, ours, theirs = np.intersect1d(self.keys, keys, assume_unique=True, return_indices=True)
        positions[ours] = theirs
        return positions


def split_words(texts: Sequence[bytes]) -> dict[str, np.ndarray]:
    """UTF-8 texts to the plain arrays that `join` takes."""
    cleaned = [(text if text.isascii() else _fold_unicode(text)).replace(b"'", b"") for text in texts]
    data = b" ".join([b"", *cleaned, b" " * 8]).translate(ASCII_FOLDING)
    in_word = np.frombuffer(data, np.uint8) != 32
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    starts, lengths = edges[::2] + 1, np.minimum(edges[1::2] - edges[::2], WORD_BYTES)
    keys, examples, ids = _distinct(_word_keys(data, starts, lengths))
    spellings = b" ".join(
        [data[a : a + n] for a, n in zip(starts[examples].tolist(), lengths[examples].tolist(), strict=True)]
    )
    return {
        "keys": keys,
        "spellings": np.frombuffer(spellings, np.uint8),
        "ids": ids.astype(np.min_scalar_type(len(keys))),
        "offsets": np.searchsorted(starts, np.cumsum([1, *(len(text) + 1 for text in cleaned)])),
    }


def join(parts: Sequence[dict[str, np.ndarray]]) -> Words:
    parts = parts or [split_words([])]
    keys, examples, numbers = _distinct(np.concatenate([part["keys"] for part in parts]))
    blobs = [part["spellings"].tobytes() for part in parts]

    def spell() -> np.ndarray:
        spelled = b" ".join(blobs).split()
        return np.array([spelled[example].decode(errors="ignore") for example in examples.tolist()], object)

    ids = np.empty(sum(len(part["ids"]) for part in parts), np.int32)
    offsets, first_key, first_id = [np.zeros(1, np.int64)], 0, 0
    for part in parts:
        np.take(numbers[first_key:], part["ids"], out=ids[first_id : first_id + len(part["ids"])], mode="clip")
        offsets.append(part["offsets"][1:] + first_id)
        first_key += len(part["keys"])
        first_id += len(part["ids"])
    return Words(keys, spell, ids, np.concatenate(offsets))


def _fold_unicode(text: bytes) -> bytes:
    normal = unicodedata.normalize("NFKC", text.decode())
    return NON_ASCII.sub(lambda run: run[0].translate(_FOLDING), normal).encode()


def _word_keys(data: bytes, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A word of up to eight bytes is its own key. A longer one folds in the rest, eight bytes at a time."""
    windows = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    keys = windows[starts] & BYTE_MASKS.take(lengths, mode="clip")
    longer = np.flatnonzero(lengths > 8)
    for done in range(8, WORD_BYTES, 8):
        mixed = keys[longer] * ODD
        rest = windows[starts[longer] + done] & BYTE_MASKS.take(lengths[longer] - done, mode="clip")
        keys[longer] = (mixed ^ (mixed >> 29)) * ODD + rest
        longer = longer[lengths[longer] > done + 8]
    return keys


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """np.unique's values, an index of each, and inverse. A hash table spares it from sorting the repeats."""
    bits = min(18, max(len(keys), 2).bit_length())
    slots = ((keys * ODD) >> (64 - bits)).view(np.int64)
    owners = np.full(2**bits, -1)
    owners[slots] = np.arange(len(keys))
    used = np.flatnonzero(owners >= 0)
    owner_keys = np.zeros(2**bits, np.uint64)
    owner_keys[used] = keys[owners[used]]
    displaced = np.flatnonzero(owner_keys[slots] != keys)
    sample = np.r_[owners[used], displaced]
    values, first, inverse = np.unique(keys[sample], return_index=True, return_inverse=True)
    slot_ids = np.zeros(2**bits, np.int32)
    slot_ids[used] = inverse[: len(used)]
    ids = slot_ids[slots]
    ids[displaced] = inverse[len(used) :]
    return values, sample[first], ids
