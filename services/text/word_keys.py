"""From bytes to 64-bit word keys. Stored models know their words by these, so a word's key must never change."""

import numpy as np

from entropick.services.compiled import compiled

WORD_BYTES = 64  # longer words are cut
ODD = np.uint64(0x9E3779B97F4A7C15)
SMALL_TABLE_BITS = 17
SPACE, APOSTROPHE = ord(" "), ord("'")
# Lower case, and a space for all punctuation but the apostrophe, which is left out of its word.
FOLDED = np.array(
    [byte if byte > 127 or chr(byte).isalnum() or byte == APOSTROPHE else SPACE for byte in bytes(range(256)).lower()],
    np.uint8,
)


@compiled
def _fold_in(key: np.uint64, more: np.uint64) -> np.uint64:
    mixed = key * ODD
    return (mixed ^ (mixed >> np.uint64(29))) * ODD + more


@compiled
def word_keys(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's key, and where it starts. `data` ends with a space.

    A word of up to eight bytes is its own key. A longer one folds in the rest, eight bytes at a time.
    """
    keys, starts = np.empty(len(data) // 2 + 1, np.uint64), np.empty(len(data) // 2 + 1, np.uint32)
    starts[0] = count = length = 0
    key = piece = np.uint64(0)
    for place in range(len(data)):
        byte = FOLDED[data[place]]
        if byte == SPACE:
            if length:
                keys[count] = _fold_in(key, piece) if length > 8 else piece
                count += 1
            starts[count], length, piece = place + 1, 0, np.uint64(0)
        elif byte != APOSTROPHE and length < WORD_BYTES:
            if length and not length % 8:
                key, piece = _fold_in(key, piece) if length > 8 else piece, np.uint64(0)
            piece |= np.uint64(byte) << np.uint64(8 * (length % 8))
            length += 1
    return keys[:count], starts[:count]


@compiled
def spell_words(data: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The words that start there, each followed by a space."""
    spelled, size = np.empty(min(len(data), (WORD_BYTES + 1) * len(starts)), np.uint8), 0
    for start in starts:
        end = size + WORD_BYTES
        for byte in data[start:]:
            if FOLDED[byte] == SPACE or size == end:
                break
            spelled[size] = FOLDED[byte]
            size += byte != APOSTROPHE
        spelled[size] = SPACE
        size += 1
    return spelled[:size].copy()


def distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct key first stands, and each key's number among those. A hash table spares the sorting."""
    numbers = np.empty(len(keys), np.uint32)
    # A text repeats its words, so a table that fits the processor's cache is tried first.
    bits = (2 * len(keys) + 1).bit_length()
    firsts, whole = _number(keys, min(bits, SMALL_TABLE_BITS), numbers)
    return firsts if whole else _number(keys, bits, numbers)[0], numbers


@compiled
def _number(keys: np.ndarray, bits: int, numbers: np.ndarray) -> tuple[np.ndarray, bool]:
    """False if the table got half full."""
    slots, count = np.zeros(2**bits, np.uint32), 0
    firsts, known = np.empty(len(slots) // 2, np.int64), np.empty(len(slots) // 2 + 1, np.uint64)
    for place in range(len(keys)):
        key = keys[place]
        slot = (key * ODD) >> np.uint64(64 - bits)
        while slots[slot] and known[slots[slot]] != key:
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if not slots[slot]:
            if count == len(firsts):
                return firsts, False
            firsts[count] = place
            count += 1
            slots[slot], known[count] = count, key
        numbers[place] = slots[slot] - 1
    return firsts[:count], True
