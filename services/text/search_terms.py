"""The terms by which a search finds a text. They forgive more than the words that models read."""

import re
import unicodedata
from collections.abc import Sequence

from entropick.prediction.terms import with_character_pairs
from entropick.prediction.words import NON_ASCII, Words, join_segments, split_words

# This goes into the cache keys. Raise it when a text would give other terms than before.
TERMS_VERSION = "1"
# People leave these marks out when they type. Those of Indic scripts, Thai and kana make another word, and stay.
OPTIONAL_MARKS = re.compile("(COMBINING|HEBREW|ARABIC|SYRIAC|VARIATION) (?!KATAKANA)")
# Unicode takes these apart too, but nobody types them without their marks.
LETTERS_OF_THEIR_OWN = "йїў"
SAME_LETTERS = str.maketrans(
    {"ı": "i", "đ": "d", "ð": "d", "ħ": "h", "ł": "l", "ø": "o", "æ": "ae", "œ": "oe"}
    | dict.fromkeys("’‘ʼʻ", "'")
    | dict(zip("ךםןףץ", "כמנפצ", strict=True))  # Hebrew's forms for the end of a word
    | dict(zip("ٱىیکة", "اييكه", strict=True))  # Arabic's and Persian's variants
    | {"\N{ARABIC TATWEEL}": ""}
)
# These give the rest of a word after an elided article, as in l'hotel, and after Arabic's attached one.
AFTER_APOSTROPHE = re.compile(r"'(?<=\w')(\w[\w']*\w)")
AFTER_ARABIC_ARTICLE = re.compile(r"\b[وف]?(?:[بك]?ال|لل)(\w{2,})")
PAIR_BYTES = 6


class _FoldedCharacters(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isdecimal():
            folded = str(int(character))
        elif character.casefold() in LETTERS_OF_THEIR_OWN:
            folded = character.casefold()
        else:
            parts = [part for part in unicodedata.normalize("NFD", character) if not _is_optional_mark(part)]
            folded = unicodedata.normalize("NFC", "".join(parts)).casefold().translate(SAME_LETTERS)
        self[code] = folded
        return folded


_FOLDED_CHARACTERS = _FoldedCharacters()


def _is_optional_mark(character: str) -> bool:
    return unicodedata.category(character) == "Mn" and bool(OPTIONAL_MARKS.match(unicodedata.name(character, "")))


def _folded(text: str) -> str:
    if text.isascii():
        return text
    composed = unicodedata.normalize("NFKC", text)
    return NON_ASCII.sub(lambda run: run[0].translate(_FOLDED_CHARACTERS), composed)


def _with_bare_words(text: str) -> str:
    bare_words = AFTER_APOSTROPHE.findall(text)
    if "\N{ARABIC LETTER LAM}" in text:
        bare_words += AFTER_ARABIC_ARTICLE.findall(text)
    return " ".join([text, *bare_words])


def _terms(texts: Sequence[str]) -> tuple[Words, list[bytes]]:
    """In a script without spaces, the pairs of neighbouring characters are terms too, and so keep their order."""
    words = join_segments([split_words([text.encode() for text in texts])])
    terms = with_character_pairs(words)
    pair_keys = terms.keys[len(words.keys) :].tolist()  # A pair's key is its bytes.
    spellings = [word.encode() for word in words.spellings] + [key.to_bytes(PAIR_BYTES, "little") for key in pair_keys]
    return terms, spellings


def text_terms(texts: Sequence[str]) -> tuple[Words, list[bytes]]:
    """Return the texts' terms, and each distinct term in UTF-8."""
    return _terms([_with_bare_words(_folded(text)) for text in texts])


def query_terms(query: str) -> list[bytes]:
    """Characters with a space between them need not be neighbours in the text."""
    _, spellings = _terms(_folded(query).split())
    return spellings
