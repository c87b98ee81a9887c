"""Take a pool's loop one step further, and store where it then stands."""

import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from ...finishing.loop import Step, Work, done_with, next_step
from ...finishing.parts import Part
from ...models.registry import ModelOptions
from ...store.labeling import completions, draws, loops, second_opinions
from ...store.labeling.completions import StoredCompletion
from ...store.labeling.loops import NOT_SOUGHT, PICKS, LoopRecord, Outlook
from ..context import JobContext
from .added_texts import with_added_texts_tested
from .earlier_checks import with_earlier_checks
from .expected_misses import with_expected_misses, with_misses_of_searches
from .guessing import Guesser, Guesses
from .pool_loop import PoolLoop
from .waiting import EXPECTED_BACK_SECONDS


class LoopModel:
    """Trains when it is first needed. Any model keeps the guarantee, so newer labels alone do not train it again."""

    def __init__(self, context: JobContext, options: ModelOptions | None, slip: float) -> None:
        self.guesser = Guesser(context.trainer, context.snapshot, options, slip)
        self.options, self._pool, self._classes = options, context.pool, context.snapshot.classes

    def suits(self, context: JobContext) -> bool:
        return self._pool.has_the_texts_of(context.pool) and self._classes == context.snapshot.classes

    @cached_property
    def guesses(self) -> Guesses:
        return self.guesser.guess()

    @property
    def is_trained(self) -> bool:
        return "guesses" in vars(self)


@dataclass(frozen=True)
class Batch:
    rows: np.ndarray
    until: float  # when its hold ends
    sought: dict[int, int]  # the small class that some of the rows look for


@dataclass(frozen=True)
class Advance:
    before: PoolLoop
    step: Step
    draft: StoredCompletion  # with the step's parts and guesses
    outlook: Outlook

    def save(self, connection: Connection, context: JobContext, batch: Batch) -> bool:
        """Tell whether it was saved, which it is not if another selection has changed the loop meanwhile."""
        before, step, job = self.before, self.step, context.job
        is_done, has_other_parts = step.stage == "done", _differ(step.loop.parts, before.work.loop.parts)
        state = before.record.state.model_copy(update={"is_running": not is_done, "outlook": self.outlook})
        state.samples, state.surprise = step.loop.samples, step.loop.surprise
        if step.newly_guessed is not None:
            state.suggestions_at_draw = before.suggestion_count
        if is_done or has_other_parts:
            state.draft = job.id
        if is_done:
            is_waived = step.loop.excess > 0 or bool(before.ties)
            state.completion, state.excess = job.id, step.loop.excess
            state.waived_goal = before.goal if is_waived else None
        state.asking_until = {name: until for name, until in state.asking_until.items() if until > time.time()}
        if name := before.team.asker:
            state.asking_until[name] = min(time.time() + EXPECTED_BACK_SECONDS, batch.until)
        record = LoopRecord(before.stored.revision + 1, state, _with_picks(before, batch))
        if not loops.save(connection, job.pool_key, record, replacing=before.stored.revision):
            return False

        if is_done or has_other_parts:
            completions.remove_drafts(connection, job.pool_key)
            draft = replace(self.draft, first_position=state.first_position)
            completions.save(connection, job, draft, before.pool.version, is_draft=not is_done)
        if step.newly_guessed is not None:
            part, eligible = step.loop.parts[-1], np.zeros(len(before.snapshot.labels), bool)
            eligible[part.order] = True
            draws.save(connection, job, draws.FINISH, part.checks, eligible, pool_version=before.pool.version)
        answered = [row for row in batch.rows.tolist() if not before.draft_answers.is_open[row]]
        doubted = [row for row in answered if row in before.team.doubts]
        second_opinions.record(connection, before.pool, doubted, is_random=False)
        second_opinions.record(connection, before.pool, set(answered) - set(doubted), is_random=True)
        return True


def _with_picks(loop: PoolLoop, batch: Batch) -> np.ndarray:
    """A text that was given back, and now looks for a class, moves to the end: a search goes by its picks' order."""
    earlier = loop.record.picks[~np.isin(loop.record.picks["row"], list(batch.sought))]
    rows = batch.rows[~np.isin(batch.rows, earlier["row"])].tolist()
    new = np.array([(row, loop.pool.version, batch.sought.get(row, NOT_SOUGHT)) for row in rows], PICKS)
    return np.concatenate([earlier, new])


def _differ(parts: tuple[Part, ...], others: tuple[Part, ...]) -> bool:
    return [id(part) for part in parts] != [id(part) for part in others]


def advance(context: JobContext, loop: PoolLoop, model: LoopModel) -> Advance:
    def is_searching(work: Work) -> bool:
        return any(search.reads_left for search in loop.searches(work))

    loop = with_added_texts_tested(context, loop, model.guesser)
    draft, guesses = loop.draft, None
    if loop.is_done:  # People have read what was left, or the goal has been eased.
        draft, work = loop.delivery.stored, loop.work
        step = done_with(work.loop, draft.parts or (), replace(work.pool, answers=loop.delivery.answers))
    elif not loop.stored.revision and (taken_over := with_earlier_checks(context, loop, model.options)):
        step, guesses = taken_over
    else:
        generator = context.generator_for("checks", len(loop.work.loop.parts))
        step = next_step(loop.work.loop, loop.state, lambda: model.guesses.doubts, generator, is_searching)
        guesses = model.guesses if model.is_trained else None
        step = with_expected_misses(step, loop, model.guesser, guesses) if guesses else step
        step = with_misses_of_searches(step, loop) if step.stage == "done" else step

    outlook = loop.stored.state.outlook.model_copy(update={"stage": step.stage})
    if step.answers_left:
        outlook.answers_left, outlook.unlabeled = step.answers_left, int(loop.draft_answers.is_open.sum())
    if guesses:
        outlook.suggestion_accuracy = guesses.suggestion_accuracy
    if guesses and len(rows := loop.work.uncovered):
        outlook.accuracy = loop.work.forecast(guesses.doubts, rows).accuracy()
    return Advance(loop, step, _after_step(draft, step, guesses, len(loop.snapshot.labels)), outlook)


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
