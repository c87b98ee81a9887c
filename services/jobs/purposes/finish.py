"""Purpose finish: whatever this person should read next, until the pool meets its goal.

The step and its picks are worked out with no lock held. One short transaction then stores both, unless someone else was
quicker, in which case they are worked out again with the same model.
"""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Self

import numpy as np
from pydantic import Field, model_validator
from sqlalchemy import Connection

from ...dataset.snapshot import NO_ROWS, Snapshot
from ...errors import Notice
from ...items import LabelValue
from ...models.memory_limits import BYTES_TO_JUDGE, check_score_size
from ...settings import Settings
from ...store.contents import pools
from ...store.labeling import draws, item_states, reservations
from ...store.labeling.reservations import Hold
from ...store.work import jobs
from ...store.work.jobs import Priority
from ..context import JobContext
from ..finishing.advancing import Advance, LoopModel, advance
from ..finishing.guessing import for_learning, text_scorer
from ..finishing.pool_loop import PoolLoop
from ..finishing.progress import PoolProgress, progress_of
from ..finishing.teaching import teaching_picks
from ..kind import Outcome
from ..spreading import spread_embedding
from .label import Label
from .purpose import ANNOTATORS_HOLD_SECONDS, BatchOptions, BatchResult, Purpose

NAMELESS = ""  # All who give no name count as one person, as they do when they answer.
STRATEGIES = {"teach": "margin", "check": "random", "close": "margin", "done": "auto"}


class FinishOptions(BatchOptions):
    @model_validator(mode="after")
    def _the_loop_chooses(self) -> Self:
        if self.purpose == Finish.name and self.strategy != "auto":
            raise ValueError(f"purpose finish {Finish.summary}, so leave strategy out")
        return self


class FinishResult(BatchResult):
    progress: PoolProgress | None = Field(default=None, description="For purpose finish.")


