"""Put together the batch that a selection hands out, from what others have left, and hold it.

The picks are made with no lock held. They are then checked and held in one short transaction. If someone else was
quicker with some of them, the others are kept, and the strategy picks again for the rest.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import NO_ROWS
from ...items import Split
from ...picking.picker import Picks, pick
from ...picking.plan import Plan
from ...store.contents import pools
from ...store.labeling import draws, item_states, label_records, reservations
from ...store.labeling.reservations import Hold
from ..context import JobContext
from .purpose import BatchOptions


@dataclass(frozen=True)
class Batch:
    picks: Picks  # from the plan's rows
    overlap_rows: np.ndarray  # items that one other person has answered
    unavailable_rows: np.ndarray  # what the picks had to leave alone
    reserved_until: datetime | None = None

    @property
    def rows(self) -> np.ndarray:
        return np.r_[self.picks.rows, self.overlap_rows]


@dataclass(frozen=True)
class _Available:
    """What may be handed out at one moment. All of it is rows of the job's snapshot."""

    own_holds: list[Hold]  # this job's, and the annotator's earlier ones
    taken: np.ndarray  # the plan's rows that may not be picked
    for_overlap: np.ndarray


def held_rows(holds: Sequence[Hold]) -> np.ndarray:
    """A batch that was asked for twice is held twice, and each of its rows is given once."""
    return np.array(list(dict.fromkeys(hold.position for hold in holds)), np.int64)


