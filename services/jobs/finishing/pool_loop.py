"""A pool's loop as it stands at one moment. Loading it trains nothing and writes nothing."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import NO_LABEL, Snapshot
from ...finishing.goal import Goal, error_budget
from ...finishing.loop import Loop, PoolState, Work
from ...finishing.parts import Answers
from ...store.contents.pools import PoolRecord
from ...store.labeling import completions, label_records, loops, reservations
from ...store.labeling.completions import StoredCompletion
from ...store.labeling.loops import LoopRecord, LoopState
from ...store.labeling.reservations import Hold
from ...store.work import jobs
from .delivery import Delivery, check_rows_of, compare_answers
from .opinions import Opinions
from .small_classes import Search, searches_of
from .team import Team, load_team

MANY_SUGGESTIONS = 0.1  # of the open texts


@dataclass(frozen=True)
class PoolLoop:
    pool: PoolRecord
    snapshot: Snapshot
    stored: LoopRecord
    delivery: Delivery  # of the last finished loop
    draft: StoredCompletion
    draft_answers: Answers
    team: Team
    answers_to_picks: int
    completed_by_hand: str | None  # the latest such job, until a loop has begun
    tested: LoopState | None = None  # the state, once a selection has looked at the added texts
    excluded: Collection[int] = ()  # the rows that this selection must not pick

    @classmethod
    def load(cls, connection: Connection, pool: PoolRecord, snapshot: Snapshot, asker: str | None = None) -> Self:
        stored = loops.get(connection, pool.key)
        state = stored.state
        last_job = jobs.get(connection, state.completion) if state.completion else None
        delivery = Delivery.of(connection, pool, snapshot, last_job)
        draft, opinions, answers = delivery.stored, delivery.opinions, delivery.answers
        if state.draft and state.draft != state.completion:
            draft = completions.load_any(connection, pool, jobs.get(connection, state.draft))
            opinions = Opinions.load(connection, pool, check_rows_of(draft, delivery.stored))
            answers = compare_answers(snapshot, draft, opinions)

        unlooked = [row for part in draft.parts or () if part.looked_in is None for row in part.checks.tolist()]
        differs = answers.is_read & answers.is_guessed & ~answers.agrees
        holds = reservations.in_force(connection, pool.key)
        differing_checks = [row for row in unlooked if differs[row]]
        team = load_team(connection, pool, snapshot, opinions, holds, differing_checks, asker)
        answers.awaits_second_look[list(team.second_looks)] = True

        answer_count = _count_answers(connection, pool, stored.picks)
        by_hand = [] if stored.revision else completions.of_pool(connection, pool.key)
        latest_id = by_hand[-1].id if by_hand else None
        return cls(pool, snapshot, stored, delivery, draft, answers, team, answer_count, latest_id)

    @property
    def ties(self) -> Collection[int]:
        return self.team.ties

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
            return replace(self.stored, state=self.tested or self.stored.state)
        earlier_count = len(self.delivery.stored.verdicts)
        positions = dict.fromkeys(("first_position", "known_items", "tested_items"), earlier_count)
        state = self.stored.state.model_copy(update=positions | {"samples": 0, "surprise": 1, "new_topic": None})
        return replace(self.stored, state=self.tested or state, picks=self.stored.picks[:0])

    @property
    def answers_given(self) -> int:
        return 0 if self.starts_anew else self.answers_to_picks

    @cached_property
    def holds(self) -> list[Hold]:
        """The holds whose answer is still to come."""
        is_open = self.draft_answers.is_open
        return [hold for hold in self.team.holds if is_open[hold.position] or self.team.awaits(hold)]

    @cached_property
    def state(self) -> PoolState:
        is_held = np.zeros(len(self.snapshot.labels), bool)
        is_held[[hold.position for hold in self.holds]] = True
        held_picks = int(is_held[self.record.picks["row"]].sum())
        unsettled = {*self.ties, *np.flatnonzero(is_held & ~self.draft_answers.is_open).tolist()}
        return PoolState(
            goal=self.goal,
            answers=self.draft_answers,
            is_held=is_held,
            unsettled_count=len(unsettled),
            answers_given=self.answers_given,
            held_picks=held_picks,
            read_first=self._rows_of_new_topic(is_held),
            has_new_suggestions=self._has_new_suggestions,
        )

    def _rows_of_new_topic(self, is_held: np.ndarray) -> np.ndarray:
        """Return those that this selection can hand out."""
        topic = self.record.state.new_topic
        rows = np.array([row for row in topic.rows if row not in self.excluded] if topic else [], int)
        return rows[self.draft_answers.is_open[rows] & ~is_held[rows]]

    @property
    def _has_new_suggestions(self) -> bool:
        new_count = self.suggestion_count - self.record.state.suggestions_at_draw
        return new_count > MANY_SUGGESTIONS * int(self.draft_answers.is_open.sum())

    @property
    def suggestion_count(self) -> int:
        return int((self.snapshot.suggestions != NO_LABEL).sum())

    def searches(self, work: Work) -> list[Search]:
        return searches_of(self.pool, self.snapshot, self.draft, self.draft_answers, work.kept_parts, self.record)

    @cached_property
    def work(self) -> Work:
        state = self.record.state
        return Work(Loop(self.draft.parts or (), state.samples, self.excess, state.surprise), self.state)


def _count_answers(connection: Connection, pool: PoolRecord, picks: np.ndarray) -> int:
    if not len(picks):
        return 0
    picked_in = np.full(pool.item_count, pool.version)
    picked_in[picks["row"]] = picks["version"]
    rows, versions = label_records.answers_since(connection, pool, int(picks["version"].min())).T
    return int((versions > picked_in[rows]).sum())
