"""Carry out a plan: score the candidates, filter them, and let the strategy pick.

In this module, a position is an index into the plan's `rows`, and so into its scores.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from entropick.prediction.words import Words

from ..dataset.snapshot import NO_LABEL, NO_ROWS
from ..dataset.training_sets import make_training_set
from ..errors import Notice, counted
from ..items import Split
from ..models.label_noise import SUSPECT, doubt_labels
from ..models.trainer import Trainer
from ..strategies.balance import pick_balanced
from ..strategies.candidates import Candidates, PickFunction
from ..strategies.shortlists import LABELED_KEPT
from ..text.near_duplicates import find_repeats, repeats_any
from ..text.tfidf import plain_tfidf
from .plan import Plan, confirm_plan
from .scoring import Scored, committee_votes, likeness_to_target, score_plan, vector_space

COMMITTEE_CANDIDATES = 20_000
# A batch with so many near-duplicates shows that the pool is made from templates.
TEMPLATED_FRACTION, LEAST_TEMPLATED, MOST_TEMPLATES = 0.3, 5, 1000


@dataclass(frozen=True)
class Picks:
    plan: Plan  # as it was carried out
    scored: Scored
    positions: np.ndarray  # the best first
    warnings: list[Notice]

    @property
    def rows(self) -> np.ndarray:
        return self.plan.rows[self.positions]


def pick(trainer: Trainer, plan: Plan, excluded_rows: np.ndarray = NO_ROWS, *, fill: bool = False) -> Picks:
    """Pick the plan's batch. With `fill`, near-duplicates are added when too few distinct texts remain."""
    plan = confirm_plan(plan, trainer.corpus)
    scored = score_plan(trainer, plan)
    with trainer.corpus.progress.stage("selecting", 0.9):
        eligible = _positions_of(plan, plan.eligible_rows(excluded_rows))
        labels = _labels_for_pruning(plan, scored)
        eligible, warnings = _without_suspects(plan, scored, labels, eligible)

        # A text with no known word has scores that say nothing, so it only fills what the others leave.
        is_ranked = scored.scores.known[eligible] if plan.strategy.needs_model else np.ones(len(eligible), bool)
        ranked, spares = eligible[is_ranked], eligible[~is_ranked]
        if "committee" in plan.strategy.needs:
            ranked = ranked[: max(COMMITTEE_CANDIDATES, 2 * plan.options.size)]
        candidates = _candidates(trainer, plan, scored, labels, ranked)

        keeps_duplicates = plan.options.duplicates == "keep"
        if plan.strategy.from_paper or plan.target or (keeps_duplicates and plan.options.strategy != "auto"):
            size = min(plan.options.size, len(candidates))
            positions = np.r_[ranked[_pick_function(plan)(candidates, size)], spares] if size else spares
        else:
            positions, repeats = _pick_distinct(plan, candidates, ranked, spares, trainer.corpus.words)
            if fill or keeps_duplicates:
                positions = np.r_[positions, repeats]
        return Picks(plan, scored, positions[: plan.options.size], [*plan.warnings, *warnings])


def _positions_of(plan: Plan, rows: np.ndarray) -> np.ndarray:
    position_of_row = np.zeros(len(plan.snapshot.labels), int)
    position_of_row[plan.rows] = np.arange(len(plan.rows))
    return position_of_row[rows]


def _labels_for_pruning(plan: Plan, scored: Scored) -> np.ndarray | None:
    """When pruning, give the labels as memberships in the logits' columns, or None if some class has no column."""
    if not plan.pruning or not scored.scores.logits.size:
        return None
    memberships = plan.snapshot.memberships(plan.rows)
    positions = plan.snapshot.positions_of_classes(scored.classes)  # (columns,)
    labels = memberships[:, positions] & (positions != NO_LABEL)
    return labels if labels.sum() == memberships.sum() else None


def _without_suspects(
    plan: Plan, scored: Scored, labels: np.ndarray | None, positions: np.ndarray
) -> tuple[np.ndarray, list[Notice]]:
    """When pruning, leave out the items whose labels look wrong. The paper's strategies have no such filter."""
    if labels is None and plan.pruning and scored.model:
        detail = "The items' probabilities do not name their labels' classes, so the labels were not used."
        return positions, [Notice("classes_differ", detail)]
    if labels is None or plan.strategy.from_paper:
        return positions, []
    by_content = _positions_of(plan, plan.snapshot.shuffled(plan.rows, 0))  # The file's order must not show.
    doubt = doubt_labels(scored.task, scored.scores.logits[by_content], labels[by_content])
    is_suspect = np.isin(positions, by_content[doubt.wrong > SUSPECT]) & ~plan.snapshot.settled[plan.rows[positions]]
    detail = f"The picks leave out {counted(int(is_suspect.sum()), 'text')} whose label looks wrong."
    warnings = [Notice("suspects_left_out", detail, count=is_suspect.sum())] if is_suspect.any() else []
    return positions[~is_suspect], warnings


