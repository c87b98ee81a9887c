"""Splits for judging the picks that a selection has already made."""

import numpy as np

from entropick.services.errors import InvalidError, Notice
from entropick.services.evaluation.splits import (
    Splits,
    no_labels_to_reveal,
    unseen_rows,
)
from entropick.services.items import Split
from entropick.services.lessons import standard_lesson
from entropick.services.options import ModelOptions, SelectionOptions
from entropick.services.selection.plan import Plan, eligible_rows, make_plan
from entropick.services.store import items
from entropick.services.store.database import Store
from entropick.services.store.snapshots import NO_LABEL, Snapshot


def check_picks_can_be_evaluated(snapshot: Snapshot, plan: Plan, options: SelectionOptions) -> None:
    unlabeled = int((snapshot.labels[plan.rows] == NO_LABEL).sum())
    if unlabeled or not len(plan.rows):
        raise no_labels_to_reveal(snapshot, len(plan.rows), unlabeled)
    available = len(eligible_rows(plan, options, np.empty(0, int))) - len(set(options.exclude))
    if len(np.unique(snapshot.labels[np.r_[plan.rows, snapshot.rows(Split.TRAIN)]])) < 2:
        raise InvalidError("too_few_labels", "An evaluation needs labeled items of two classes.")
    if not len(_measuring_rows(plan, options)) and available - options.size < 2:
        raise InvalidError(
            "too_few_labels",
            "The pool has no validation items, and this size leaves no candidates to stand in for them. Pick fewer, "
            "or add items with split validation.",
        )


def _measuring_rows(plan: Plan, options: SelectionOptions) -> np.ndarray:
    if plan.pruning:
        return plan.snapshot.rows(Split.VALIDATION)
    return standard_lesson(plan.snapshot, (options.model or ModelOptions()).seed).validation_rows


def _split_around(
    snapshot: Snapshot, plan: Plan, options: SelectionOptions, offered: np.ndarray, picks: np.ndarray
) -> tuple[Splits, list[Notice]]:
    """Splits for judging picks that are already made, from the `offered` rows."""
    validation, notices = _measuring_rows(plan, options), []
    if not len(validation):
        hashes = snapshot.text_hashes
        rest = snapshot.shuffled(offered[~np.isin(offered, picks)], options.seed, 1, 1)
        validation = rest[np.argsort(np.isin(hashes[rest], hashes[picks]), kind="stable")][
            : max(1, min(len(offered) // 6, len(rest) // 2))
        ]
        detail = "The pool has no validation items, so some that were not picked stand in, which can bias the result."
        notices.append(Notice("validation_from_leftovers", f"{detail} A separate evaluation has no such bias."))
    train = np.empty(0, int) if plan.pruning else np.setdiff1d(snapshot.rows(Split.TRAIN), validation)
    candidates = np.setdiff1d(offered, validation)
    return Splits(train, unseen_rows(snapshot, validation, np.r_[train, candidates]), candidates), notices


def splits_for_selection(
    store: Store, snapshot: Snapshot, selection: SelectionOptions, picks: np.ndarray
) -> tuple[Splits, list[Notice]]:
    plan = make_plan(snapshot, selection, store.settings)
    with store.read() as connection:
        excluded = items.positions_of(connection, snapshot.pool.key, selection.exclude)
    offered = eligible_rows(plan, selection, np.array(list(excluded.values()), int))
    return _split_around(snapshot, plan, selection, offered, picks)
