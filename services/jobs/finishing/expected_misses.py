"""Note in a part how many texts of each class it is expected to miss. Only the selection that has the model can."""

from dataclasses import replace

import numpy as np

from ...finishing.loop import Step
from ...finishing.model.guessing import Guesser, Guesses
from ...items import normalized_label
from .pool_loop import PoolLoop
from .small_classes import searches_of


def with_expected_misses(step: Step, loop: PoolLoop, guesser: Guesser, guesses: Guesses) -> Step:
    if step.newly_guessed is None:
        return step
    rows = step.newly_guessed
    if not loop.goal.max_answers:  # The least sure texts will lie below the cut.
        rows = rows[np.cumsum(guesses.doubts.error_chances[rows]) <= loop.error_budget]
    by_name = zip(guesser.snapshot.classes, guesses.misses(rows).tolist(), strict=True)
    numbers = loop.pool.classes.numbers
    misses = {numbers[key]: count for name, count in by_name if (key := normalized_label(name)) in numbers}
    return _with_misses(step, misses)


def with_misses_of_searches(step: Step, loop: PoolLoop) -> Step:
    """The model knows too little of a small class to say how much of it is missed."""
    earlier_looks = {part.looked_in for part in loop.delivery.stored.parts or ()}
    parts = [replace(part, is_delivered=part.looked_in in earlier_looks) for part in step.loop.parts]
    searches = searches_of(loop.pool, loop.snapshot, loop.draft, loop.draft_answers, parts, loop.record)
    return _with_misses(step, {search.number: search.expected_misses for search in searches}) if searches else step


def _with_misses(step: Step, by_class_number: dict[int, float]) -> Step:
    *earlier, last = step.loop.parts
    misses = last.expected_misses | {str(number): round(count, 2) for number, count in by_class_number.items()}
    return replace(step, loop=replace(step.loop, parts=(*earlier, replace(last, expected_misses=misses))))
