"""Rank the labels by how likely they are wrong, and estimate how many are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...dataset.snapshot import Snapshot, memberships_of
from ...errors import Notice
from ...finishing.intervals import exact_interval
from ...items import Split
from ...models.label_noise import LabelDoubt, doubt_labels, looks_generated
from ...store.contents.pools import PoolRecord
from .result import WrongCount
from .reviews import Reviews

WEAK_AGREEMENT = 0.75
LEAST_CHECKED = 20
# Clean labels of the hardest texts get contradicted too, so a model's errors must pass its disagreements by this much.
MARGIN = 0.02


@dataclass(frozen=True)
class JudgedLabels:
    """Every array here has an entry for each of `rows`."""

    snapshot: Snapshot
    pool: PoolRecord
    rows: np.ndarray
    logits: np.ndarray  # from a model that did not train on the row
    reviews: Reviews

    @cached_property
    def labels(self) -> np.ndarray:
        return self.snapshot.labels[self.rows]

    @cached_property
    def doubt(self) -> LabelDoubt:
        return doubt_labels(self.snapshot.task, self.logits, self.snapshot.memberships(self.rows))

    @cached_property
    def _model_agrees(self) -> np.ndarray:
        return (self.doubt.predicted == self.snapshot.memberships(self.rows)).all(axis=1)

    @cached_property
    def agreement(self) -> float:
        return float(np.mean(self._model_agrees))

    @cached_property
    def _reviewed(self) -> np.ndarray:
        return np.flatnonzero(np.isin(self.rows, list(self.reviews.labels_before)))

    def _labels_before_reviews(self) -> np.ndarray:
        stored = (self.reviews.labels_before[row] for row in self.rows[self._reviewed].tolist())
        names = map(self.pool.classes.name_of, stored)
        labels = self.labels.copy()
        labels[self._reviewed] = self.snapshot.labels_of(["" if name is None else name for name in names])
        return labels

    @cached_property
    def is_confirmed(self) -> np.ndarray:
        """A person has settled the label, or agreed with it, or corrected a nameless one to it."""
        return self.snapshot.settled[self.rows] | np.isin(self.rows, self.reviews.confirmed_rows)

    @cached_property
    def _is_validation(self) -> np.ndarray:
        return self.snapshot.splits[self.rows] == Split.VALIDATION

    @cached_property
    def _is_unchecked(self) -> np.ndarray:
        return ~self._is_validation & ~self.is_confirmed

    @cached_property
    def _is_right_on_validation(self) -> np.ndarray:
        return self._model_agrees[self._is_validation]

    @cached_property
    def _disagreement(self) -> float:
        return float(np.mean(~self._model_agrees[~self._is_validation]))

    @cached_property
    def looks_generated(self) -> bool:
        is_right = self._is_right_on_validation
        if len(is_right) >= LEAST_CHECKED and exact_interval(~is_right).low > self._disagreement + MARGIN:
            return True
        memberships = self.snapshot.memberships(self.rows[self._is_unchecked])
        return looks_generated(self.snapshot.task, self.logits[self._is_unchecked], memberships)

    @cached_property
    def wrong_count(self) -> WrongCount | None:
        """Estimate the wrong ones among the labels that are neither validation nor confirmed.

        This rests on what people have checked, so it needs no assumption of random slips.
        """
        if self.looks_generated and len(self._is_right_on_validation) >= LEAST_CHECKED:
            count = int(self._is_unchecked.sum())
            return count_from_validation(self._is_right_on_validation, self._disagreement, count)
        if len(self._reviewed) < LEAST_CHECKED:
            return None
        first_labels = self._labels_before_reviews()
        doubt = 1 - self.doubt.chance_of(self.snapshot.task, memberships_of(self.snapshot.label_sets, first_labels))
        was_wrong = (first_labels != self.labels)[self._reviewed]
        return count_from_reviews(doubt[self._reviewed], was_wrong, doubt[self._is_unchecked])

    def warnings(self) -> list[Notice]:
        warnings = []
        if self.agreement < WEAK_AGREEMENT:
            cause = f"The model agrees with only {self.agreement:.0%} of the labels"
            detail = f"{cause}, so trust the ranking more than the count."
            warnings.append(Notice("weak_model", detail, agreement=self.agreement))
        if self.looks_generated:
            detail = (
                "These labels are more consistent than people's usually are, as if a model or a rule gave them. "
                "Far more may be wrong than are suspect."
            )
            warnings.append(Notice("labels_look_generated", detail))
        if self.wrong_count is None:
            # No test of the labels alone can rule systematic errors out, so this does not wait for a sign of them.
            detail = (
                "The count of suspects only covers random slips. The model learns a mistake that is made consistently, "
                "by a rule, another model or people, and then does not suspect it. For an estimate of all wrong "
                "labels, review a random hundred and give each a final label."
            )
            warnings.append(Notice("only_slips_counted", detail, reviews=len(self._reviewed), needed=LEAST_CHECKED))
        return warnings


def count_from_validation(is_right: np.ndarray, disagreement: float, count: int) -> WrongCount:
    """A model repeats the systematic errors of its labels, so its error on trusted labels is about theirs.

    The two cannot differ by more than the model disagrees with those labels, which gives the range.
    """
    error = exact_interval(~is_right)
    return WrongCount(
        estimate=round(count * (error.estimate or 0)),
        low=int(count * max(error.low - disagreement, 0)),
        high=round(count * min(error.high + disagreement, 1)),
        items=len(is_right),
        basis="validation",
    )


def count_from_reviews(reviewed_doubt: np.ndarray, was_wrong: np.ndarray, other_doubt: np.ndarray) -> WrongCount:
    """A label's doubt is the model's chance that it is not the true class."""
    count, rate = len(other_doubt), exact_interval(was_wrong)
    estimate, low, high = count * np.mean(was_wrong), count * rate.low, count * rate.high
    gap = reviewed_doubt.mean() - other_doubt.mean() if count else 0
    if abs(gap) > 3 * np.r_[reviewed_doubt, other_doubt].std() / np.sqrt(len(was_wrong)):
        # The reviews were no random draw. Errors are taken to follow the doubt, and only one end of the range holds.
        estimate = min(was_wrong.sum() * other_doubt.sum() / max(reviewed_doubt.sum(), 1), count)
        low, high = (0, max(high, estimate)) if gap > 0 else (min(low, estimate), count)
    return WrongCount(estimate=round(estimate), low=int(low), high=round(high), items=len(was_wrong), basis="reviews")