class BatchMaker:
    def __init__(self, context: JobContext, request: BatchOptions, plan: Plan, excluded_rows: np.ndarray) -> None:
        self._context = context
        self._request = request
        self._plan = plan
        self._excluded_rows = excluded_rows
        self._takes_from_other_desks = False

    def make(self) -> Batch:
        """A person's other desk may be a closed tab, so its texts come here too once nothing else is left."""
        batch = self._make()
        if len(batch.rows) or not self._is_at_other_desks():
            return batch
        self._takes_from_other_desks = True
        return self._make()

    def _is_at_other_desks(self) -> bool:
        with self._context.store.read() as connection:
            holds = reservations.in_force(connection, self._context.pool.key)
        return any(self._is_askers(hold) and hold.desk != self._request.desk for hold in holds)

    def _is_askers(self, hold: Hold) -> bool:
        """With neither name nor desk, a batch is for someone whom the caller alone knows."""
        request = self._request
        are_known = any(hold.holder) and bool(request.annotator or request.desk)
        return are_known and (hold.annotator, hold.purpose) == (request.annotator, self._plan.aim.purpose)

    def _is_own(self, hold: Hold) -> bool:
        is_at_hand = self._takes_from_other_desks or hold.desk == self._request.desk
        return hold.job_key == self._context.job.key or (self._is_askers(hold) and is_at_hand)

    def _make(self) -> Batch:
        context, seconds = self._context, self._request.hold_seconds
        with context.store.read() as connection:
            available = self._available(connection)
        while True:
            batch = self._choose(available)
            if not seconds:
                with context.store.read() as connection:
                    available = self._available(connection)
                if not np.isin(batch.picks.rows, available.taken).any():
                    return batch
                continue
            with pools.editing(context.store, context.pool.id) as edit:
                earlier, available = available, self._available(edit.connection)
                if not set(available.own_holds) <= set(earlier.own_holds):
                    continue  # The annotator asked twice at once, and the other request's batch is this one's too.
                holds = self._hold_what_is_free(edit.connection, batch, available, time.time() + seconds)
                if len(holds) == len(batch.rows):
                    until = holds[0].until if holds else time.time() + seconds
                    return replace(batch, reserved_until=datetime.fromtimestamp(until, UTC))
                available = self._available(edit.connection)

    def _choose(self, available: _Available) -> Batch:
        plan, request = self._plan, self._request
        open_rows = held_rows(available.own_holds)
        kept = open_rows[np.isin(open_rows, plan.rows) & ~np.isin(open_rows, available.taken)][: request.size]
        overlap_rows = open_rows[np.isin(open_rows, available.for_overlap) & ~np.isin(open_rows, kept)]
        others = plan.snapshot.shuffled(np.setdiff1d(available.for_overlap, open_rows), request.seed)
        overlap_count = min(max(request.overlap_count, len(overlap_rows)), request.size - len(kept))
        overlap_rows = np.r_[overlap_rows, others][:overlap_count]

        missing = request.size - len(kept) - len(overlap_rows)
        unavailable = np.r_[available.taken, self._with_copies(kept), overlap_rows]
        picks = pick(self._context.trainer, plan.with_size(max(missing, 1)), unavailable)
        positions = np.r_[np.searchsorted(plan.rows, kept), picks.positions[:missing]]
        return Batch(
            replace(picks, plan=picks.plan.with_size(request.size - len(overlap_rows)), positions=positions),
            overlap_rows,
            available.taken,
        )

    def _hold_what_is_free(
        self, connection: Connection, batch: Batch, available: _Available, until: float
    ) -> list[Hold]:
        job_key, request = self._context.job.key, self._request
        is_free = np.r_[~np.isin(batch.picks.rows, available.taken), np.isin(batch.overlap_rows, available.for_overlap)]
        purpose, pick_count = self._plan.aim.purpose, len(batch.picks.rows)
        holds = [
            Hold(job_key, row, until, request.annotator, purpose, rank >= pick_count, rank, request.desk)
            for rank, row in enumerate(batch.rows.tolist())
            if is_free[rank]
        ]
        reservations.hold(connection, job_key, holds)
        return holds

    def _available(self, connection: Connection) -> _Available:
        pool, annotator = self._context.pool, self._request.annotator
        own_holds: list[Hold] = []
        other_holds: list[Hold] = []
        for hold in reservations.in_force(connection, pool.key):
            (own_holds if self._is_own(hold) else other_holds).append(hold)
        done = label_records.answered_or_skipped_by(connection, pool, annotator) if annotator else []
        ruled_out = np.r_[self._excluded_rows, np.array(done, int)]

        held = self._with_copies(self._known(held_rows(other_holds)))
        drawn_as_checks = NO_ROWS if self._plan.pruning else draws.check_rows(connection, pool.key)
        taken = np.r_[ruled_out, held, drawn_as_checks, self._answered_since_request(connection)]
        if not annotator or not (self._request.overlap or any(hold.is_overlap for hold in own_holds)):
            return _Available(own_holds, taken, NO_ROWS)
        held_for_overlap = held_rows([hold for hold in other_holds if hold.is_overlap])
        return _Available(
            own_holds, taken, np.setdiff1d(self._answered_once(connection), np.r_[ruled_out, held_for_overlap])
        )

    def _answered_since_request(self, connection: Connection) -> np.ndarray:
        """Return the candidates that have been labeled or skipped while this job waited or ran.

        A selection that holds nothing stays true to its pool version, but for items that were in someone's batch.
        """
        pool = self._context.pool
        if self._plan.pruning:
            return NO_ROWS
        changed = item_states.changed_since(connection, pool.key, pool.version)
        if changed and not self._request.hold_seconds:
            changed = reservations.ever_held(connection, pool.key, changed)
        states = item_states.states_at(connection, pool.key, None, changed)
        return self._with_copies(
            self._known(np.array([row for row in states if states[row].split != Split.CANDIDATE], int))
        )

    def _answered_once(self, connection: Connection) -> np.ndarray:
        pool = self._context.pool
        rows = self._known(np.array(label_records.answered_by_named(connection, pool, just_one=True), int))
        snapshot = self._context.snapshot
        return rows[~snapshot.settled[rows] & ~snapshot.blank[rows] & (snapshot.splits[rows] != Split.SKIPPED)]

    def _known(self, rows: np.ndarray) -> np.ndarray:
        """Drop the items that were added after the job's version."""
        return rows[rows < len(self._context.snapshot.labels)]

    def _with_copies(self, rows: np.ndarray) -> np.ndarray:
        hashes = self._context.snapshot.text_hashes
        if not len(rows) or self._request.duplicates == "keep":
            return rows
        return np.flatnonzero(np.isin(hashes, hashes[rows]))
