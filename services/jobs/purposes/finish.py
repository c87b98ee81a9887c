"""Purpose finish: whatever this person should read next, until the pool meets its goal.

The step and its picks are worked out with no lock held. One short transaction then stores both, unless someone else was
quicker, in which case they are worked out again with the same model.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Self

import numpy as np
from pydantic import Field, model_validator
from sqlalchemy import Connection

from ...dataset.snapshot import NO_ROWS, Snapshot
from ...errors import Notice
from ...finishing.loop import Stage, Work
from ...finishing.model.guessing import Guesser
from ...finishing.model.text_model import for_learning, text_scorer
from ...items import LabelValue
from ...models.memory_limits import BYTES_TO_JUDGE, check_score_size
from ...settings import Settings
from ...store.contents import pools
from ...store.labeling import draws, item_states, reservations
from ...store.labeling.reservations import Hold
from ...store.work import jobs
from ...store.work.jobs import Priority
from ..finishing.added_texts import without_words
from ..finishing.advancing import Advance, LoopBatch, LoopModel, advance
from ..finishing.picks import random_doubles, search_picks, teaching_picks
from ..finishing.pool_loop import PoolLoop
from ..finishing.progress import PoolProgress, progress_of
from ..finishing.waiting import held_by_others, needs_another_person
from ..kind import Outcome
from ..spreading import spread_embedding
from .batch import held_rows
from .label import Label
from .purpose import ANNOTATORS_HOLD_SECONDS, BatchOptions, BatchResult, Purpose

NAMELESS = ""  # All who give no name count as one person, as they do when they answer.
NO_BATCH = LoopBatch(NO_ROWS, 0, {})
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
    hides_labels = True

    @classmethod
    def check(cls, request: FinishOptions, snapshot: Snapshot, settings: Settings) -> Priority:
        scorer = text_scorer(for_learning(snapshot), request.model, settings)
        check_score_size(settings, len(snapshot.labels), len(snapshot.classes), bytes_per_score=BYTES_TO_JUDGE)
        return Priority.NORMAL if scorer.estimator.traits.slow_to_fit else Priority.INTERACTIVE

    @classmethod
    def without_erased_words(cls, result: FinishResult, is_erased: Callable[[str], bool]) -> FinishResult:
        if result.progress is None:
            return result
        warnings = [without_words(warning, is_erased) for warning in result.progress.warnings]
        return result.model_copy(update={"progress": result.progress.model_copy(update={"warnings": warnings})})

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        context = self.context
        guesser = Guesser(context.trainer, context.snapshot, self.request.model)
        return [lambda: spread_embedding(context, [guesser.scorer.estimator])]

    @property
    def holder(self) -> str | None:
        """With `reserve_seconds` and neither name nor desk, a batch is for someone whom the caller alone knows."""
        request = self.request
        return request.annotator or (None if request.reserve_seconds and not request.desk else NAMELESS)

    def select(self) -> FinishResult:
        context, model = self.context, None
        while True:
            loop = self._load()
            if model is None or not model.suits(context):
                model = LoopModel(context, self.request.model, loop.team.slip)
            state = loop.stored.state
            # A run that died may have finished the loop, and its labels must stay under this job's id.
            if state.completion == context.job.id or (loop.is_done and state.completion and not state.is_running):
                return self._result(loop, model, "done", NO_BATCH)
            advanced = advance(context, loop, model)
            batch = self._batch(advanced, model)
            with pools.editing(context.store, context.pool.id) as edit:
                if not jobs.is_still_leased(edit.connection, context.job):
                    return self._result(loop, model, "done", NO_BATCH)
                is_free = _is_still_free(edit.connection, loop, batch.rows)
                if not (is_free and advanced.save(edit.connection, context, batch)):
                    continue
                self._hold(edit.connection, loop, batch)
            if not advanced.step.goes_on:
                return self._result(self._load(), model, advanced.step.stage, batch)

    def _load(self) -> PoolLoop:
        context = self.context
        with context.store.read_consistently() as connection:
            context.catch_up(connection)
            loop = PoolLoop.load(connection, context.pool, context.snapshot, self.request.annotator)
        return replace(loop, excluded=set(self.excluded.values()))

    def _is_own(self, hold: Hold) -> bool:
        """Tell whether it is this person's, at whichever desk."""
        return hold.job_key == self.context.job.key or (self.holder is not None and hold.annotator == self.holder)

    def _batch(self, advanced: Advance, model: LoopModel) -> LoopBatch:
        """A person's other desk may be a closed tab, so its texts come here too once nothing else is left."""
        own_holds = [hold for hold in advanced.before.holds if self._is_own(hold)]
        at_this_desk = [hold for hold in own_holds if hold.desk == self.request.desk]
        batch = self._batch_with(at_this_desk, advanced, model)
        if len(batch.rows) or at_this_desk == own_holds:
            return batch
        return self._batch_with(own_holds, advanced, model)

    def _batch_with(self, holds: Sequence[Hold], advanced: Advance, model: LoopModel) -> LoopBatch:
        """A person first gets back what they hold and have not answered."""
        loop, step, request = advanced.before, advanced.step, self.request
        if step.stage == "done" or step.goes_on:
            return NO_BATCH
        own = held_rows(holds)
        own = own[~np.isin(own, self.excluded_rows)][: request.size]
        is_picked = np.isin(own, loop.record.picks["row"])  # The others are held for another purpose.

        # The texts that the loop has picked before are paid for. All others must fit into its budget.
        room = request.size - int(is_picked.sum())
        if loop.state.room is not None:
            room = min(room, loop.state.room)
        new, sought = self._new_picks(advanced, model, room)
        rows = np.r_[own[is_picked], np.r_[own[~is_picked], new][:room]].astype(int)
        return LoopBatch(rows, time.time() + (request.reserve_seconds or ANNOTATORS_HOLD_SECONDS), sought)

    def _new_picks(self, advanced: Advance, model: LoopModel, room: int) -> tuple[np.ndarray, dict[int, int]]:
        """Return rows that nobody holds, the most urgent first, and the small class that some of them look for."""
        loop, step, request = advanced.before, advanced.step, self.request
        is_free = ~loop.state.is_held
        is_free[self.excluded_rows[self.excluded_rows < len(is_free)]] = False

        read_again = loop.team.doubts_for(request.annotator)  # Someone else has answered these.
        read_again = read_again[is_free[read_again]]
        read_first = loop.state.read_first[is_free[loop.state.read_first]] if step.stage != "check" else NO_ROWS
        is_free[read_first] = False
        due = step.due[is_free[step.due]]
        sought: dict[int, int] = {}

        # A budget must go to the checks first, because a missing one counts as an error.
        if step.stage == "check" and loop.state.room is not None:
            return np.r_[due, read_again], sought
        if len(due):
            generator = self.context.generator_for("doubles", len(loop.team.opinions.doubled_in))
            with self.context.store.read() as connection:
                read_again = np.r_[read_again, random_doubles(connection, loop, is_free, room, generator)]
        if step.stage == "teach":
            size = min(room - len(read_again) - len(read_first), step.most or room)
            due = teaching_picks(model.guesser, due, size, ~is_free, Label.aim, request)
        elif step.stage == "close" and not len(due):
            searches = loop.searches(Work(step.loop, loop.state))
            sought = search_picks(model.guesser, searches, loop.state.is_held, is_free, room - len(read_again))
            due = np.array(list(sought), int)
        return np.r_[read_first, read_again, due], sought

    def _hold(self, connection: Connection, loop: PoolLoop, batch: LoopBatch) -> None:
        job_key, is_open = self.context.job.key, loop.draft_answers.is_open
        holds = [
            Hold(job_key, row, batch.until, self.holder, self.name, not is_open[row], rank, self.request.desk)
            for rank, row in enumerate(batch.rows.tolist())
        ]
        reservations.hold(connection, job_key, holds)

    def _result(self, loop: PoolLoop, model: LoopModel, stage: Stage, batch: LoopBatch) -> FinishResult:
        progress, rows = progress_of(loop), batch.rows
        if not len(rows) and not progress.done and (obstacle := self._obstacle(loop)):
            progress.detail = obstacle.detail
            progress.warnings.append(obstacle)
        result = self.unscored_result(rows, STRATEGIES[stage], progress.detail)
        if len(rows):
            result.reserved_until = datetime.fromtimestamp(batch.until, UTC)
        with self.context.store.read() as connection:
            checks = draws.check_rows(connection, loop.pool.key)
        # A guess would sway a check, or a further person's answer.
        for position in np.flatnonzero(loop.draft_answers.is_open[rows] & ~np.isin(rows, checks)).tolist():
            item = result.items[position]
            item.predicted_label, item.confidence = _guess(loop, model, rows[position])
        return FinishResult(**dict(result), progress=progress)

    def _obstacle(self, loop: PoolLoop) -> Notice | None:
        if held := [hold for hold in loop.holds if not self._is_own(hold)]:
            return held_by_others(held)
        if loop.team.doubts:
            with self.context.store.read() as connection:
                return needs_another_person(connection, loop)
        if self.request.exclude:
            detail = "What is left needs another person, because this request excludes it."
            return Notice("needs_another_person", detail)
        return None


def _guess(loop: PoolLoop, model: LoopModel, row: int) -> tuple[LabelValue | None, float | None]:
    if (guesses := model.guesses) and guesses.predicted[row] >= 0:
        return guesses.labels[guesses.predicted[row]], 1 - float(guesses.doubts.error_chances[row])
    return loop.draft.guess_at(row, is_open=True)[:2]


def _is_still_free(connection: Connection, loop: PoolLoop, rows: np.ndarray) -> bool:
    """Tell whether nothing new is held, and none of these rows has changed, since the loop was loaded."""
    new_holds = set(reservations.in_force(connection, loop.pool.key)) - set(loop.team.holds)
    changed = item_states.changed_since(connection, loop.pool.key, loop.pool.version)
    return not new_holds and not np.isin(rows, changed).any()
