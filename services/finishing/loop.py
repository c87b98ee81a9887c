"""Decide what people read next, until the pool is done.

1. *Teach.* People read the texts that the model is least sure of, until the forecast says that more would not pay.
2. *Check.* The model's guesses for the rest are fixed, and people read a uniform sample of it.
3. *Close.* The checks give the cut, and people read what lies below it, and the likeliest texts of small classes.

Texts that come after a draw, and a part whose checks turn out far worse than forecast, go through the stages again.
Every draw uses up a share of the loop's risk, so the confidence holds however often that happens.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..dataset.snapshot import NO_ROWS
from .bounds import DrawSize
from .forecast import LEAST_TEACHING, Course, Forecast, Range
from .goal import Goal, error_budget
from .parts import Answers, Part, total_wrong

Stage = Literal["teach", "check", "close", "done"]

# Few loops draw twice, so the first sample gets most of the risk. Each later one gets half of what is left.
FIRST_RISK_SHARE = 0.9
# One batch at most doubles the labels, because the model that picked it knew too little for more.
LARGEST_FIRST_BATCH, LARGEST_FIRST_FRACTION = 250, 0.02
# Under a budget, the draw waits for the picks that are still held, if they are more than this fraction of the labels.
MOST_UNLEARNED_FRACTION = 0.1
LEAST_TO_RECONSIDER = 400  # texts below a cut. Fewer cost less than another sample would.


@dataclass(frozen=True)
class Loop:
    parts: tuple[Part, ...] = ()
    samples: int = 0  # how many it has paid for
    excess: int = 0  # how far a spent budget left the bound above the goal, in items
    surprise: float = 1  # Its checks have shown this many times the errors that its model expected.

    @property
    def standing_parts(self) -> list[Part]:
        return [part for part in self.parts if not part.is_given_up]

    @property
    def is_checking(self) -> bool:
        """Whether some part's checks are yet to be compared with the guesses."""
        return any(part.looked_in is None for part in self.parts)

    @property
    def next_risk_share(self) -> float:
        return (1 - FIRST_RISK_SHARE) / 2**self.samples if self.samples else FIRST_RISK_SHARE

    def with_part(self, part: Part) -> "Loop":
        """An edited text has a new guess, so it leaves the part that it was in."""
        earlier = (old.only(old.is_check | ~np.isin(old.order, part.order)) for old in self.parts)
        return replace(self, parts=(*earlier, part), samples=self.samples + 1)


@dataclass(frozen=True)
class PoolState:
    goal: Goal
    answers: Answers
    is_held: np.ndarray  # (items,) bool
    unsettled_count: int = 0  # the ties, and the texts that a second person is reading
    answers_given: int = 0  # to this loop's picks
    held_picks: int = 0  # of this loop's
    read_first: np.ndarray = field(default_factory=NO_ROWS.copy)  # open rows that the model must learn before a draw
    has_new_suggestions: bool = False  # Many have come since the last draw.

    @property
    def is_spent(self) -> bool:
        return self.goal.max_answers is not None and self.answers_given >= self.goal.max_answers

    @property
    def room(self) -> int | None:
        """How many more picks the goal's budget allows."""
        most = self.goal.max_answers
        return None if most is None else max(most - self.answers_given - self.held_picks, 0)

    def error_budget(self, item_count: int | None = None) -> int:
        """Return how many model labels may be wrong among the first so many items."""
        return error_budget(self.goal.max_error, int(self.answers.is_counted[:item_count].sum()))

    def not_held(self, rows: np.ndarray) -> np.ndarray:
        return rows[~self.is_held[rows]]


@dataclass(frozen=True)
class Doubts:
    """What a model that has learned from every answer says of the open texts."""

    error_chances: np.ndarray  # (items,)
    certainty: np.ndarray  # (items,)
    taught: int
    class_count: int
    # Its doubts can be believed once people have read so many more of the texts that have a suggestion.
    labels_wanted: int = 0
    suggested_rows: np.ndarray = field(default_factory=NO_ROWS.copy)

    def surest_first(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.argsort(-self.certainty[rows], kind="stable")]

    def to_compare(self, rows: np.ndarray) -> np.ndarray:
        """Return the first of these rows that can give the labels wanted. No other text's label can."""
        return rows[np.isin(rows, self.suggested_rows)][: self.labels_wanted]


