"""Find the words that set some texts apart from others.

In a script without spaces, a word starts as a pair of neighbouring characters, and takes in the characters that
nearly always stand beside that pair.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np

from entropick.prediction.words import UNSPACED_SCRIPTS, Words

from ..text.corpus import Corpus
from ..text.tfidf import count_terms, document_frequencies
from .fillers import fillers_among

OWN_SAMPLE, BACKGROUND_SAMPLE = 2000, 10_000
# A word must be this many times as common in the group as elsewhere. That keeps out the fillers of any language.
LEAST_LIFT = 1.5
TERMS_TO_TRY = 200
LEAST_AGREEMENT, LONGEST_RUN = 0.7, 12


def distinctive_words(corpus: Corpus, rows: np.ndarray, among_rows: np.ndarray, count: int) -> list[str]:
    """Return up to `count` words, the most telling first. `among_rows` may or may not include `rows`."""
    return words_of_groups(corpus, [rows], among_rows, count)[0]


def words_of_groups(
    corpus: Corpus, groups: Sequence[np.ndarray], among_rows: np.ndarray, count: int
) -> list[list[str]]:
    """Do the same for several groups of rows, which takes little longer than for one."""
    samples = [corpus.distinct(rows)[:OWN_SAMPLE] for rows in groups]
    background = corpus.distinct(among_rows)[:BACKGROUND_SAMPLE]
    read_rows = np.unique(np.concatenate([background, *samples]))
    terms = _Terms(corpus.words.take(read_rows))
    in_background = terms.frequencies(np.searchsorted(read_rows, background))  # (terms,)

    found = []
    for rows, sample in zip(groups, samples, strict=True):
        own = np.searchsorted(read_rows, sample)
        is_in_group = np.isin(corpus.text_hashes[background], corpus.text_hashes[rows])  # (background,)
        shared = np.searchsorted(read_rows, background[is_in_group])
        elsewhere = in_background - terms.frequencies(shared)
        scores = _scores(terms.frequencies(own), len(own), elsewhere, len(background) - len(shared))
        found.append(terms.best_words(scores, own, count))
    return found


def _scores(inside: np.ndarray, inside_count: int, outside: np.ndarray, outside_count: int) -> np.ndarray:
    """From the numbers of texts with each term, to each term's part in the groups' Kullback-Leibler divergence."""
    rate = inside / max(inside_count, 1)
    if not outside_count:
        return rate
    lift = rate / ((outside + 0.5) / (outside_count + 1))
    least_texts = 2 if inside_count >= 5 else 1
    return np.where((lift >= LEAST_LIFT) & (inside >= least_texts), rate * np.log(np.maximum(lift, 1)), 0)


def _is_unspaced(word: str) -> bool:
    return len(word) == 1 and unicodedata.name(word, "").startswith(UNSPACED_SCRIPTS)


def _says_something(word: str) -> bool:
    """A number or a single letter does not. An emoji or a Korean syllable does."""
    return not word.isdigit() and (len(word) > 1 or unicodedata.category(word or " ") in ("Lo", "So"))


class _Terms:
    """The words of some texts, and after them the pairs of characters in scripts without spaces."""

    def __init__(self, words: Words) -> None:
        used, self._ids = np.unique(words.ids, return_inverse=True)
        self._offsets = words.offsets
        self._spellings = words.spellings[used]
        is_filler = fillers_among(self._spellings, np.bincount(self._ids, minlength=len(used)))
        is_character = np.array([_is_unspaced(word) for word in self._spellings.tolist()], bool)
        self._can_join = is_character & ~is_filler  # (distinct words,)
        is_word = np.array([_says_something(word) for word in self._spellings.tolist()], bool)

        joins = self._can_join[self._ids]  # (words,)
        starts_pair = joins & np.r_[joins[1:], False]
        starts_pair[self._offsets[1:][self._offsets[1:] > 0] - 1] = False  # No pair spans two texts.
        pair_starts = np.flatnonzero(starts_pair)
        pairs, pair_ids = np.unique(
            self._ids[pair_starts] * len(used) + self._ids[pair_starts + 1], return_inverse=True
        )
        term_ids = self._ids.copy()
        term_ids[pair_starts] = len(used) + pair_ids  # A pair takes the place of its first character.
        self._can_name = np.r_[is_word & ~is_filler & ~is_character, np.ones(len(pairs), bool)]  # (terms,)
        self._terms = Words(np.arange(len(self._can_name)), lambda: self._spellings, term_ids, self._offsets)

    def frequencies(self, texts: np.ndarray) -> np.ndarray:
        """Return how many of these texts have each term."""
        return document_frequencies(count_terms(self._terms, texts))

    def best_words(self, scores: np.ndarray, texts: np.ndarray, count: int) -> list[str]:
        candidates = np.flatnonzero((scores > 0) & self._can_name)
        words: list[str] = []
        for term in candidates[np.argsort(-scores[candidates], kind="stable")[:TERMS_TO_TRY]].tolist():
            is_pair = term >= len(self._spellings)
            word = self._grown(term, texts) if is_pair else self._spellings[term]
            repeats = _overlaps if is_pair else _has_same_stem
            if not any(repeats(word, earlier) for earlier in words):
                words.append(word)
            if len(words) == count:
                break
        return words

    def _grown(self, pair: int, texts: np.ndarray) -> str:
        starts = np.flatnonzero(self._terms.ids == pair)
        owners = np.searchsorted(self._offsets, starts, side="right") - 1
        is_own = np.isin(owners, texts)
        starts, owners = starts[is_own], owners[is_own]
        run = [self._ids[starts[0]], self._ids[starts[0] + 1]]
        least_count = LEAST_AGREEMENT * len(starts)
        for is_leftward in (False, True):
            while len(run) < LONGEST_RUN:
                beside = starts - 1 if is_leftward else starts + len(run)
                is_in_text = (beside >= self._offsets[owners]) & (beside < self._offsets[owners + 1])
                characters = np.where(is_in_text, self._ids.take(beside, mode="clip"), -1)
                counts = np.bincount(characters[is_in_text], minlength=1)
                commonest = counts.argmax()
                if counts[commonest] < least_count or not self._can_join[commonest]:
                    break
                agrees = characters == commonest
                starts, owners = (beside if is_leftward else starts)[agrees], owners[agrees]
                run = [commonest, *run] if is_leftward else [*run, commonest]
        return "".join(self._spellings[run])


def _overlaps(word: str, other: str) -> bool:
    """Where one ends as the other begins, the rarer mostly spans the border of two words."""
    return word in other or other in word or word[0] == other[-1] or word[-1] == other[0]


def _has_same_stem(word: str, other: str) -> bool:
    """Tell whether they differ only in a short ending, as "card" and "cards" or "currency" and "currencies" do."""
    shorter, longer = sorted((word, other), key=len)
    stem = shorter[:-2] if len(shorter) >= 8 else shorter
    longest_ending = min(len(shorter) - 2, 3)
    return longer.startswith(stem) and len(longer) - len(shorter) <= longest_ending
