"""The labels that a completion or a loop gave, and their bound, for the pool as it is now."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import NO_LABEL, Snapshot, memberships_of
from ...finishing.bounds import most_errors_unseen
from ...finishing.parts import Answers, Part, total_wrong
from ...finishing.sample import choose_sample
from ...finishing.sources import SourceCounts, count_sources
from ...items import as_list
from ...store.contents import pools, snapshots
from ...store.contents.pools import PoolRecord
from ...store.labeling import completions
from ...store.labeling.completions import NO_PREDICTION, StoredCompletion
from ...store.work import jobs
from ...store.work.jobs import JobRecord
from .by_hand.checks import load_draws
from .by_hand.result import CompletionResult
from .opinions import Opinions


def guessed_labels(snapshot: Snapshot, stored: StoredCompletion) -> np.ndarray:
    """Return each item's guess as the pool numbers its labels, or NO_LABEL."""
    numbers = np.r_[snapshot.labels_of(["" if label is None else label for label in stored.labels]), NO_LABEL]
    return numbers[stored.verdicts_for(len(snapshot.labels))["predicted"]]  # NO_PREDICTION takes the last.


@dataclass(frozen=True)
class GuessedClasses:
    label_sets: np.ndarray  # (stored labels, the pool's classes) bool
    predicted: np.ndarray  # (items,) a position among those labels

    @classmethod
    def of(cls, snapshot: Snapshot, stored: StoredCompletion) -> Self:
        names = [as_list(label or []) for label in stored.labels]
        label_sets = np.zeros((len(names), len(snapshot.classes) + 1), bool)
        numbers = np.repeat(np.arange(len(names)), list(map(len, names)))
        label_sets[numbers, snapshot.positions_of_classes(list(chain.from_iterable(names)))] = True
        # A class that the pool lacks took the spare last column.
        return cls(label_sets[:, :-1], stored.verdicts["predicted"])

    def memberships(self, rows: np.ndarray) -> np.ndarray:
        return memberships_of(self.label_sets, self.predicted[rows])

    # The rows of these two must all have a guess.

    def has_class(self, rows: np.ndarray, column: int) -> np.ndarray:
        return self.label_sets[self.predicted[rows], column]

    def counts(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.predicted[rows], minlength=len(self.label_sets)) @ self.label_sets


def check_rows_of(*stored: StoredCompletion) -> set[int]:
    return {row for own in stored for part in own.parts or () for row in part.checks.tolist()}


def compare_answers(snapshot: Snapshot, stored: StoredCompletion, opinions: Opinions) -> Answers:
    item_count, has_label = len(snapshot.labels), snapshot.labels != NO_LABEL
    guesses = guessed_labels(snapshot, stored)
    agrees = has_label & (snapshot.labels == guesses)
    answered_in, contradicted_in = np.zeros((2, item_count), int)
    for row in check_rows_of(stored):
        if row in opinions.doubted_in and has_label[row] and len(first_two := opinions.first_two(row)) == 2:
            is_overruled = opinions.is_decreed(row) and not agrees[row]
            agrees[row] = guesses[row] in first_two and not is_overruled
        for opinion in opinions.without_further_votes(row):
            answered_in[row] = opinion.version
            if opinion.label != guesses[row]:
                contradicted_in[row] = opinion.version
    is_counted = snapshot.is_counted
    return Answers(
        version=snapshot.version,
        is_counted=is_counted,
        is_open=is_counted & ~has_label,
        is_guessed=(stored.verdicts_for(item_count)["predicted"] != NO_PREDICTION) & ~snapshot.blank,
        agrees=agrees,
        answered_in=answered_in,
        contradicted_in=contradicted_in,
        awaits_second_look=np.zeros(item_count, bool),
    )


@dataclass(frozen=True)
class Delivery:
    stored: StoredCompletion
    opinions: Opinions
    answers: Answers
    counts: SourceCounts
    most_wrong: int

    @classmethod
    def of(cls, connection: Connection, pool: PoolRecord, snapshot: Snapshot, job: JobRecord | None) -> Self:
        """With no job, the model has labeled nothing."""
        stored = completions.load_any(connection, pool, job) if job else StoredCompletion(parts=())
        confidence = pool.goal.confidence
        if job and (result := job.kind == completions.KIND and jobs.read_result(connection, job, CompletionResult)):
            stored = replace(stored, parts=(_part_of_completion(connection, job, result),))
            confidence = result.confidence
        opinions = Opinions.load(connection, pool, check_rows_of(stored))
        answers = compare_answers(snapshot, stored, opinions)
        counts = count_sources(snapshot, stored.verdicts["by_model"])
        return cls(stored, opinions, answers, counts, total_wrong(stored.parts or (), answers, confidence))

    @property
    def error_bound(self) -> float:
        return self.most_wrong / max(int(self.answers.is_counted.sum()), 1)


def _part_of_completion(connection: Connection, job: JobRecord, result: CompletionResult) -> Part:
    """A completion keeps no order. Its bound tells the errors above its cut, and its confidences the checks there."""
    pool = pools.at_version(connection, job.pool_id, job.pool_version)
    snapshot, stored = snapshots.load(connection, pool), completions.load_any(connection, pool, job)
    sample = choose_sample(snapshot, load_draws(connection, pool, len(snapshot.labels)))
    answers, confidences = compare_answers(snapshot, stored, Opinions({}, {}, {})), stored.verdicts["confidence"]
    labeled, checks = np.flatnonzero(stored.verdicts["by_model"]), sample.answered_rows
    passed = checks[answers.agrees[checks] & (confidences[checks] >= confidences[labeled].min(initial=np.inf))]

    bound = round(result.error_bound * int(answers.is_counted.sum()))

    def explains_bound(found: int) -> bool:
        return most_errors_unseen(found, sample.sizes, result.confidence, most=bound) >= bound

    found = bisect_left(range(sum(size for _, size in sample.sizes)), True, key=explains_bound)
    order = np.r_[labeled, passed]
    is_check = np.isin(order, passed)
    part = Part(order, is_check, sample.sizes, risk_share=1, item_count=len(confidences), unplaced_errors=found)
    return part.after_look(answers)
