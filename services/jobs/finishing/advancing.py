"""Take a pool's loop one step further, and store where it then stands."""

import time
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection

from ...finishing.loop import Doubts, Step, Work, done_with, next_step
from ...finishing.model.guessing import Guesser, Guesses
from ...finishing.parts import Part
from ...models.registry import ModelOptions
from ...store.contents import pools
from ...store.labeling import completions, draws, loops, second_opinions
from ...store.labeling.completions import StoredCompletion
from ...store.labeling.loops import NOT_SOUGHT, PICKS, LoopRecord, LoopState, Outlook
from ...store.work.jobs import JobRecord
from ..context import JobContext
from .added_texts import with_added_texts_tested
from .earlier_checks import with_earlier_checks
from .expected_misses import with_expected_misses, with_misses_of_searches
from .pool_loop import PoolLoop
from .waiting import EXPECTED_BACK_SECONDS


class LoopModel:
    """Trains when it is first needed. Any model keeps the guarantee, so newer labels alone do not train it again."""

    def __init__(self, context: JobContext, options: ModelOptions | None, slip: float) -> None:
        self.guesser = Guesser(context.trainer, context.snapshot, options, slip)
        self.options = options
        self.guesses: Guesses | None = None  # until it has been trained
        self._pool, self._classes = context.pool, context.snapshot.classes

    def suits(self, context: JobContext) -> bool:
        return self._pool.has_the_texts_of(context.pool) and self._classes == context.snapshot.classes

    def doubts(self) -> Doubts:
        if self.guesses is None:
            self.guesses = self.guesser.guess()
        return self.guesses.doubts


@dataclass(frozen=True)
class LoopBatch:
    rows: np.ndarray
    until: float  # when its hold ends
    sought: dict[int, int]  # the small class that some of the rows look for


@dataclass(frozen=True)
class Advance:
    before: PoolLoop
    step: Step
    draft: StoredCompletion  # with the step's parts and guesses
    outlook: Outlook

    def save(self, connection: Connection, context: JobContext, batch: LoopBatch) -> bool:
        """Tell whether it was saved, which it is not if another selection has changed the loop meanwhile."""
        revision, state = self.before.stored.revision, self._state(context.job.id, batch)
        record = LoopRecord(revision + 1, state, _with_picks(self.before, batch))
        if not loops.save(connection, context.job.pool_key, record, replacing=revision):
            return False
        if self._changes_draft:
            self._save_draft(connection, context.job, state.first_position)
        if self.step.newly_guessed is not None:
            self._save_draw(connection, context.job)
        self._record_second_opinions(connection, batch)
        if not state.shows_the_same_as(self.before.stored.state):
            pools.note_progress(connection, context.job.pool_key)
        return True

    @property
    def _is_done(self) -> bool:
        return self.step.stage == "done"

    @property
    def _changes_draft(self) -> bool:
        return self._is_done or _differ(self.step.loop.parts, self.before.work.loop.parts)

    def _state(self, job_id: str, batch: LoopBatch) -> LoopState:
        before, step = self.before, self.step
        state = before.record.state.model_copy(update={"is_running": not self._is_done, "outlook": self.outlook})
        state.samples, state.surprise = step.loop.samples, step.loop.surprise
        if step.newly_guessed is not None:
            state.suggestions_at_draw = before.suggestion_count
        if self._changes_draft:
            state.draft = job_id
        if self._is_done:
            is_waived = step.loop.excess > 0 or bool(before.ties)
            state.completion, state.excess = job_id, step.loop.excess
            state.waived_goal = before.goal if is_waived else None
        state.asking_until = {name: until for name, until in state.asking_until.items() if until > time.time()}
        if name := before.team.asker:
            state.asking_until[name] = min(time.time() + EXPECTED_BACK_SECONDS, batch.until)
        return state

    def _save_draft(self, connection: Connection, job: JobRecord, first_position: int) -> None:
        completions.remove_drafts(connection, job.pool_key)
        draft = replace(self.draft, first_position=first_position)
        completions.save(connection, job, draft, self.before.pool.version, is_draft=not self._is_done)

    def _save_draw(self, connection: Connection, job: JobRecord) -> None:
        part, eligible = self.step.loop.parts[-1], np.zeros(len(self.before.snapshot.labels), bool)
        eligible[part.order] = True
        draws.save(connection, job, draws.FINISH, part.checks, eligible, pool_version=self.before.pool.version)

    def _record_second_opinions(self, connection: Connection, batch: LoopBatch) -> None:
        before = self.before
        answered = [row for row in batch.rows.tolist() if not before.draft_answers.is_open[row]]
        doubted = [row for row in answered if row in before.team.doubts]
        second_opinions.record(connection, before.pool, doubted, is_random=False)
        second_opinions.record(connection, before.pool, set(answered) - set(doubted), is_random=True)


