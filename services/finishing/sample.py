"""From a pool's check draws to the one sample that a completion rests on.

A sample speaks only for the candidates that each of its draws could have taken, with the texts that they have now. A
drawn item without a usable answer counts as an error, because it may be missing for being hard.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ..items import Split
from .bounds import DrawSize

# To choose among samples, a check that counts as an error is taken to cost as much as this many answers bring.
COST_OF_LOST, COST_OF_UNANSWERED = 30, 10
WORTH_WITHOUT_SUGGESTIONS = 0.5
# A text with so many copies that a sample should hold this many is in nearly every sample.
SURELY_DRAWN = 3


@dataclass(frozen=True)
class Draw:
    job_id: str
    version: int  # of the pool
    item_count: int  # then
    eligible: np.ndarray  # (items,) bool: what it could have taken
    rows: np.ndarray  # what it took
    edited_rows: np.ndarray  # all whose text has been replaced since
    predates_suggestions: bool = False
    annotator: str | None = None
    seen_in: int | None = None  # the version of the first completion that could look at its answers
    changed_rows: np.ndarray = field(default_factory=NO_ROWS.copy)  # its checks that got another label after that

    @cached_property
    def population(self) -> int:
        return int(self.eligible.sum())


@dataclass(frozen=True)
class CheckSample:
    draws: Sequence[Draw]
    covered: np.ndarray  # (items,) bool: those that it speaks for
    answered_rows: np.ndarray
    unanswered_rows: np.ndarray  # open or skipped
    lost_count: int  # deleted, edited or trained on, so that their place in the order is unknown

    @property
    def sizes(self) -> list[DrawSize]:
        return [DrawSize(draw.population, len(draw.rows)) for draw in self.draws]

    @property
    def changed_rows(self) -> np.ndarray:
        return np.concatenate([NO_ROWS, *(draw.changed_rows for draw in self.draws)])

    @property
    def missing_count(self) -> int:
        return len(self.unanswered_rows) + self.lost_count


def drawn_rows(draws: Sequence[Draw]) -> np.ndarray:
    return np.concatenate([NO_ROWS, *(draw.rows for draw in draws)])


def is_waiting(snapshot: Snapshot, rows: np.ndarray) -> np.ndarray:
    """Tell for each drawn row whether it still needs its answer."""
    is_usable = snapshot.has_split(Split.CANDIDATE, Split.VALIDATION)
    return is_usable[rows] & (snapshot.labels[rows] == NO_LABEL)


def choose_sample(snapshot: Snapshot, draws: Sequence[Draw]) -> CheckSample:
    """Take the draws from one of them on. A later start has fewer checks, but covers newer texts and forgets losses.

    The choice never looks at what the answers say.
    """
    draws = list(draws)
    while draws and is_waiting(snapshot, draws[-1].rows).all():  # Nobody has begun this top-up.
        draws.pop()
    is_candidate = snapshot.splits == Split.CANDIDATE
    best = CheckSample([], np.zeros_like(is_candidate), NO_ROWS, NO_ROWS, 0)
    best_worth = -np.inf
    eligible = np.ones_like(is_candidate)
    for first in reversed(range(len(draws))):
        eligible = eligible & draws[first].eligible
        sample = _sample_of(snapshot, draws[first:], eligible)
        missing_cost = COST_OF_LOST * sample.lost_count + COST_OF_UNANSWERED * len(sample.unanswered_rows)
        # A sample is worth the more, the more answers it has and the more candidates it speaks for. Where all are
        # worthless, the earliest start wins, and its warnings tell the whole story.
        worth = max(len(sample.answered_rows) - missing_cost, 0) * (1 + (sample.covered & is_candidate).sum())
        worth *= WORTH_WITHOUT_SUGGESTIONS if draws[first].predates_suggestions else 1
        if worth >= best_worth:
            best, best_worth = sample, worth
    return best


def _sample_of(snapshot: Snapshot, draws: Sequence[Draw], eligible: np.ndarray) -> CheckSample:
    covered = eligible.copy()
    covered[draws[0].edited_rows] = False
    rows, is_edited = NO_ROWS, np.empty(0, bool)
    for draw in reversed(draws):
        could_be_taken = draw.eligible[rows]  # An item that came after this draw stands for none that are covered.
        rows = np.r_[rows[could_be_taken], draw.rows]
        is_edited = np.r_[is_edited[could_be_taken], np.isin(draw.rows, draw.edited_rows)]
    splits = snapshot.splits[rows]
    is_lost = is_edited | (splits == Split.DELETED) | (splits == Split.TRAIN)
    is_answered = (snapshot.labels[rows] != NO_LABEL) & ~is_lost
    return CheckSample(draws, covered, rows[is_answered], rows[~is_answered & ~is_lost], int(is_lost.sum()))


def leaked_rows(snapshot: Snapshot, draws: Sequence[Draw]) -> np.ndarray:
    """Return the copies of check texts that have been labeled since the draw, perhaps with the checks' own answers.

    A model that learned from them would be right on the sample, and on nothing else.
    """
    train, hashes = snapshot.rows(Split.TRAIN), snapshot.text_hashes
    is_leaked = np.zeros(len(train), bool)
    for draw in draws:
        is_later = draw.eligible[train] | (train >= draw.item_count)
        is_leaked |= is_later & np.isin(hashes[train], hashes[draw.rows])
    copies = train[is_leaked]
    texts, copy_counts = np.unique(hashes[np.isin(hashes, hashes[copies])], return_counts=True)
    drawn_fraction = len(drawn_rows(draws)) / len(hashes)
    return copies[np.isin(hashes[copies], texts[copy_counts * drawn_fraction < SURELY_DRAWN])]


def without_check_labels(snapshot: Snapshot, draws: Sequence[Draw]) -> Snapshot:
    """Return the pool as the model may see it: the check items are candidates like any other."""
    train, drawn = snapshot.rows(Split.TRAIN), drawn_rows(draws)
    checks = np.setdiff1d(drawn[~snapshot.blank[drawn]], train)
    validation = np.setdiff1d(snapshot.rows(Split.VALIDATION), checks)
    candidates = np.r_[snapshot.rows(Split.CANDIDATE), checks, leaked_rows(snapshot, draws)]
    return snapshot.with_splits(train, validation, candidates).without_candidate_labels()
