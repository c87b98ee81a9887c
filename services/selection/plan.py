"""Decide what a request means for a pool. This is quick, so the API does it too, and refuses what cannot work."""

from dataclasses import dataclass

import numpy as np

from entropick.services.errors import InvalidError, Notice, listed
from entropick.services.footprint import JUDGING_CELL_BYTES, RANKING_CELL_BYTES, check_score_size
from entropick.services.items import Split
from entropick.services.options import Purpose, SelectionOptions
from entropick.services.selection.scorer_choice import ScorerChoice, choose_scorer
from entropick.services.settings import Settings
from entropick.services.store.snapshots import NO_LABEL, Snapshot
from entropick.services.strategies.registry import STRATEGIES
from entropick.services.text.word_keys import distinct


@dataclass(frozen=True)
class Plan:
    snapshot: Snapshot  # without the candidates' labels
    rows: np.ndarray  # what may be picked
    pruning: bool
    purpose: Purpose
    strategy: str
    automatic: bool
    balance: bool
    scorer: ScorerChoice | None  # None where neither scores nor vectors are needed
    scores: bool
    strategy_reason: str
    notices: list[Notice]

    @property
    def reason(self) -> str:
        if self.scorer is None:
            return self.strategy_reason
        if self.scores:
            return f"{self.strategy_reason} {self.scorer.reason}"
        vectors = f"the {self.scorer.options.kind} scorer's embeddings" if self.scorer.embeds else "TF-IDF"
        return f"{self.strategy_reason} Texts are compared by {vectors}."


def can_learn(snapshot: Snapshot, rows: np.ndarray) -> bool:
    """Whether these rows have two classes, and on more than one text."""
    return bool(len(rows) and np.ptp(snapshot.labels[rows]) and np.ptp(snapshot.text_hashes[rows]))


def eligible_rows(plan: Plan, options: SelectionOptions, excluded: np.ndarray) -> np.ndarray:
    """The rows that may be picked, in the seeded order that breaks ties."""
    snapshot = plan.snapshot
    rows = snapshot.shuffled(plan.rows[~np.isin(plan.rows, excluded)], options.seed)
    if options.duplicates == "drop":
        taken = rows[:0] if plan.pruning else snapshot.rows(Split.TRAIN)
        firsts = distinct(snapshot.text_hashes[np.r_[taken, rows]])[0] - len(taken)
        rows = rows[firsts[firsts >= 0]]
    return rows


def make_plan(snapshot: Snapshot, options: SelectionOptions, settings: Settings) -> Plan:
    rows = snapshot.rows(Split.CANDIDATE)
    pruning = not len(rows) and (snapshot.came_plainly_labeled or options.purpose == "train")
    all_labeled = pruning or (len(rows) > 0 and bool((snapshot.labels[rows] != NO_LABEL).all()))
    purpose = options.purpose or ("train" if all_labeled else "label")
    snapshot = snapshot.without_candidate_labels()
    train_rows = snapshot.rows(Split.TRAIN)
    rows = train_rows if pruning else rows
    named = STRATEGIES.get(options.strategy)
    scorer = choose_scorer(snapshot, rows, options.model, settings, cnn_by_default=bool(named and named.from_paper))
    can_score = scorer.brought_probabilities or can_learn(snapshot, train_rows)

    notices = []
    name, reason = options.strategy, "The request named this strategy."
    if named is None:
        name, reason = auto_strategy(purpose, scorer, can_score=can_score)
    strategy = STRATEGIES[name]
    if named is None and not can_score and len(rows):
        notices.append(Notice("cold_start", reason))
    if scorer.options.kind != "provided" and not (named and named.from_paper) and not options.model:
        for column, has in snapshot.brought.items():
            if has[rows].any():
                notices.append(Notice("vectors_unused", f"Not every item has its {column}, so none was used."))
    if named and purpose not in named.good_for:
        detail = f"{name} tends to do worse than random for purpose {purpose}. Strategy auto follows the purpose."
        notices.append(Notice("strategy_poor_for_purpose", detail))

    balance = (strategy.balanced if options.balance is None else options.balance) and (can_score or named is not None)
    if (strategy.needs_model or balance) and not can_score:
        raise _two_classes_needed(snapshot, f"{name} with balance" if options.balance else name)
    if "committee" in strategy.needs and (pruning or scorer.brought_probabilities):
        detail = f"{name} trains a committee on the train items, so it can neither prune them nor use the items' own"
        raise InvalidError("committee_impossible", f"{detail} probabilities. Use margin, or another model.kind.")
    scores = can_score and (strategy.needs_model or strategy.likes_model or balance or options.model is not None)
    if scores and not scorer.brought_probabilities:
        taught = np.bincount(snapshot.labels[train_rows], minlength=len(snapshot.classes))
        if untaught := [snapshot.classes[number] for number in np.flatnonzero(taught == 0)]:
            detail = f"No train item is labeled {listed(untaught)}, so the model never predicts that: its recall is 0."
            notices.append(Notice("class_without_examples", detail))
    cell_bytes = JUDGING_CELL_BYTES if pruning or "committee" in strategy.needs else RANKING_CELL_BYTES
    classes = snapshot.pool.vector_shapes["probabilities"] if scorer.brought_probabilities else snapshot.classes
    scored = int((snapshot.splits != Split.SKIPPED).sum())
    check_score_size(settings, scored, len(classes) * scores, min(options.size, len(rows)), cell_bytes=cell_bytes)
    used = scorer if scores or "vectors" in strategy.needs else None
    return Plan(snapshot, rows, pruning, purpose, name, named is None, balance, used, scores, reason, notices)


def auto_strategy(purpose: Purpose, scorer: ScorerChoice, *, can_score: bool) -> tuple[str, str]:
    """The strategy and the reason. Similar embeddings mean alike texts; TF-IDF needs each word's weight settled."""
    spreading = "coverage" if scorer.embeds else "variance_reduction"
    if not can_score:
        return spreading, "Cold start: a model needs labels of two classes, so this batch covers the pool's topics."
    if purpose == "train":
        return "teaching", "The picks will train a model on their own, so they are confident, balanced and varied."
    return spreading, "The picks will join your labels, so they are spread over the items that the model is unsure of."


def _two_classes_needed(snapshot: Snapshot, what: str) -> InvalidError:
    taught = [snapshot.classes[number] for number in np.unique(snapshot.labels[snapshot.rows(Split.TRAIN)])]
    found = f"only {listed(taught)}" if len(taught) == 1 else "one text" if taught else "no labels"
    return InvalidError(
        "two_classes_needed",
        f"{what} needs train items of at least two classes, and this pool's have {found}. Label more items, or use "
        "strategy auto, which can start without labels."
        + (
            " To use the items' own probabilities, set model.kind to provided."
            if snapshot.brought["probabilities"].any()
            else ""
        ),
    )
