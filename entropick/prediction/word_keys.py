"""From bytes to 64-bit word keys. Stored models know their words by these, so a word's key must never change.

These loops are hand-written because every job waits for them. `benchmarks.plumbing` times them against a regular
expression and a dictionary, with which tokenizing takes about ten times as long.
"""

import numpy as np

from .compiled import compiled_once_worthwhile

WORD_BYTES = 64  # Longer words are cut.
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # An odd number with well-mixed bits, for hashing.
SMALL_TABLE_BITS = 17
FEW_KEYS = 200  # A dictionary numbers a single text's words sooner than a loop that is not compiled.
SPACE, APOSTROPHE = ord(" "), ord("'")


def _normalized_byte(byte: int) -> int:
    is_in_word = byte > 127 or chr(byte).isalnum() or byte == APOSTROPHE
    return bytes([byte]).lower()[0] if is_in_word else SPACE


# Letters become lower case, and punctuation becomes a space. An apostrophe stays, and is then left out of its word.
NORMALIZED = np.array([_normalized_byte(byte) for byte in range(256)], np.uint8)


@compiled_once_worthwhile
def word_keys(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's key, and the position of its first byte. `data` is bytes that end with a space.

    A word of up to eight bytes is its own key. A longer one mixes in the rest, eight bytes at a time.
    """

    def mix_in(key: np.uint64, eight_bytes: np.uint64) -> np.uint64:
        mixed = key * MULTIPLIER
        return (mixed ^ (mixed >> np.uint64(29))) * MULTIPLIER + eight_bytes

    most_words = len(data) // 2 + 1
    keys = np.empty(most_words, np.uint64)
    starts = np.empty(most_words, np.uint32)
    starts[0] = 0
    count = 0
    length = 0
    key = np.uint64(0)
    latest_bytes = np.uint64(0)
    for position in range(len(data)):
        byte = NORMALIZED[data[position]]
        if byte == SPACE:
            if length:
                keys[count] = mix_in(key, latest_bytes) if length > 8 else latest_bytes
                count += 1
            starts[count] = position + 1
            length = 0
            latest_bytes = np.uint64(0)
        elif byte != APOSTROPHE and length < WORD_BYTES:
            if length and not length % 8:
                key = mix_in(key, latest_bytes) if length > 8 else latest_bytes
                latest_bytes = np.uint64(0)
            latest_bytes |= np.uint64(byte) << np.uint64(8 * (length % 8))
            length += 1
    return keys[:count], starts[:count]


@compiled_once_worthwhile
def spell_words(data: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the normalized bytes of the words that begin at `starts`, each followed by a space."""
    spelled = np.empty(min(len(data), (WORD_BYTES + 1) * len(starts)), np.uint8)
    size = 0
    for start in starts:
        end = size + WORD_BYTES
        for byte in data[start:]:
            letter = NORMALIZED[byte]
            if letter == SPACE or size == end:
                break
            spelled[size] = letter
            size += int(byte != APOSTROPHE)
        spelled[size] = SPACE
        size += 1
    return spelled[:size].copy()


def number_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct keys in the order of their appearance, with a hash table in place of `np.unique`'s sort.

    The result is each distinct key's first position, and the number of every key in `keys`.
    """
    if len(keys) <= FEW_KEYS:
        return _number_with_dict(keys.tolist())
    numbers = np.empty(len(keys), np.uint32)
    bits_for_all = (2 * len(keys) + 1).bit_length()
    # Texts repeat their words, so a table that fits the processor's cache is usually enough.
    firsts, finished = _number_with_table(keys, min(bits_for_all, SMALL_TABLE_BITS), numbers)
    if not finished:
        firsts, _ = _number_with_table(keys, bits_for_all, numbers)
    return firsts, numbers


def _number_with_dict(keys: list[int]) -> tuple[np.ndarray, np.ndarray]:
    first_of: dict[int, int] = {}
    own_firsts = [first_of.setdefault(key, position) for position, key in enumerate(keys)]
    firsts = np.array(list(first_of.values()), np.int64)
    return firsts, firsts.searchsorted(own_firsts).astype(np.uint32)


@compiled_once_worthwhile
def _number_with_table(keys: np.ndarray, bits: int, numbers: np.ndarray) -> tuple[np.ndarray, bool]:
    """Fill `numbers`, with a table of 2**bits slots. Give up, and return False, if the table gets half full."""
    slots = np.zeros(2**bits, np.uint32)  # 0 if the slot is free, or else a key's number plus 1
    firsts = np.empty(len(slots) // 2, np.int64)
    known_keys = np.empty(len(slots) // 2 + 1, np.uint64)  # by a slot's value
    count = 0
    for position in range(len(keys)):
        key = keys[position]
        slot = (key * MULTIPLIER) >> np.uint64(64 - bits)
        while slots[slot] and known_keys[slots[slot]] != key:
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if not slots[slot]:
            if count == len(firsts):
                return firsts, False
            firsts[count] = position
            count += 1
            slots[slot] = count
            known_keys[count] = key
        numbers[position] = slots[slot] - 1
    return firsts[:count], True