def _with_picks(loop: PoolLoop, batch: LoopBatch) -> np.ndarray:
    """A text that was given back, and now looks for a class, moves to the end: a search goes by its picks' order."""
    earlier = loop.record.picks[~np.isin(loop.record.picks["row"], list(batch.sought))]
    rows = batch.rows[~np.isin(batch.rows, earlier["row"])].tolist()
    new = np.array([(row, loop.pool.version, batch.sought.get(row, NOT_SOUGHT)) for row in rows], PICKS)
    return np.concatenate([earlier, new])


def _differ(parts: tuple[Part, ...], others: tuple[Part, ...]) -> bool:
    """A part is never changed in place, so comparing the objects spares comparing their arrays."""
    return [id(part) for part in parts] != [id(part) for part in others]


def advance(context: JobContext, loop: PoolLoop, model: LoopModel) -> Advance:
    loop = with_added_texts_tested(context, loop, model.guesser)
    draft, guesses = loop.draft, None
    if loop.is_done:  # People have read what was left, or the goal has been eased.
        draft, step = loop.delivery.stored, _end_as_delivered(loop)
    elif not loop.stored.revision and (taken_over := with_earlier_checks(context, loop, model.options)):
        step, guesses = taken_over
    else:
        step, guesses = _step_with_model(context, loop, model)
    draft = _after_step(draft, step, guesses, len(loop.snapshot.labels))
    return Advance(loop, step, draft, _outlook(loop, step, guesses))


def _end_as_delivered(loop: PoolLoop) -> Step:
    pool = replace(loop.work.pool, answers=loop.delivery.answers)
    return done_with(loop.work.loop, loop.delivery.stored.parts or (), pool)


def _step_with_model(context: JobContext, loop: PoolLoop, model: LoopModel) -> tuple[Step, Guesses | None]:
    """There are no guesses where no step has needed the model."""

    def is_searching(work: Work) -> bool:
        return any(search.reads_left for search in loop.searches(work))

    generator = context.generator_for("checks", len(loop.work.loop.parts))
    step = next_step(loop.work.loop, loop.state, model.doubts, generator, is_searching)
    if model.guesses:
        step = with_expected_misses(step, loop, model.guesser, model.guesses)
    if step.stage == "done":
        step = with_misses_of_searches(step, loop)
    return step, model.guesses


def _outlook(loop: PoolLoop, step: Step, guesses: Guesses | None) -> Outlook:
    """What this step has not forecast stays as it was."""
    outlook = loop.stored.state.outlook.model_copy(update={"stage": step.stage})
    if step.answers_left:
        outlook.answers_left, outlook.unlabeled = step.answers_left, int(loop.draft_answers.is_open.sum())
    if guesses:
        outlook.suggestion_accuracy = guesses.suggestion_accuracy
    if guesses and len(rows := loop.work.uncovered):
        outlook.accuracy = loop.work.forecast(guesses.doubts, rows).accuracy()
    return outlook


def _after_step(draft: StoredCompletion, step: Step, guesses: Guesses | None, item_count: int) -> StoredCompletion:
    verdicts, labels = draft.verdicts_for(item_count), list(draft.labels)
    if guesses and (rows := step.newly_guessed) is not None:
        rows = rows[guesses.predicted[rows] >= 0]
        verdicts["predicted"][rows] = len(labels) + guesses.predicted[rows]
        verdicts["confidence"][rows] = 1 - guesses.doubts.error_chances[rows]
        labels += guesses.labels
    verdicts["by_model"] = False
    for part in step.loop.parts:
        verdicts["by_model"][part.order[~part.is_check]] = part.is_delivered
    verdicts["by_model"] &= verdicts["predicted"] >= 0
    return StoredCompletion(verdicts, labels, step.loop.parts)
