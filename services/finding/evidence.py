"""From the batches that were handed out to the evidence that they give.

An answer is evidence only if any missing text of the class could have stood in its place. A find always counts against
stopping, so whatever is in doubt only delays the stop.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ..items import Split


@dataclass(frozen=True)
class OfferedBatch:
    rows: np.ndarray  # in rank order
    population: int  # the texts that it could have held
    is_fair: bool  # whether those include every text that is unread now


@dataclass(frozen=True)
class Evidence:
    """The answered picks, in the order in which they were offered."""

    is_target: np.ndarray  # (read,) bool
    chances: np.ndarray  # (read,) that a uniform draw would have taken one given text there, or 0 for no evidence

    @property
    def reads_since_find(self) -> int:
        return count_reads_since_find(self.is_target)


def count_reads_since_find(is_target: np.ndarray) -> int:
    """Return the number of texts that were read since the last find."""
    return int(np.r_[is_target[::-1], True].argmax())


def evidence_of(snapshot: Snapshot, is_target: np.ndarray, batches: Sequence[OfferedBatch]) -> Evidence:
    """`is_target` is (items,). A text that was offered several times was read at the last."""
    is_answered = (snapshot.labels != NO_LABEL) & snapshot.has_split(Split.TRAIN, Split.VALIDATION)
    is_unread = snapshot.has_split(Split.CANDIDATE)
    last_offer = np.zeros(len(is_target), int)
    for number, batch in enumerate(batches):
        last_offer[batch.rows] = number

    rows, chances = [NO_ROWS], [np.empty(0)]
    for number, batch in enumerate(batches):
        follows_gap = np.cumsum(is_unread[batch.rows]) > 0  # A text that was passed over may be a hard find.
        is_evidence = ~follows_gap & batch.is_fair

        is_read = is_answered[batch.rows] & (last_offer[batch.rows] == number)
        rows.append(batch.rows[is_read])
        chances.append(is_evidence[is_read] / (batch.population - np.arange(is_read.sum())))
    return Evidence(is_target[np.concatenate(rows)], np.concatenate(chances))
