"""Decide what a request means for a pool. This is quick, so the API does it too, and refuses what cannot work."""

from dataclasses import dataclass

import numpy as np

from entropick.services.errors import InvalidError, Notice, listed
from entropick.services.items import Split
from entropick.services.options import ModelOptions, Purpose, SelectionOptions
from entropick.services.selection.strategies import STRATEGIES
from entropick.services.store.snapshots import NO_LABEL, Snapshot


@dataclass(frozen=True)
class Plan:
    snapshot: Snapshot  # without the candidates' labels
    rows: np.ndarray  # what may be picked
    pruning: bool
    purpose: Purpose
    strategy: str
    balance: bool
    model: ModelOptions | None
    reason: str
    notices: list[Notice]


def can_learn(snapshot: Snapshot, rows: np.ndarray) -> bool:
    """Whether these rows have two classes, and on more than one text."""
    return bool(len(rows) and np.ptp(snapshot.labels[rows]) and np.ptp(snapshot.text_hashes[rows]))


def eligible_rows(plan: Plan, options: SelectionOptions, excluded: np.ndarray) -> np.ndarray:
    """The rows that may be picked, in the seeded order that breaks ties."""
    snapshot = plan.snapshot
    rows = snapshot.shuffled(plan.rows[~np.isin(plan.rows, excluded)], options.seed)
    if options.duplicates == "drop":
        if not plan.pruning:
            rows = rows[~np.isin(snapshot.text_hashes[rows], snapshot.text_hashes[snapshot.rows(Split.TRAIN)])]
        rows = rows[np.sort(np.unique(snapshot.text_hashes[rows], return_index=True)[1])]
    return rows


def make_plan(snapshot: Snapshot, options: SelectionOptions) -> Plan:
    rows = snapshot.rows(Split.CANDIDATE)
    pruning = not len(rows) and (snapshot.came_plainly_labeled or options.purpose == "train")
    all_labeled = pruning or (len(rows) > 0 and bool((snapshot.labels[rows] != NO_LABEL).all()))
    purpose = options.purpose or ("train" if all_labeled else "label")
    snapshot = snapshot.without_candidate_labels()
    train_rows = snapshot.rows(Split.TRAIN)
    taught = [snapshot.classes[number] for number in np.unique(snapshot.labels[train_rows])]
    learnable = can_learn(snapshot, train_rows)

    notices = []
    strategy, reason = options.strategy, "The request named this strategy."
    if strategy == "auto":
        strategy, reason = _choose(purpose, learnable)
        if not learnable and len(train_rows if pruning else rows):
            notices.append(Notice("cold_start", reason))
    elif purpose not in STRATEGIES[strategy].good_for:
        detail = f"{strategy} tends to do worse than random for purpose {purpose}. Strategy auto follows the purpose."
        notices.append(Notice("strategy_poor_for_purpose", detail))

    balance = STRATEGIES[strategy].balanced if options.balance is None else options.balance
    balance = balance and (learnable or options.strategy != "auto")
    needs_model = STRATEGIES[strategy].needs_model or balance
    if needs_model and not learnable:
        found = f"only {listed(taught)}" if len(taught) == 1 else "one text" if taught else "no labels"
        raise InvalidError(
            "two_classes_needed",
            f"{strategy}{' with balance' if balance else ''} needs train items of at least two classes, and this "
            f"pool's have {found}. Label more items, or use strategy auto, which can start without labels.",
        )
    model = None
    if learnable and (needs_model or options.model is not None):
        model = (options.model or ModelOptions()).model_copy(update={"kind": "cnn"})
        if untaught := [name for name in snapshot.classes if name not in taught]:
            detail = f"No train item is labeled {listed(untaught)}, so the model never predicts that: its recall is 0."
            notices.append(Notice("class_without_examples", detail))
    return Plan(snapshot, train_rows if pruning else rows, pruning, purpose, strategy, balance, model, reason, notices)


def _choose(purpose: Purpose, learnable: bool) -> tuple[str, str]:
    if not learnable:
        return "random", "Cold start: a model needs labels of two classes, so this batch is a random draw."
    if purpose == "train":
        return "confident", "The picks will train a model on their own, and confident, balanced items teach it most."
    return "max_entropy", "The picks will join the labels that exist, and uncertain items add most to those."
