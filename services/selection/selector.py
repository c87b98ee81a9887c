"""Carry out a plan: score the candidates, filter them, and let the strategy pick."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from entropick.services.lessons import fold_lessons, standard_lesson
from entropick.services.options import ModelOptions, SelectionOptions
from entropick.services.scoring.metrics import measure
from entropick.services.scoring.scores import Scores
from entropick.services.selection.balance import pick_balanced
from entropick.services.selection.candidates import Candidates
from entropick.services.selection.plan import Plan, eligible_rows
from entropick.services.selection.strategies import STRATEGIES
from entropick.services.training.workbench import Workbench

FOLDS = 3


@dataclass(frozen=True)
class Scored:
    """Scores for a plan's rows, and the model behind them."""

    scores: Scores
    model: dict[str, Any] | None


def score_plan(bench: Workbench, plan: Plan) -> Scored:
    if plan.model is None or not len(plan.rows):
        return Scored(Scores(np.empty((len(plan.rows), 0)), np.ones(len(plan.rows), bool)), None)
    if plan.pruning:
        return _score_out_of_fold(bench, plan, plan.model)
    model, reused = bench.model(standard_lesson(plan.snapshot, plan.model.seed), plan.model)
    return Scored(bench.scores(model, plan.rows), model.describe() | {"reused": reused})


def _score_out_of_fold(bench: Workbench, plan: Plan, options: ModelOptions) -> Scored:
    """Each item is scored by a model that did not train on it. The first of these stands for them all."""
    snapshot = plan.snapshot
    scores = Scores(np.empty((len(plan.rows), len(snapshot.classes)), np.float32), np.empty(len(plan.rows), bool))
    lessons = fold_lessons(snapshot, plan.rows, FOLDS, options.seed)
    described = []
    for done, lesson in enumerate(lessons):
        with bench.corpus.progress.stage("training", 0.95 / (len(lessons) - done)):
            model, reused = bench.model(lesson, options)
            fold = bench.scores(model, lesson.validation_rows)
        positions = np.searchsorted(plan.rows, lesson.validation_rows)
        scores.logits[positions], scores.known[positions] = fold.logits, fold.known
        described.append(model.describe() | {"reused": reused})
    quality = measure(scores.logits.argmax(axis=1), snapshot.labels[plan.rows], snapshot.classes)
    overall = {f"validation_{name}": value for name, value in vars(quality).items()}
    return Scored(scores, described[0] | overall | {"validation_items": len(plan.rows), "folds": len(lessons)})


@dataclass(frozen=True)
class Choice:
    scored: Scored
    picks: np.ndarray  # positions in the plan's rows, the best first


def choose(bench: Workbench, plan: Plan, options: SelectionOptions, excluded: Iterable[int] = ()) -> Choice:
    scored = score_plan(bench, plan)
    with bench.corpus.progress.stage("selecting", 0.9):
        positions = np.searchsorted(plan.rows, eligible_rows(plan, options, np.fromiter(excluded, int)))
        return Choice(scored, _pick(plan, options, scored.scores, positions))


def _pick(plan: Plan, options: SelectionOptions, scores: Scores, positions: np.ndarray) -> np.ndarray:
    """The picks among the eligible `positions`, the best first."""
    strategy = STRATEGIES[plan.strategy]
    # A text with no known word has scores that say nothing, so it only fills what the others leave.
    known = scores.known[positions] if strategy.needs_model else np.ones(len(positions), bool)
    ranked, size = positions[known], min(options.size, int(known.sum()))
    if size:
        labels = plan.snapshot.labels[plan.rows[ranked]] if plan.pruning else None
        candidates = Candidates(scores.logits[ranked], labels, options.max_share)
        ranked = ranked[
            pick_balanced(strategy.pick, candidates, size) if plan.balance else strategy.pick(candidates, size)
        ]
    return np.r_[ranked, positions[~known][: options.size - size]]
