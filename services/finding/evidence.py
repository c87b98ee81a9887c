"""From the batches that were handed out to the evidence that they give.

An answer is evidence only if any missing text of the class could have stood in its place. A find always counts against
stopping, whatever became of it and wherever it was made, so whatever is in doubt only delays the stop.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ..items import Split

NO_BATCH = -1


@dataclass(frozen=True)
class SearchBatch:
    rows: np.ndarray  # in rank order
    version: int  # of the pool that it was picked from
    population: int  # the texts that it could have held
    is_fair: bool  # whether those include every text that is unread now


class Period(NamedTuple):
    """The pool versions in which an item was labeled with the class."""

    row: int
    since: int
    is_first_answer: bool  # Before it, the item had only ever been a candidate.
    until: int | None = None  # the first version in which it no longer had the class


@dataclass(frozen=True)
class Evidence:
    """The answered picks, in the order in which they were handed out. Outside finds stand where they were made."""

    is_target: np.ndarray  # (read,) bool
    chances: np.ndarray  # (read,) that a uniform draw would have taken one given text there, or 0 for no evidence
    # The positions of the finds that the search did not bring: it had not picked them, or had gone past them.
    outside_finds: np.ndarray = field(default_factory=NO_ROWS.copy)

    @property
    def reads_since_find(self) -> int:
        return count_reads_since_find(self.is_target)


def count_reads_since_find(is_target: np.ndarray) -> int:
    """Return the number of texts that were read since the last find."""
    return int(np.r_[is_target[::-1], True].argmax())


def evidence_of(
    snapshot: Snapshot,
    batches: Sequence[SearchBatch],
    periods: Sequence[Period],
    edited_in: np.ndarray,
    last_chance: np.ndarray,
) -> Evidence:
    """`batches` are in the order of their versions.

    For each item, `edited_in` has the version that last replaced its text, and `last_chance` the last batch that could
    have held it, or NO_BATCH. A text that was in several batches counts as read in the last.
    """
    is_answered = (snapshot.labels != NO_LABEL) & snapshot.has_split(Split.TRAIN, Split.VALIDATION)
    is_unread = snapshot.has_split(Split.CANDIDATE)
    last_batch = np.full(len(is_unread), NO_BATCH)
    for number, batch in enumerate(batches):
        last_batch[batch.rows] = number

    # A pick that later batches could not hold, such as a colleague's, keeps its place however late it is answered.
    is_awaited = (last_batch != NO_BATCH) & (last_chance == last_batch)
    found_after = _batches_before_finds(batches, periods, np.where(is_awaited, last_batch, NO_BATCH))  # (items,)
    is_outside = found_after > last_batch
    # Nothing tells what a deleted pick was, so it may have been a find.
    is_find = (found_after != NO_BATCH) | (snapshot.splits == Split.DELETED)
    outside_rows = np.flatnonzero(is_outside)

    rows, chances = [NO_ROWS], [np.empty(0)]
    for number, batch in enumerate(batches):
        follows_gap = np.cumsum(is_unread[batch.rows]) > 0  # A text that was passed over may be a hard find.
        is_same_text = edited_in[batch.rows] <= batch.version
        is_evidence = batch.is_fair & ~follows_gap & is_same_text & is_answered[batch.rows]

        is_read = is_answered[batch.rows] | is_find[batch.rows]
        is_read &= (last_batch[batch.rows] == number) & ~is_outside[batch.rows]
        rows.append(batch.rows[is_read])
        chances.append(is_evidence[is_read] / (batch.population - np.arange(is_read.sum())))

        found_meanwhile = outside_rows[found_after[outside_rows] == number]
        rows.append(found_meanwhile)
        chances.append(np.zeros(len(found_meanwhile)))
    read = np.concatenate(rows)
    return Evidence(is_find[read], np.concatenate(chances), np.flatnonzero(is_outside[read]))


def _batches_before_finds(
    batches: Sequence[SearchBatch], periods: Sequence[Period], awaited_by: np.ndarray
) -> np.ndarray:
    """Return, for each item, the last batch that was picked before it became a find, or NO_BATCH.

    `awaited_by` is (items,): the batch, if any, to which an item's first answer belongs whenever it comes. A label
    that was taken back before the next batch was a slip, which the search never saw.
    """
    versions = [batch.version for batch in batches]
    found_after = np.full(len(awaited_by), NO_BATCH)
    for row, since, is_first_answer, until in periods:
        earlier_count = bisect_left(versions, since)
        if until is None or bisect_left(versions, until) > earlier_count:
            keeps_its_place = is_first_answer and awaited_by[row] != NO_BATCH
            found_after[row] = max(found_after[row], awaited_by[row] if keeps_its_place else earlier_count - 1)
    return found_after