def _candidates(
    trainer: Trainer, plan: Plan, scored: Scored, labels: np.ndarray | None, positions: np.ndarray
) -> Candidates:
    rows = plan.rows[positions]
    votes = None
    if "committee" in plan.strategy.needs and plan.scorer and len(rows):
        votes = committee_votes(trainer, plan, plan.scorer.estimator, rows)
    labeled_rows, examples = NO_ROWS, None
    if plan.aim.joins_labels and not plan.pruning:
        labeled_rows = plan.snapshot.shuffled(plan.snapshot.rows(Split.TRAIN), plan.options.seed)
        examples = make_training_set(plan.snapshot, labeled_rows[-LABELED_KEPT:])
    uses_suggestions = plan.uses_scores and plan.scorer is not None and plan.scorer.estimator.inputs.uses_suggestions
    needs_likeness = plan.target and not plan.strategy.from_paper
    logits = scored.scores.logits[positions]
    return Candidates(
        logits=logits,
        rows=rows,
        vectors=vector_space(trainer.corpus, plan, dense=plan.uses_embeddings),
        meanings=vector_space(trainer.corpus, plan, dense=True),
        features=None if plan.uses_embeddings else partial(plain_tfidf, trainer.corpus),
        labeled_rows=labeled_rows,
        examples=examples,
        suggestions=plan.snapshot.suggestions[rows] if uses_suggestions else None,
        votes=votes,
        labels=None if labels is None else scored.task.main_classes(logits, labels[positions]),
        uncertain_fraction=plan.options.max_share,
        wants_balance=plan.balance,
        seed=plan.options.seed,
        task=scored.task,
        likeness=likeness_to_target(trainer.corpus, plan, scored)[positions] if needs_likeness else None,
        reads_since_find=plan.reads_since_find,
    )


def _pick_function(plan: Plan) -> PickFunction:
    if plan.balance and not plan.strategy.balances_itself:
        return partial(pick_balanced, plan.strategy.pick)
    return plan.strategy.pick


def _pick_distinct(
    plan: Plan, candidates: Candidates, ranked: np.ndarray, spares: np.ndarray, words: Words
) -> tuple[np.ndarray, np.ndarray]:
    """Return picks of which none is a near-duplicate of another, and the near-duplicates that were passed over."""
    size = plan.options.size
    distinct, repeats = _pick_until_distinct(_pick_function(plan), candidates, min(size, len(candidates)), words)
    picks, repeats = ranked[distinct], ranked[repeats]
    spares = spares[: 2 * (size - len(picks))]
    if not len(spares):
        return picks, repeats
    picks = np.r_[picks, spares]
    is_repeat = find_repeats(words, plan.rows[picks])
    return picks[~is_repeat], np.r_[repeats, picks[is_repeat]]


def _pick_until_distinct(
    pick_function: PickFunction, candidates: Candidates, size: int, words: Words
) -> tuple[np.ndarray, np.ndarray]:
    """Ask for larger batches until `size` picks are no near-duplicates of each other. They index `candidates`."""
    distinct = repeats = NO_ROWS
    remaining = np.arange(len(candidates))
    oversampling = 1
    while len(distinct) < size and len(remaining):
        count = min((size - len(distinct)) * oversampling, len(remaining))
        untried = candidates.take(remaining).after_labeling(candidates.rows[distinct])
        tried = remaining[pick_function(untried, count)]
        is_repeat = find_repeats(words, candidates.rows[np.r_[distinct, tried]])[len(distinct) :]
        distinct = np.r_[distinct, tried[~is_repeat]]
        repeats = np.r_[repeats, tried[is_repeat]]
        remaining = remaining[~np.isin(remaining, tried)]
        if is_repeat.sum() < max(len(tried) * TEMPLATED_FRACTION, LEAST_TEMPLATED) or len(distinct) > MOST_TEMPLATES:
            oversampling *= 3
            continue
        # The pool is full of some template. Its copies are all set aside now, or the strategy would rank them all.
        is_copy = repeats_any(words, candidates.rows[remaining], candidates.rows[distinct])
        repeats, remaining = np.r_[repeats, remaining[is_copy]], remaining[~is_copy]
        oversampling *= 1 if is_copy.mean() > TEMPLATED_FRACTION else 3
    return distinct[:size], repeats