@dataclass(frozen=True)
class Work:
    """What is left to read, as far as that is known without a model."""

    loop: Loop
    pool: PoolState

    @cached_property
    def waiting_checks(self) -> np.ndarray:
        return np.concatenate([NO_ROWS, *(part.waiting(self.pool.answers) for part in self.loop.standing_parts)])

    @cached_property
    def cuts(self) -> list[int]:
        """Where each part is cut. A delivered one stays whole, unless those together no longer meet the goal."""
        pool, answers, confidence = self.pool, self.pool.answers, self.pool.goal.confidence
        parts, allowance = self.loop.standing_parts, pool.error_budget() + self.loop.excess
        bounds = [part.most_wrong(answers, confidence) if part.is_delivered else 0 for part in parts]
        cuts, used = [], 0
        for part, bound in zip(parts, bounds, strict=True):
            if part.looked_in is None:
                cut = len(part.order)
            elif not part.is_delivered:
                # Texts that came after the draw will need their own share of the budget.
                cut = part.cut(answers, pool.error_budget(part.item_count) + self.loop.excess - used, confidence)
            elif sum(bounds) > allowance:
                cut = part.cut(answers, bound * allowance // sum(bounds), confidence)
            else:
                cut = len(part.order)
            cuts.append(cut)
            used += part.only(slice(cut)).most_wrong(answers, confidence)
        return cuts

    @cached_property
    def kept_parts(self) -> list[Part]:
        return [part.only(slice(cut)) for part, cut in zip(self.loop.standing_parts, self.cuts, strict=True)]

    @cached_property
    def below_cuts(self) -> list[np.ndarray]:
        """Each part's unread texts below its cut, the least sure first."""
        lower = (part.only(slice(cut, None)) for part, cut in zip(self.loop.standing_parts, self.cuts, strict=True))
        return [part.unread(self.pool.answers)[::-1] for part in lower]

    @cached_property
    def closing(self) -> np.ndarray:
        return np.concatenate([NO_ROWS, *self.below_cuts])

    @cached_property
    def uncovered(self) -> np.ndarray:
        """The open texts that no part speaks for."""
        is_uncovered = self.pool.answers.is_open.copy()
        is_uncovered[self.waiting_checks] = False
        for part in self.loop.standing_parts:
            is_uncovered[part.unread(self.pool.answers)] = False
        return np.flatnonzero(is_uncovered)

    def forecast(self, doubts: Doubts, rows: np.ndarray) -> Forecast:
        """Forecast one more part, of these rows."""
        confidence = self.pool.goal.confidence
        used = total_wrong(self.kept_parts, self.pool.answers, confidence)
        budget = self.pool.error_budget() + self.loop.excess - used
        chances = np.minimum(self.loop.surprise * doubts.error_chances[rows], 1)
        risk = self.loop.next_risk_share * (1 - confidence)
        return Forecast(chances, doubts.taught, doubts.class_count, max(budget, 0), risk)


@dataclass(frozen=True)
class Step:
    loop: Loop
    stage: Stage
    due: np.ndarray  # the rows to hand out, in order
    answers_left: Range | None = None  # where there is a new forecast
    most: int | None = None  # to hand out at once
    newly_guessed: np.ndarray | None = None  # the rows of a new part, whose guesses must now be kept
    goes_on: bool = False  # It hands nothing out, and the next step follows at once.


def next_step(
    loop: Loop,
    pool: PoolState,
    doubts: Callable[[], Doubts],
    generator: np.random.Generator,
    wants_more: Callable[[Work], bool] = lambda _work: False,
) -> Step:
    """`doubts` trains a model, and is only called where needed. `wants_more` may put off the end."""
    work = Work(_after_looks(loop, pool), pool)
    if work.loop.is_checking:
        return Step(work.loop, "check", work.waiting_checks)
    if pool.is_spent:
        standing = tuple(replace(part, is_given_up=False) for part in work.loop.parts)
        return _end_with_budget(Work(replace(work.loop, parts=standing), pool), doubts)
    work = _without_hopeless_parts(_paid_for_cutting_again(work), doubts)

    rest = pool.not_held(work.uncovered)
    if len(rest) > LEAST_TEACHING and pool.room != 0 and not len(pool.not_held(work.closing)):
        return _teach_or_draw(work, rest, doubts(), generator)
    due = np.r_[work.closing, work.uncovered]
    if len(due) or pool.unsettled_count or wants_more(work):
        is_known = len(rest) <= LEAST_TEACHING
        return Step(work.loop, "close", due, Range.exactly(len(due)) if is_known else None)
    return done_with(work.loop, work.kept_parts, pool)


def _after_looks(loop: Loop, pool: PoolState) -> Loop:
    def looked(part: Part) -> Part:
        is_ready = part.looked_in is None and (pool.is_spent or part.is_ready_for_look(pool.answers))
        return part.after_look(pool.answers) if is_ready else part

    return replace(loop, parts=tuple(map(looked, loop.parts)))


def _paid_for_cutting_again(work: Work) -> Work:
    """A new cut through a delivered part is this loop's first look at a sample."""
    parts = zip(work.loop.standing_parts, work.below_cuts, strict=True)
    cuts_a_delivered_part = any(part.is_delivered and len(rows) for part, rows in parts)
    if work.loop.samples or not cuts_a_delivered_part:
        return work
    return Work(replace(work.loop, samples=1), work.pool)


def _without_hopeless_parts(work: Work, doubts: Callable[[], Doubts]) -> Work:
    """Give up the parts that leave much to read, if teaching more and drawing again is clearly cheaper."""
    if len(work.closing) < LEAST_TO_RECONSIDER or len(doubts().to_compare(work.closing)):
        return work
    afresh = _with_parts_given_up(work, doubts())
    course = afresh.forecast(doubts(), afresh.uncovered).cheapest()
    answers_as_it_is = len(work.closing) + work.forecast(doubts(), work.uncovered).cheapest().answers.estimate
    is_affordable = work.pool.room is None or course.answers.estimate <= work.pool.room
    return afresh if is_affordable and course.is_clearly_cheaper_than(answers_as_it_is) else work


def _with_parts_given_up(work: Work, doubts: Doubts) -> Work:
    """Give up every part that has texts below its cut, and expect of the model what those parts' checks showed."""
    parts = [part for part in work.loop.parts if part.is_given_up]
    surprise = work.loop.surprise
    for part, cut, below_cut in zip(work.loop.standing_parts, work.cuts, work.below_cuts, strict=True):
        parts.append(replace(part, is_given_up=len(below_cut) > 0))
        # The errors of a model that lacked the suggestions say nothing against one that has them.
        if len(below_cut) and not work.pool.has_new_suggestions:
            surprise = max(_surprise(part, cut, work.pool.answers, doubts), surprise)
    return Work(replace(work.loop, parts=tuple(parts), surprise=surprise), work.pool)


def _surprise(part: Part, cut: int, answers: Answers, doubts: Doubts) -> float:
    """Compare the errors of a part's surer checks with those that the model expects of the texts around them."""
    surer = part.only(slice(max(cut, len(part.order) // 2)))
    is_telling, unread = surer.is_check & answers.is_guessed[surer.order], surer.unread(answers)
    expected = is_telling.sum() * doubts.error_chances[unread].sum() / max(len(unread), 1)
    return float(((surer.is_error(answers) & is_telling).sum() + 1) / (expected + 1))


def _teach_or_draw(work: Work, rest: np.ndarray, doubts: Doubts, generator: np.random.Generator) -> Step:
    """`rest` is the open texts that no part speaks for, and that nobody holds."""
    pool = work.pool
    order = doubts.surest_first(rest)
    course, due = _teaching_course(work, rest, order[::-1], doubts)
    answers_left = course.answers.plus(len(work.closing) + len(work.uncovered) - len(rest))
    if course.teach:
        most = min(course.teach, _largest_batch(doubts.taught, len(rest), pool.goal))
        is_guesswork = doubts.taught < LEAST_TEACHING and course.checks > 0
        return Step(work.loop, "teach", due, answers_left=None if is_guesswork else answers_left, most=most)

    waits_for_held_picks = pool.room is not None and pool.held_picks > doubts.taught * MOST_UNLEARNED_FRACTION
    if len(pool.read_first) or waits_for_held_picks:
        return Step(work.loop, "teach", NO_ROWS, answers_left)
    # What people hold stays out of the draw. They have seen its guesses, and will read it anyway.
    part = _drawn(work, order, course.checks, generator)
    return Step(work.loop.with_part(part), "check", np.sort(part.checks), answers_left, newly_guessed=order)


def _teaching_course(
    work: Work, rest: np.ndarray, least_sure_first: np.ndarray, doubts: Doubts
) -> tuple[Course, np.ndarray]:
    """Return the best course for the rest, and the order in which its texts should teach."""
    pool = work.pool
    course = _best_course(work.forecast(doubts, rest), pool)
    if not doubts.class_count:
        return replace(course, teach=max(course.teach, LEAST_TEACHING)), least_sure_first
    affordable = len(rest) if pool.room is None else max(pool.room - course.checks, 0)
    to_compare = doubts.to_compare(least_sure_first)[:affordable]
    if len(to_compare) <= course.teach:
        return course, least_sure_first

    # A suggestion makes the model surer, so these texts might otherwise never have their turn.
    others = least_sure_first[~np.isin(least_sure_first, to_compare)]
    fewest_answers = min(len(to_compare) + course.checks, len(rest))
    longer = Course(len(to_compare), course.checks, course.answers.within(fewest_answers, len(rest)))
    return longer, np.r_[to_compare, others]


def _best_course(forecast: Forecast, pool: PoolState) -> Course:
    if pool.room is None or pool.goal.max_answers is None:
        return forecast.cheapest()
    return forecast.within(pool.room, pool.goal.max_answers)


def _largest_batch(taught: int, text_count: int, goal: Goal) -> int:
    """A batch may double the labels. A first one may be larger, up to a quarter of all that people can read."""
    most_answers = goal.max_answers or text_count
    first_batch = max(LARGEST_FIRST_BATCH, int(LARGEST_FIRST_FRACTION * text_count))
    first_batch = min(first_batch, most_answers // 4)
    return max(taught, LEAST_TEACHING, first_batch)


def _drawn(work: Work, order: np.ndarray, size: int, generator: np.random.Generator) -> Part:
    is_check = np.zeros(len(order), bool)
    is_check[generator.choice(len(order), size, replace=False)] = True
    item_count = len(work.pool.is_held)
    return Part(order, is_check, [DrawSize(len(order), size)], work.loop.next_risk_share, item_count)


def _end_with_budget(work: Work, doubts: Callable[[], Doubts]) -> Step:
    """Every text keeps its guess. Where no sample speaks for one, the bound counts it as wrong."""
    answers, parts = work.pool.answers, []
    for part, cut in zip(work.loop.standing_parts, work.cuts, strict=True):
        end = int(np.flatnonzero(part.is_unread(answers)).max(initial=-1)) + 1
        parts.append(part.only(slice(max(cut, end))))
    step = done_with(work.loop, parts, work.pool)
    if not len(rows := work.uncovered):
        return step
    no_checks = np.zeros(len(rows), bool)
    unchecked = Part(doubts().surest_first(rows), no_checks, sizes=[], risk_share=0, item_count=len(answers.is_open))
    loop = step.loop.with_part(replace(unchecked.after_look(answers), is_delivered=True))
    is_guessed = answers.is_guessed | answers.is_open
    pool = replace(work.pool, answers=replace(answers, is_guessed=is_guessed))
    return replace(done_with(loop, loop.parts, pool), newly_guessed=rows)


def done_with(loop: Loop, parts: Sequence[Part], pool: PoolState) -> Step:
    delivered = tuple(replace(part, is_delivered=True) for part in parts if not part.is_check.all())
    excess = max(total_wrong(delivered, pool.answers, pool.goal.confidence) - pool.error_budget(), 0)
    return Step(replace(loop, parts=delivered, excess=excess), "done", NO_ROWS, Range.exactly(0))
