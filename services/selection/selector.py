"""Carry out a plan: score the candidates, filter them, and let the strategy pick."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from entropick.services.errors import Notice
from entropick.services.items import Split
from entropick.services.options import SelectionOptions
from entropick.services.selection.plan import Plan, eligible_rows
from entropick.services.selection.scoring import Scored, committee_votes, score_plan, settle, vector_space
from entropick.services.store.classes import fold
from entropick.services.strategies.balance import pick_balanced
from entropick.services.strategies.candidates import Candidates, Pick
from entropick.services.strategies.registry import STRATEGIES
from entropick.services.text.near_duplicates import repeats
from entropick.services.training.calibration import SUSPECT, doubt_labels
from entropick.services.training.workbench import Workbench

COMMITTEE_CANDIDATES = 20_000


@dataclass(frozen=True)
class Choice:
    plan: Plan  # as it was carried out
    scored: Scored
    picks: np.ndarray  # positions in the plan's rows, the best first

    @property
    def rows(self) -> np.ndarray:
        return self.plan.rows[self.picks]


def choose(
    bench: Workbench, plan: Plan, options: SelectionOptions, excluded: Iterable[int] = (), *, fill: bool = False
) -> Choice:
    """With `fill`, near-duplicates make up a batch that would otherwise be short."""
    plan = settle(bench, plan)
    scored, strategy = score_plan(bench, plan), STRATEGIES[plan.strategy]
    with bench.corpus.progress.stage("selecting", 0.9):
        position_of = np.zeros(len(plan.snapshot.labels), int)
        position_of[plan.rows] = np.arange(len(plan.rows))
        positions = position_of[eligible_rows(plan, options, np.fromiter(excluded, int))]
        labels = _usable_labels(plan, scored)
        if labels is not None and not strategy.from_paper:
            everyone = position_of[plan.snapshot.shuffled(plan.rows, 0)]
            doubt = doubt_labels(scored.scores.logits[everyone], labels[everyone])
            suspect = np.isin(positions, everyone[doubt.wrong > SUSPECT])
            positions = positions[~suspect]
            if suspect.any():
                detail = f"{suspect.sum()} items whose label looks wrong were left out. An audit lists such items."
                plan = replace(plan, notices=[*plan.notices, Notice("suspects_left_out", detail)])
        if labels is None and plan.pruning and scored.model:
            detail = "The items' probabilities do not name their labels' classes, so the labels were not used."
            plan = replace(plan, notices=[*plan.notices, Notice("classes_differ", detail)])
        # A text with no known word has scores that say nothing, so it only fills what the others leave.
        known = scored.scores.known[positions] if strategy.needs_model else np.ones(len(positions), bool)
        positions, spares = positions[known], positions[~known]
        votes = None
        if "committee" in strategy.needs and plan.scorer and len(positions):
            positions = positions[: max(COMMITTEE_CANDIDATES, 2 * options.size)]
            votes = committee_votes(bench, plan, plan.scorer, plan.rows[positions])
        train = plan.snapshot.rows(Split.TRAIN)
        candidates = Candidates(
            logits=scored.scores.logits[positions],
            rows=plan.rows[positions],
            vectors=vector_space(bench, plan),
            labeled=plan.snapshot.shuffled(train, options.seed)
            if plan.purpose == "label" and not plan.pruning
            else train[:0],
            votes=votes,
            labels=None if labels is None else labels[positions],
            max_share=options.max_share,
            seed=options.seed,
        )
        pick = partial(pick_balanced, strategy.pick) if plan.balance and not strategy.balances_itself else strategy.pick
        size = min(options.size, len(candidates))
        if strategy.from_paper or (options.duplicates == "keep" and not plan.automatic):
            picks = np.r_[positions[pick(candidates, size)] if size else positions, spares]
        else:
            repeated = partial(repeats, bench.corpus.words)
            fresh, twins = _pick_varied(pick, candidates, size, repeated)
            picks = np.r_[positions[fresh], spares[: 2 * (options.size - len(fresh))]]
            late = repeated(plan.rows[picks]) if len(picks) > len(fresh) else np.zeros(len(picks), bool)
            extra = np.r_[positions[twins], picks[late]] if fill or options.duplicates == "keep" else picks[:0]
            picks = np.r_[picks[~late], extra]
        return Choice(plan, scored, picks[: options.size])


def _usable_labels(plan: Plan, scored: Scored) -> np.ndarray | None:
    """When pruning, the labels as columns of the logits. None if the two do not name the same classes."""
    if not plan.pruning or not scored.scores.logits.size:
        return None
    columns = {fold(name): column for column, name in enumerate(scored.classes)}
    labels = np.array([columns.get(fold(name), -1) for name in plan.snapshot.classes])[plan.snapshot.labels[plan.rows]]
    return labels if labels.min() >= 0 else None


def _pick_varied(
    pick: Pick, candidates: Candidates, size: int, repeated: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `size` picks of which none is a near-duplicate of another, and those that were passed over."""
    fresh = twins = np.empty(0, int)
    left, growth = np.arange(len(candidates)), 1
    while len(fresh) < size and len(left):
        wanted = min((size - len(fresh)) * growth, len(left))
        tried = left[pick(candidates.take(left).after(candidates.rows[fresh]), wanted)]
        twin = repeated(candidates.rows[np.r_[fresh, tried]])[len(fresh) :]
        fresh, twins, growth = np.r_[fresh, tried[~twin]], np.r_[twins, tried[twin]], 3 * growth
        left = left[~np.isin(left, tried)]
    return fresh[:size], twins
