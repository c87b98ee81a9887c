"""Take a pool's loop one step further, and store where it then stands."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import NO_ROWS
from ...finishing.bounds import most_errors_found
from ...finishing.loop import FIRST_RISK_SHARE, Step, done_with, next_step
from ...finishing.parts import Part
from ...finishing.sample import choose_sample
from ...models.registry import ModelOptions
from ...store.labeling import completions, draws, loops
from ...store.labeling.completions import StoredCompletion
from ...store.labeling.loops import PICKS, LoopRecord, Outlook
from ..context import JobContext
from .checks import blind_snapshot, draws_of_job
from .guessing import Guesser, Guesses
from .pool_loop import PoolLoop


class LoopModel:
    """Trains when it is first needed. Any model keeps the guarantee, so newer labels alone do not train it again."""

    def __init__(self, context: JobContext, options: ModelOptions | None) -> None:
        self.guesser = Guesser(context.trainer, context.snapshot, options)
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
class Advance:
    before: PoolLoop
    step: Step
    draft: StoredCompletion  # with the step's parts and guesses
    outlook: Outlook

    def save(self, connection: Connection, context: JobContext, picked_rows: np.ndarray) -> bool:
        """Tell whether it was saved, which it is not if another selection has changed the loop meanwhile."""
        before, step, job = self.before, self.step, context.job
        is_done, has_other_parts = step.stage == "done", _differ(step.loop.parts, before.work.loop.parts)
        state = before.record.state.model_copy(update={"is_running": not is_done, "outlook": self.outlook})
        state.samples, state.surprise = step.loop.samples, step.loop.surprise
        if is_done or has_other_parts:
            state.draft = job.id
        if is_done:
            is_waived = step.loop.excess > 0 or bool(before.ties)
            state.completion, state.excess = job.id, step.loop.excess
            state.waived_goal = before.goal if is_waived else None
        new_rows = np.setdiff1d(picked_rows, before.record.picks["row"])
        new_picks = np.array([(row, before.pool.version) for row in new_rows.tolist()], PICKS)
        record = LoopRecord(before.stored.revision + 1, state, np.concatenate([before.record.picks, new_picks]))
        if not loops.save(connection, job.pool_key, record, replacing=before.stored.revision):
            return False

        if is_done or has_other_parts:
            completions.remove_drafts(connection, job.pool_key)
            completions.save(connection, job, self.draft, before.pool.version, is_draft=not is_done)
        if step.newly_guessed is not None:
            part, eligible = step.loop.parts[-1], np.zeros(len(before.snapshot.labels), bool)
            eligible[part.order] = True
            draws.save(connection, job, draws.FINISH, part.checks, eligible, pool_version=before.pool.version)
        return True


def _differ(parts: tuple[Part, ...], others: tuple[Part, ...]) -> bool:
    return [id(part) for part in parts] != [id(part) for part in others]


def advance(context: JobContext, loop: PoolLoop, model: LoopModel) -> Advance:
    draft, guesses = loop.draft, None
    if loop.is_done:  # People have read what was left, or the goal has been eased.
        draft, work = loop.delivery.stored, loop.work
        step = done_with(work.loop, draft.parts or (), replace(work.pool, answers=loop.delivery.answers))
    elif not loop.stored.revision and (taken_over := _with_earlier_checks(context, loop, model.options)):
        step, guesses = taken_over
    else:
        # A seed that follows from the texts would repeat one draw's luck in every pool that is made from them.
        step = next_step(loop.work.loop, loop.state, lambda: model.guesses.doubts, np.random.default_rng())
        guesses = model.guesses if model.is_trained else None

    outlook = loop.stored.state.outlook.model_copy(update={"stage": step.stage})
    if step.answers_left:
        outlook.answers_left, outlook.unlabeled = step.answers_left, int(loop.draft_answers.is_open.sum())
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


def _with_earlier_checks(
    context: JobContext, loop: PoolLoop, options: ModelOptions | None
) -> tuple[Step, Guesses] | None:
    """Make a part of the checks that were drawn by hand, if no completion has looked at them and that saves reading.

    The choice sees none of their answers. Otherwise they only teach.
    """
    all_draws = draws_of_job(context)
    sample = choose_sample(context.snapshot, all_draws)
    if not sample.draws or any(draw.seen_in for draw in sample.draws):
        return None
    guesses = Guesser(context.trainer, blind_snapshot(context, all_draws, sample), options).guess()
    work, doubts, is_open = loop.work, guesses.doubts, loop.draft_answers.is_open
    checks = np.r_[sample.answered_rows, sample.unanswered_rows]
    order = doubts.surest_first(np.union1d(np.flatnonzero(sample.covered & is_open), checks))
    forecast = work.forecast(doubts, order)
    allowed = most_errors_found(forecast.budget, sample.sizes, 1 - forecast.risk) - sample.lost_count
    if allowed < 0 or len(order) == len(checks):
        return None

    reading = forecast.with_sample(allowed, len(checks) / len(order))
    reading = reading.plus(len(np.setdiff1d(work.uncovered, order)) - len(sample.answered_rows))
    if work.forecast(doubts, work.uncovered).cheapest().answers.estimate < reading.estimate:
        return None
    part = Part(order, np.isin(order, checks), sample.sizes, FIRST_RISK_SHARE, len(is_open), sample.lost_count)
    return Step(work.loop.with_part(part), "check", NO_ROWS, reading, newly_guessed=order, goes_on=True), guesses
