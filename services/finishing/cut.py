"""Order the candidates and the check items together, and give the model all candidates above one cut.

The errors above a cut only grow as it moves down. So a single bound serves every cut, with no cost for trying many.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import BaseModel, Field

from ..dataset.snapshot import Snapshot
from .bounds import most_errors_found, most_errors_unseen, unchecked_per_check
from .goal import error_budget
from .sample import CheckSample

CURVE_POINTS = 25


@dataclass(frozen=True)
class Guarantee:
    max_error: float
    confidence: float
    items: int  # of the pool, without the blank and the skipped ones

    @property
    def budget(self) -> int:
        return error_budget(self.max_error, self.items)


@dataclass(frozen=True)
class Guesses:
    """What the model says of the pool. Every array is (items,)."""

    predicted: np.ndarray  # as the pool numbers its labels, or NO_LABEL for one that no item has
    confidence: np.ndarray
    certainty: np.ndarray


@dataclass(frozen=True)
class Ranking:
    """The unlabeled candidates and the check items, the surest first. Every array is (ranked,)."""

    rows: np.ndarray
    confidence: np.ndarray
    is_candidate: np.ndarray
    is_covered: np.ndarray  # the candidates that the sample speaks for
    is_answered: np.ndarray
    counts_as_error: np.ndarray


def rank(snapshot: Snapshot, sample: CheckSample, candidates: np.ndarray, guesses: Guesses) -> Ranking:
    """Ids break ties, so that copies of a text have an order too."""
    rows = np.r_[candidates, sample.answered_rows, sample.unanswered_rows]
    rows = rows[np.lexsort((snapshot.id_hashes[rows], -guesses.certainty[rows]))]
    is_candidate, is_answered = np.isin(rows, candidates), np.isin(rows, sample.answered_rows)
    is_right = is_answered & (guesses.predicted[rows] == snapshot.labels[rows]) & ~np.isin(rows, sample.changed_rows)
    is_covered = is_candidate & sample.covered[rows]
    return Ranking(rows, guesses.confidence[rows], is_candidate, is_covered, is_answered, ~is_candidate & ~is_right)


class CurvePoint(BaseModel):
    """The errors are fractions of the pool's items."""

    model_share: float = Field(description="The fraction of the pool that a cut here would leave to the model.")
    estimated_error: float
    error_bound: float


@dataclass(frozen=True)
class Cut:
    ranking: Ranking
    sample: CheckSample
    guarantee: Guarantee

    @cached_property
    def allowed_errors(self) -> int:
        """How many of the ranked check items above the cut may be errors. Below 0, the sample is too small."""
        found = most_errors_found(self.guarantee.budget, self.sample.sizes, self.guarantee.confidence)
        return found - self.sample.lost_count

    @cached_property
    def end(self) -> int:
        if self.allowed_errors < 0:
            return 0
        stops = np.r_[np.flatnonzero(self.ranking.counts_as_error), len(self.ranking.rows)]
        return int(stops[min(self.allowed_errors, len(stops) - 1)])

    @property
    def model_rows(self) -> np.ndarray:
        return self.ranking.rows[: self.end][self.ranking.is_covered[: self.end]]

    def at(self, end: int) -> CurvePoint:
        ranking, items = self.ranking, max(self.guarantee.items, 1)
        labeled = int(ranking.is_covered[:end].sum())
        found = int(ranking.counts_as_error[:end].sum()) + self.sample.lost_count
        bound = most_errors_unseen(found, self.sample.sizes, self.guarantee.confidence, most=labeled)
        estimate = min(found * unchecked_per_check(self.sample.sizes), bound) if found else 0
        return CurvePoint(model_share=labeled / items, estimated_error=estimate / items, error_bound=bound / items)

    def curve(self) -> list[CurvePoint]:
        if not self.ranking.is_covered.any():
            return []
        ends = np.linspace(0, len(self.ranking.rows), CURVE_POINTS).astype(int)
        return [self.at(end) for end in np.union1d(ends, self.end).tolist()]
