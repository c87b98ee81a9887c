"""Take a pool's loop one step further, and store where it then stands."""

import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import NO_ROWS
from ...finishing.bounds import most_errors_found
from ...finishing.loop import FIRST_RISK_SHARE, Step, Work, done_with, next_step
from ...finishing.parts import Part
from ...finishing.sample import choose_sample
from ...items import normalized_label
from ...models.registry import ModelOptions
from ...store.labeling import completions, draws, loops, second_opinions
from ...store.labeling.completions import StoredCompletion
from ...store.labeling.loops import NOT_SOUGHT, PICKS, LoopRecord, Outlook
from ..context import JobContext
from .added_texts import with_added_texts_tested
from .checks import blind_snapshot, draws_of_job
from .guessing import Guesser, Guesses
from .pool_loop import PoolLoop
from .small_classes import searches_of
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
    elif not loop.stored.revision and (taken_over := _with_earlier_checks(context, loop, model.options)):
        step, guesses = taken_over
    else:
        # A seed that follows from the texts would repeat one draw's luck in every pool that is made from them.
        generator = np.random.default_rng()
        step = next_step(loop.work.loop, loop.state, lambda: model.guesses.doubts, generator, is_searching)
        guesses = model.guesses if model.is_trained else None
        step = _with_expected_misses(step, loop, model.guesser, guesses) if guesses else step
        step = _with_misses_of_searches(step, loop) if step.stage == "done" else step

    outlook = loop.stored.state.outlook.model_copy(update={"stage": step.stage})
    if step.answers_left:
        outlook.answers_left, outlook.unlabeled = step.answers_left, int(loop.draft_answers.is_open.sum())
    if guesses and len(rows := loop.work.uncovered):
        outlook.accuracy = loop.work.forecast(guesses.doubts, rows).accuracy()
    return Advance(loop, step, _after_step(draft, step, guesses, len(loop.snapshot.labels)), outlook)


def _with_expected_misses(step: Step, loop: PoolLoop, guesser: Guesser, guesses: Guesses) -> Step:
    if step.newly_guessed is None:
        return step
    rows = step.newly_guessed
    if not loop.goal.max_answers:  # The least sure texts will lie below the cut.
        rows = rows[np.cumsum(guesses.doubts.error_chances[rows]) <= loop.error_budget]
    by_name = zip(guesser.snapshot.classes, guesses.misses(rows).tolist(), strict=True)
    numbers = loop.pool.classes.numbers
    misses = {numbers[key]: count for name, count in by_name if (key := normalized_label(name)) in numbers}
    return _with_misses(step, misses)


def _with_misses_of_searches(step: Step, loop: PoolLoop) -> Step:
    """The model knows too little of a small class to say how much of it is missed."""
    earlier_looks = {part.looked_in for part in loop.delivery.stored.parts or ()}
    parts = [replace(part, is_delivered=part.looked_in in earlier_looks) for part in step.loop.parts]
    searches = searches_of(loop.pool, loop.snapshot, loop.draft, loop.draft_answers, parts, loop.record)
    return _with_misses(step, {search.number: search.expected_misses for search in searches}) if searches else step


def _with_misses(step: Step, by_class_number: dict[int, float]) -> Step:
    *earlier, last = step.loop.parts
    misses = last.expected_misses | {str(number): round(count, 2) for number, count in by_class_number.items()}
    return replace(step, loop=replace(step.loop, parts=(*earlier, replace(last, expected_misses=misses))))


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
    guesser = Guesser(context.trainer, blind_snapshot(context, all_draws, sample), options)
    guesses = guesser.guess()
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
    step = Step(work.loop.with_part(part), "check", NO_ROWS, reading, newly_guessed=order, goes_on=True)
    return _with_expected_misses(step, loop, guesser, guesses), guesses
