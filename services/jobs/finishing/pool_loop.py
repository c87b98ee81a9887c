"""A pool's loop as it stands at one moment. Loading it trains nothing and writes nothing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import Snapshot
from ...finishing.goal import Goal, error_budget
from ...finishing.loop import Loop, PoolState, Work
from ...finishing.parts import Answers
from ...store.contents.pools import PoolRecord
from ...store.labeling import completions, item_states, label_records, loops, reservations
from ...store.labeling.completions import StoredCompletion
from ...store.labeling.loops import LoopRecord, LoopState
from ...store.labeling.reservations import Hold
from ...store.work import jobs
from .delivery import Delivery, compare_answers


@dataclass(frozen=True)
class PoolLoop:
    pool: PoolRecord
    snapshot: Snapshot
    stored: LoopRecord
    delivery: Delivery  # of the last finished loop
    draft: StoredCompletion
    draft_answers: Answers
    all_holds: list[Hold]
    ties: dict[int, set[str | None]]  # who has answered or skipped each tied row
    answers_to_picks: int
    completed_by_hand: str | None  # the latest such job, until a loop has begun

    @classmethod
    def load(cls, connection: Connection, pool: PoolRecord, snapshot: Snapshot) -> Self:
        stored = loops.get(connection, pool.key)
        state = stored.state
        last_job = jobs.get(connection, state.completion) if state.completion else None
        delivery = Delivery.of(connection, pool, snapshot, last_job)
        draft, answers = delivery.stored, delivery.answers
        if state.draft and state.draft != state.completion:
            draft = completions.load_any(connection, pool, jobs.get(connection, state.draft))
            answers = compare_answers(connection, pool, snapshot, draft)
        holds, ties = reservations.in_force(connection, pool.key), _ties(connection, pool, snapshot)
        answer_count = _count_answers(connection, pool, stored.picks)
        by_hand = [] if stored.revision else completions.of_pool(connection, pool.key)
        latest_id = by_hand[-1].id if by_hand else None
        return cls(pool, snapshot, stored, delivery, draft, answers, holds, ties, answer_count, latest_id)

    @property
    def goal(self) -> Goal:
        return self.pool.goal

    @property
    def is_waived(self) -> bool:
        """A spent budget excuses the bound and the ties, until the goal asks for more or allows more."""
        waived = self.stored.state.waived_goal
        return bool(
            waived and not self.goal.is_stricter_than(waived) and not self.goal.allows_more_answers_than(waived)
        )

    @property
    def excess(self) -> int:
        return self.stored.state.excess if self.is_waived else 0

    @property
    def error_budget(self) -> int:
        return error_budget(self.goal.max_error, int(self.delivery.answers.is_counted.sum()))

    @cached_property
    def is_done(self) -> bool:
        budget = self.error_budget + self.excess
        is_settled = self.is_waived or not self.ties
        return not self.delivery.counts.open and is_settled and self.delivery.most_wrong <= budget

    @property
    def starts_anew(self) -> bool:
        """Whether the next pick begins another loop. One that ran out of answers goes on when it is given more."""
        state = self.stored.state
        waived = state.waived_goal
        goes_on = waived and self.goal.allows_more_answers_than(waived) and not self.goal.is_stricter_than(waived)
        return not (state.is_running or self.is_done or goes_on)

    @cached_property
    def record(self) -> LoopRecord:
        """The loop that the next pick belongs to."""
        if not self.starts_anew:
            return self.stored
        state: LoopState = self.stored.state.model_copy(update={"samples": 0, "surprise": 1})
        return replace(self.stored, state=state, picks=self.stored.picks[:0])

    @property
    def answers_given(self) -> int:
        return 0 if self.starts_anew else self.answers_to_picks

    @cached_property
    def holds(self) -> list[Hold]:
        """The holds whose answer is still to come."""
        is_open = self.draft_answers.is_open

        def is_awaited(hold: Hold) -> bool:
            if hold.position in self.ties:
                return hold.annotator not in self.ties[hold.position] and hold.is_overlap
            return hold.position < len(is_open) and bool(is_open[hold.position])

        return list(filter(is_awaited, self.all_holds))

    @cached_property
    def state(self) -> PoolState:
        is_held = np.zeros(len(self.snapshot.labels), bool)
        is_held[[hold.position for hold in self.holds]] = True
        held_picks = int(is_held[self.record.picks["row"]].sum())
        tied_rows = np.array(list(self.ties), int)
        return PoolState(self.goal, self.draft_answers, is_held, tied_rows, self.answers_given, held_picks)

    def ties_for(self, annotator: str | None) -> np.ndarray:
        """Return the tied rows that this person can settle. An answer with no name has the say over all others."""
        return np.array([row for row, names in self.ties.items() if not annotator or annotator not in names], int)

    @cached_property
    def work(self) -> Work:
        state = self.record.state
        return Work(Loop(self.draft.parts or (), state.samples, self.excess, state.surprise), self.state)


def _ties(connection: Connection, pool: PoolRecord, snapshot: Snapshot) -> dict[int, set[str | None]]:
    disputed = item_states.ever_disputed(connection, pool.key) if pool.disputed_count else []
    labels = item_states.current_labels(connection, pool, sorted(row for row in disputed if not snapshot.blank[row]))
    return {
        row: {answer.annotator for answer in own.answers} | own.skipped_by for row, own in labels.items() if own.tied
    }


def _count_answers(connection: Connection, pool: PoolRecord, picks: np.ndarray) -> int:
    if not len(picks):
        return 0
    picked_in = np.full(pool.item_count, pool.version)
    picked_in[picks["row"]] = picks["version"]
    rows, versions = label_records.answers_since(connection, pool, int(picks["version"].min())).T
    return int((versions > picked_in[rows]).sum())
