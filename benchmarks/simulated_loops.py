"""Whole loops on made-up pools, whose true labels are known. The loop's own code decides, but no model is trained."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.simulated_pools import CONFIDENCE, ITEMS, MAX_ERROR, POOLS
from entropick.services.dataset.snapshot import NO_ROWS
from entropick.services.finishing.goal import Goal
from entropick.services.finishing.loop import Doubts, Loop, PoolState, Step, next_step
from entropick.services.finishing.parts import Answers, total_wrong

FIRST_LABELS, SLIP = 500, 0.1


class SimulatedLoop:
    """The model takes every pool for an easy one, so on the others it is far too sure of itself."""

    def __init__(self, kind: str, seed: int, loosened_by: float = 1) -> None:
        self.generator = np.random.default_rng(seed)
        self.goal = Goal(max_error=MAX_ERROR, confidence=1 - loosened_by * (1 - CONFIDENCE))
        self.doubt = self.generator.random(ITEMS)
        self.is_wrong = self.generator.random(ITEMS) < POOLS[kind](self.doubt)  # the model's guess
        self.is_counted, self.is_read, self.is_guessed, self.agrees, self.is_held = np.zeros((5, ITEMS), bool)
        self.is_counted[:] = True
        self.answered_in, self.contradicted_in = np.zeros((2, ITEMS), int)
        # In a team, a check that is not wrong may fail at first, because one person slips.
        self.first_differs, self.awaits_second_look = np.zeros((2, ITEMS), bool)
        self.loop, self.version, self.answer_count = Loop(), 1, 0
        self.answer(self.generator.choice(ITEMS, FIRST_LABELS, replace=False))

    @property
    def answers(self) -> Answers:
        is_open = self.is_counted & ~self.is_read
        of_checks = (self.answered_in, self.contradicted_in, self.awaits_second_look)
        return Answers(self.version, self.is_counted, is_open, self.is_guessed, self.agrees, *of_checks)

    def doubts(self) -> Doubts:
        """Each new model has an order of its own."""
        doubt = np.clip(self.doubt + self.generator.uniform(-0.05, 0.05, ITEMS), 0, 1)
        return Doubts(POOLS["easy"](doubt), -doubt, int(self.is_read.sum()), class_count=2)

    def step(self) -> Step:
        pool = PoolState(self.goal, self.answers, self.is_held, answers_given=self.answer_count)
        step = next_step(self.loop, pool, self.doubts, self.generator)
        self.loop, self.version = step.loop, self.version + 1
        if step.newly_guessed is not None:
            self.is_guessed[step.newly_guessed] = True
        return replace(step, due=step.due[: step.most][: pool.room])

    def answer(self, rows: np.ndarray) -> None:
        self.is_read[rows], self.agrees[rows] = True, ~self.is_wrong[rows] & ~self.first_differs[rows]
        self.answer_count += len(rows)

    def look_again(self, rows: np.ndarray) -> None:
        self.agrees[rows], self.awaits_second_look[rows] = ~self.is_wrong[rows], False

    def relabel(self, rows: np.ndarray, *, agrees: bool) -> None:
        self.version += 1
        self.agrees[rows], self.answered_in[rows] = agrees, self.version
        if not agrees:
            self.contradicted_in[rows] = self.version

    def skip(self, rows: np.ndarray) -> None:
        self.is_counted[rows] = self.is_read[rows] = self.agrees[rows] = False

    def delete(self, rows: np.ndarray) -> None:
        self.skip(rows)
        self.is_guessed[rows] = False

    def edit(self, rows: np.ndarray, *, now_wrong: bool) -> None:
        self.is_wrong[rows], self.doubt[rows] = now_wrong, 0
        self.is_guessed[rows] = self.agrees[rows] = False

    def some_wrong(self, rows: np.ndarray, fraction: float = 0.5) -> np.ndarray:
        return rows[self.is_wrong[rows] & (self.generator.random(len(rows)) < fraction)]

    def run_until(self, *stages: str) -> Step:
        """Answer every pick, and return the first step of one of these stages, or the last one."""
        while (step := self.step()).stage not in (*stages, "done"):
            self.answer(step.due)
        return step

    def start_another(self) -> None:
        self.loop, self.answer_count = replace(self.loop, samples=0, surprise=1), 0

    def finish(self) -> tuple[bool, float]:
        """Tell whether the wrong model labels exceed the reported bound, and give the model's share of the pool."""
        self.run_until("done")
        answers, items = self.answers, int(self.is_counted.sum())
        bound = total_wrong(self.loop.parts, answers, self.goal.confidence)
        by_model = np.concatenate([NO_ROWS, *(part.unread(answers) for part in self.loop.parts)])
        assert np.array_equal(np.sort(by_model), np.flatnonzero(answers.is_open))
        assert bound <= self.goal.max_error * items + 1e-9 or self.goal.max_answers
        assert self.answer_count <= (self.goal.max_answers or ITEMS)
        return bool(self.is_wrong[by_model].sum() > bound), len(by_model) / items


# In each case, whatever happens to the pool is aimed at hiding the model's errors.


def plain(_pool: SimulatedLoop) -> None:
    pass


def errors_given_back(pool: SimulatedLoop) -> None:
    """Someone answers only the checks that the model has right, and the others go to the next person."""
    checks = pool.run_until("check").due
    pool.answer(checks[~pool.is_wrong[checks]])