class Finish(Purpose[FinishOptions]):
    name = draws.FINISH
    summary = "gives whatever should be read next until the pool meets its goal"
    options_type = FinishOptions
    result_type = FinishResult
    unfit_options = ("balance", "prune", "overlap", "evaluate")

    @classmethod
    def check(cls, request: FinishOptions, snapshot: Snapshot, settings: Settings) -> Priority:
        scorer = text_scorer(for_learning(snapshot), request.model, settings)
        check_score_size(settings, len(snapshot.labels), len(snapshot.classes), bytes_per_score=BYTES_TO_JUDGE)
        return Priority.NORMAL if scorer.estimator.traits.slow_to_fit else Priority.INTERACTIVE

    def __init__(self, context: JobContext, request: FinishOptions) -> None:
        super().__init__(context, request)
        self._model = LoopModel(context, request.model)

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        return [lambda: spread_embedding(self.context, [self._model.guesser.scorer.estimator])]

    @property
    def holder(self) -> str | None:
        """With `reserve_seconds` and no name, a batch is for someone whom the caller alone knows."""
        return self.request.annotator or (None if self.request.reserve_seconds else NAMELESS)

    def select(self) -> FinishResult:
        context, until = self.context, 0.0
        while True:
            loop = self._load()
            state = loop.stored.state
            # A run that died may have finished the loop, and its labels must stay under this job's id.
            if state.completion == context.job.id or (loop.is_done and state.completion and not state.is_running):
                return self._result(loop, None, NO_ROWS, until)
            step = advance(context, loop, self._model)
            rows = self._picks(step)
            until = time.time() + (self.request.reserve_seconds or ANNOTATORS_HOLD_SECONDS)
            with pools.editing(context.store, context.pool.id) as edit:
                if not jobs.is_still_leased(edit.connection, context.job):
                    return self._result(loop, None, NO_ROWS, until)
                if not (_is_still_free(edit.connection, loop, rows) and step.save(edit.connection, context, rows)):
                    continue
                self._hold(edit.connection, loop, rows, until)
            if not step.step.goes_on:
                return self._result(self._load(), step, rows, until)

    def _load(self) -> PoolLoop:
        context = self.context
        with context.store.read_consistently() as connection:
            context.catch_up(connection)
            loop = PoolLoop.load(connection, context.pool, context.snapshot)
        if not self._model.suits(context):
            self._model = LoopModel(context, self.request.model)
        return loop

    def _is_own(self, hold: Hold) -> bool:
        return hold.job_key == self.context.job.key or (self.holder is not None and hold.annotator == self.holder)

    def _picks(self, advanced: Advance) -> np.ndarray:
        """A person first gets back what they hold and have not answered."""
        loop, step = advanced.before, advanced.step
        if step.stage == "done" or step.goes_on:
            return NO_ROWS
        is_free = ~loop.state.is_held
        is_free[self.excluded_rows[self.excluded_rows < len(is_free)]] = False
        own = np.array(list(dict.fromkeys(hold.position for hold in loop.holds if self._is_own(hold))), int)
        own = own[~np.isin(own, self.excluded_rows)][: self.request.size]
        is_picked = np.isin(own, loop.record.picks["row"])  # The others are held for another purpose.
        room = self.request.size - int(is_picked.sum())
        if loop.state.room is not None:
            room = min(room, loop.state.room)

        ties = loop.ties_for(self.request.annotator)
        ties = ties[is_free[ties]]
        due = step.due[is_free[step.due]]
        if step.stage == "teach":
            size = min(room, step.most or room)
            due = teaching_picks(self._model.guesser, due, size, ~is_free, Label.aim, self.request)
        # A budget must not go to ties while checks wait, because a missing check counts as an error.
        new = np.r_[due, ties] if step.stage == "check" else np.r_[ties, due]
        return np.r_[own[is_picked], np.r_[own[~is_picked], new][:room]].astype(int)

    def _hold(self, connection: Connection, loop: PoolLoop, rows: np.ndarray, until: float) -> None:
        job_key = self.context.job.key
        holds = [
            Hold(job_key, row, until, self.holder, self.name, row in loop.ties, rank)
            for rank, row in enumerate(rows.tolist())
        ]
        reservations.hold(connection, job_key, holds)

    def _result(self, loop: PoolLoop, advanced: Advance | None, rows: np.ndarray, until: float) -> FinishResult:
        progress = progress_of(loop)
        if not len(rows) and not progress.done and (obstacle := self._obstacle(loop)):
            progress.detail = obstacle.detail
            progress.warnings.append(obstacle)
        result = self.unscored_result(rows, STRATEGIES[advanced.step.stage if advanced else "done"], progress.detail)
        if len(rows):
            result.reserved_until = datetime.fromtimestamp(until, UTC)
        with self.context.store.read() as connection:
            blind_rows = {*draws.check_rows(connection, loop.pool.key).tolist(), *loop.ties}
        for item, row in zip(result.items, rows.tolist(), strict=True):
            if row not in blind_rows:  # A guess would sway a check, or the answer that settles a tie.
                item.predicted_label, item.confidence = self._guess(loop, row)
        return FinishResult(**dict(result), progress=progress)

    def _guess(self, loop: PoolLoop, row: int) -> tuple[LabelValue | None, float | None]:
        if self._model.is_trained and (guesses := self._model.guesses).predicted[row] >= 0:
            return guesses.labels[guesses.predicted[row]], 1 - float(guesses.doubts.error_chances[row])
        return loop.draft.guess_at(row, is_open=True)[:2]

    def _obstacle(self, loop: PoolLoop) -> Notice | None:
        if held := [hold for hold in loop.holds if not self._is_own(hold)]:
            count = len({hold.position for hold in held})
            until = datetime.fromtimestamp(max(hold.until for hold in held), UTC)
            detail = (
                f"What is left to read is held by others: {count:,} in all. Ask again once they have answered, or "
                f"once their holds end, at {until:%H:%M} UTC on {until:%Y-%m-%d} at the latest."
            )
            return Notice("held_by_others", detail, count=count, until=until.isoformat())
        if loop.ties:
            detail = (
                f"What is left needs another person. The answers to {len(loop.ties):,} of the texts are tied, and "
                "someone who has not answered them, or a reviewer's final label, must settle that."
            )
            return Notice("needs_another_person", detail, count=len(loop.ties))
        if self.request.exclude:
            return Notice(
                "needs_another_person", "What is left needs another person, because this request excludes it."
            )
        return None


def _is_still_free(connection: Connection, loop: PoolLoop, rows: np.ndarray) -> bool:
    """Tell whether nothing new is held, and none of these rows has changed, since the loop was loaded."""
    new_holds = set(reservations.in_force(connection, loop.pool.key)) - set(loop.all_holds)
    changed = item_states.changed_since(connection, loop.pool.key, loop.pool.version)
    return not new_holds and not np.isin(rows, changed).any()
