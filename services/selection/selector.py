"""Carry out a plan: score the candidates, filter them, and let the strategy pick."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from entropick.services.items import Split
from entropick.services.options import ModelOptions, SelectionOptions
from entropick.services.scoring.metrics import measure
from entropick.services.scoring.scores import Scores
from entropick.services.selection.balance import pick_balanced
from entropick.services.selection.candidates import Candidates
from entropick.services.selection.plan import Plan
from entropick.services.selection.strategies import STRATEGIES
from entropick.services.training.lessons import fold_lessons, standard_lesson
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


def eligible(plan: Plan, options: SelectionOptions, excluded: np.ndarray) -> np.ndarray:
    """Positions in the plan's rows that may be picked, in the seeded order that breaks ties."""
    snapshot = plan.snapshot
    rows = snapshot.shuffled(plan.rows[~np.isin(plan.rows, excluded)], options.seed)
    if options.duplicates == "drop":
        if not plan.pruning:
            rows = rows[~np.isin(snapshot.text_hashes[rows], snapshot.text_hashes[snapshot.rows(Split.TRAIN)])]
        rows = rows[np.sort(np.unique(snapshot.text_hashes[rows], return_index=True)[1])]
    return np.searchsorted(plan.rows, rows)


def pick(plan: Plan, options: SelectionOptions, scores: Scores, positions: np.ndarray) -> np.ndarray:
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
