"""Let a loop go on with the checks that were drawn by hand."""

import numpy as np

from ...dataset.snapshot import NO_ROWS
from ...finishing.bounds import most_errors_found
from ...finishing.loop import FIRST_RISK_SHARE, Step
from ...finishing.model.guessing import Guesser, Guesses
from ...finishing.parts import Part
from ...finishing.sample import choose_sample
from ...models.registry import ModelOptions
from ..context import JobContext
from .by_hand.checks import blind_snapshot, draws_of_job
from .expected_misses import with_expected_misses
from .pool_loop import PoolLoop


def with_earlier_checks(
    context: JobContext, loop: PoolLoop, options: ModelOptions | None
) -> tuple[Step, Guesses] | None:
    """Make a part of the checks that were drawn by hand, if no completion has looked at them and that saves answers.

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

    answers_left = forecast.with_sample(allowed, len(checks) / len(order))
    answers_left = answers_left.plus(len(np.setdiff1d(work.uncovered, order)) - len(sample.answered_rows))
    if work.forecast(doubts, work.uncovered).cheapest().answers.estimate < answers_left.estimate:
        return None
    part = Part(
        order,
        np.isin(order, checks),
        sample.sizes,
        risk_share=FIRST_RISK_SHARE,
        item_count=len(is_open),
        unplaced_errors=sample.lost_count,
    )
    step = Step(work.loop.with_part(part), "check", NO_ROWS, answers_left, newly_guessed=order, goes_on=True)
    return with_expected_misses(step, loop, guesser, guesses), guesses
