"""A part is the texts that one check sample speaks for, in the order that the model gave them before the draw.

Only the order and the draw are fixed. The cut and the bound are worked out again whenever they are needed, so they
always speak of the pool as it is now.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .bounds import DrawSize, most_errors_found, most_errors_unseen


@dataclass(frozen=True)
class Answers:
    """How people's labels stand beside the guesses that the parts were drawn with. Every array is (items,)."""

    version: int  # of the pool
    is_counted: np.ndarray  # neither blank, skipped nor deleted
    is_open: np.ndarray  # counted, and without a person's label
    is_guessed: np.ndarray  # A guess is void once its text is replaced or deleted, or its class is removed.
    agrees: np.ndarray  # A person's label equals the guess. After a second look, either of the two answers may.
    # These are only known of checks. A version is 0 where there is none.
    answered_in: np.ndarray  # the last version with an answer, but for that of a third person who was asked
    contradicted_in: np.ndarray  # the last of those whose answer differs from the guess
    awaits_second_look: np.ndarray  # The first answer differs from the guess, and someone is there to give another.

    @property
    def is_read(self) -> np.ndarray:
        """Tell for each item whether it is counted, and has a person's label."""
        return self.is_counted & ~self.is_open


@dataclass(frozen=True)
class Part:
    order: np.ndarray  # (texts,) rows, the surest first
    is_check: np.ndarray  # (texts,)
    sizes: Sequence[DrawSize]
    risk_share: float  # of the chance, 1 - confidence, that its loop may take
    item_count: int  # of the pool at the draw
    unplaced_errors: int = 0  # They count wherever the cut is.
    # The checks are compared with the guesses once. An answer that changes later can only count against the model.
    looked_in: int | None = None  # the pool's version then
    has_failed: np.ndarray | None = None  # (texts,) the checks that were wrong or missing then
    is_delivered: bool = False  # Its order then ends at its cut.
    expected_misses: dict[str, float] = field(default_factory=dict)  # by class number, as the model foresaw them
    is_given_up: bool = False  # for a new sample. It only counts again if the budget ends before that is drawn.

    @property
    def checks(self) -> np.ndarray:
        return self.order[self.is_check]

    def waiting(self, answers: Answers) -> np.ndarray:
        """Return the checks that need an answer before the look, in an order that says nothing of the model's doubt."""
        checks = self.checks if self.looked_in is None else self.checks[:0]
        return np.sort(checks[answers.is_open[checks] & answers.is_guessed[checks]])

    def is_ready_for_look(self, answers: Answers) -> bool:
        return not len(self.waiting(answers)) and not answers.awaits_second_look[self.checks].any()

    def after_look(self, answers: Answers) -> Self:
        return replace(self, looked_in=answers.version, has_failed=self.is_check & ~answers.agrees[self.order])

    def is_error(self, answers: Answers) -> np.ndarray:
        """Tell for each text whether it is a check that counts against the model."""
        if self.has_failed is None or self.looked_in is None:
            return self.is_check
        rows = self.order
        # Merging two classes can make a failed check agree, but a new answer cannot.
        still_fails = self.has_failed & (~answers.agrees[rows] | (answers.answered_in[rows] > self.looked_in))
        is_deleted = ~answers.is_counted[rows] & ~answers.is_guessed[rows]  # with any correction that it had
        return still_fails | (self.is_check & (is_deleted | (answers.contradicted_in[rows] > self.looked_in)))

    def is_unread(self, answers: Answers) -> np.ndarray:
        """Tell for each text whether it gets the model's label if it lies above the cut."""
        return ~self.is_check & answers.is_open[self.order] & answers.is_guessed[self.order]

    def unread(self, answers: Answers) -> np.ndarray:
        return self.order[self.is_unread(answers)]

    def cut(self, answers: Answers, budget: int, confidence: float) -> int:
        """Return how many texts from the top may keep their guesses, with at most `budget` wrong."""
        if budget < 0:
            return 0
        allowed = most_errors_found(budget, self.sizes, self._own_confidence(confidence)) - self.unplaced_errors
        if allowed < 0:
            return 0
        errors = np.flatnonzero(self.is_error(answers))
        return int(errors[allowed]) if allowed < len(errors) else len(self.order)

    def most_wrong(self, answers: Answers, confidence: float) -> int:
        """Bound the wrong guesses among the texts that nobody has read."""
        found = int(self.is_error(answers).sum()) + self.unplaced_errors
        unread_count = int(self.is_unread(answers).sum())
        return most_errors_unseen(found, self.sizes, self._own_confidence(confidence), most=unread_count)

    def only(self, kept: np.ndarray | slice) -> Self:
        has_failed = None if self.has_failed is None else self.has_failed[kept]
        return replace(self, order=self.order[kept], is_check=self.is_check[kept], has_failed=has_failed)

    def _own_confidence(self, confidence: float) -> float:
        """From the confidence of the whole loop to that which this part must have."""
        return 1 - self.risk_share * (1 - confidence)


def total_wrong(parts: Sequence[Part], answers: Answers, confidence: float) -> int:
    return sum(part.most_wrong(answers, confidence) for part in parts)