def errors_skipped(pool: SimulatedLoop) -> None:
    pool.skip(pool.some_wrong(pool.run_until("check").due))


def errors_deleted(pool: SimulatedLoop) -> None:
    pool.delete(pool.some_wrong(pool.run_until("check").due))


def right_texts_deleted(pool: SimulatedLoop) -> None:
    pool.run_until("close")
    pool.delete(np.flatnonzero(~pool.is_read & ~pool.is_wrong)[: ITEMS // 3])


def texts_edited(pool: SimulatedLoop) -> None:
    checks = pool.run_until("check").due
    pool.edit(pool.some_wrong(checks, 0.05), now_wrong=False)
    pool.edit(np.setdiff1d(np.flatnonzero(~pool.is_read), checks)[:200], now_wrong=True)


def wrong_texts_added(pool: SimulatedLoop) -> None:
    added = np.flatnonzero(~pool.is_read)[-300:]
    pool.is_counted[added], pool.is_wrong[added], pool.doubt[added] = False, True, 0
    pool.run_until("check")
    pool.is_counted[added] = True


def wrong_texts_held(pool: SimulatedLoop) -> None:
    """Someone holds much of what the model gets wrong while the checks are drawn, and then walks away."""
    pool.is_held[pool.some_wrong(np.flatnonzero(~pool.is_read))] = True
    while (step := pool.step()).stage == "teach":
        pool.answer(step.due)
    pool.is_held[:] = False


def easy_labels_uploaded(pool: SimulatedLoop) -> None:
    pool.answer(np.flatnonzero(~pool.is_wrong & ~pool.is_read)[:500])


def last_texts_skipped(pool: SimulatedLoop) -> None:
    pool.skip(pool.run_until("close").due)


def checks_changed_to_the_guess(pool: SimulatedLoop) -> None:
    pool.run_until("close")
    checks = np.concatenate([NO_ROWS, *(part.checks for part in pool.loop.parts)])
    pool.relabel(checks[pool.is_wrong[checks]], agrees=True)


def checks_corrected_afterwards(pool: SimulatedLoop) -> None:
    """People first make the model's mistake on half of its errors, and a reviewer corrects that once all is done."""
    is_shared = pool.is_wrong & (pool.generator.random(ITEMS) < 0.5)
    pool.is_wrong &= ~is_shared
    pool.run_until("done")
    pool.is_wrong |= is_shared
    pool.relabel(np.flatnonzero(is_shared & pool.is_read), agrees=False)
    pool.start_another()


def goal_made_stricter(pool: SimulatedLoop) -> None:
    pool.run_until("done")
    pool.goal = pool.goal.model_copy(update={"max_error": 0.03})
    pool.start_another()


def small_budget(pool: SimulatedLoop) -> None:
    pool.goal = pool.goal.model_copy(update={"max_answers": pool.generator.integers(FIRST_LABELS, ITEMS // 2)})


def _checks_that_differ(pool: SimulatedLoop) -> np.ndarray:
    """Each of two people picks the other class one time in ten. A guess is then wrong if both differ from it."""
    first, second = pool.is_wrong ^ (pool.generator.random((2, ITEMS)) < SLIP)
    pool.first_differs, pool.is_wrong = first, first & second
    checks = pool.run_until("check").due
    pool.answer(checks)
    pool.awaits_second_look[checks] = first[checks]
    assert pool.step().stage == "check" or not first[checks].any()
    return checks[first[checks]]


def second_looks(pool: SimulatedLoop) -> None:
    pool.look_again(_checks_that_differ(pool))
    pool.first_differs[:] = False  # A later sample gets its second looks too.


def colleague_leaves(pool: SimulatedLoop) -> None:
    """They go after half of the second looks."""
    pool.look_again(_checks_that_differ(pool)[::2])
    pool.awaits_second_look[:] = False


def llm_sure_and_wrong_of_a_class(pool: SimulatedLoop) -> None:
    """No label has yet shown the model that habit, so it is surest of the texts that the LLM has all wrong."""
    is_of_class = ~pool.is_read & (pool.generator.random(ITEMS) < 0.04)
    pool.is_wrong[is_of_class], pool.doubt[is_of_class] = True, 0


CASES = [
    plain,
    errors_given_back,
    errors_skipped,
    errors_deleted,
    right_texts_deleted,
    texts_edited,
    wrong_texts_added,
    wrong_texts_held,
    easy_labels_uploaded,
    last_texts_skipped,
    checks_changed_to_the_guess,
    checks_corrected_afterwards,
    goal_made_stricter,
    small_budget,
    second_looks,
    colleague_leaves,
    llm_sure_and_wrong_of_a_class,
]


def simulate(kind: str, case: Callable[[SimulatedLoop], None], loops: int, loosened_by: float = 1) -> tuple[int, float]:
    """Return how many of the loops broke the bound, and the model's mean share of the pool."""
    outcomes = []
    first_seed = CASES.index(case) * loops  # Each case has luck of its own, so their counts may be added up.
    for seed in range(first_seed, first_seed + loops):
        pool = SimulatedLoop(kind, seed, loosened_by)
        case(pool)
        outcomes.append(pool.finish())
    broken, shares = zip(*outcomes, strict=True)
    return sum(broken), float(np.mean(shares))
