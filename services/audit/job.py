"""The audit job."""

from dataclasses import asdict
from typing import Any

import numpy as np

from entropick.services.audit.requests import audit_scorer, audited_rows
from entropick.services.errors import Notice, listed
from entropick.services.lessons import fold_lessons
from entropick.services.options import AuditOptions, ModelOptions
from entropick.services.selection.plan import can_learn
from entropick.services.selection.scoring import usable_scorer
from entropick.services.store import items
from entropick.services.store.parts import Outcome
from entropick.services.store.snapshots import Snapshot
from entropick.services.text.near_duplicates import group_numbers
from entropick.services.training.calibration import SUSPECT, doubt_labels
from entropick.services.training.workbench import Workbench, audit_folds

MOST_GROUPS = 1000
WEAK_AGREEMENT = 0.75


def run_audit(bench: Workbench, snapshot: Snapshot, request: dict[str, Any]) -> Outcome:
    options = AuditOptions.model_validate(request["options"])
    rows, _ = audited_rows(snapshot)
    result: dict[str, Any] = {"ids": [], "items": [], "audited": 0, "suspects": 0, "agreement": None, "scorer": None}
    notices = [Notice("two_classes_needed", "Labels are only checked once two classes have some.")]
    if can_learn(snapshot, rows):
        scorer, notices = usable_scorer(bench, audit_scorer(snapshot, options, bench.corpus.settings), rows)
        result = _rank_labels(bench, snapshot, scorer.options, options.size, notices) | {"scorer": scorer.options.kind}
    with bench.corpus.progress.stage("grouping", 0.9):
        groups = _near_duplicate_groups(bench, snapshot)
    if len(groups) > MOST_GROUPS:
        notices.append(Notice("groups_cut", f"Only the {MOST_GROUPS} largest of {len(groups)} groups are listed."))
    with bench.store.read() as connection:
        group_ids = [
            items.column_at(connection, bench.pool.key, "id", group.tolist()) for group in groups[:MOST_GROUPS]
        ]
    return Outcome(
        result
        | {
            "near_duplicates": group_ids,
            "pool_version": snapshot.version,
            "warnings": [asdict(notice) for notice in notices],
            "timings": bench.corpus.progress.timings,
        }
    )


def out_of_fold_logits(bench: Workbench, snapshot: Snapshot, options: ModelOptions) -> tuple[np.ndarray, np.ndarray]:
    """The labeled rows, and for each the logits of a model that did not train on it."""
    rows, validation = audited_rows(snapshot)
    scores, trained = bench.scratch().out_of_fold(
        fold_lessons(snapshot, rows, audit_folds(options), options.seed), options
    )
    return np.r_[rows, validation], np.r_[scores.logits, bench.scores(trained[0][0], validation).logits]


def _rank_labels(
    bench: Workbench, snapshot: Snapshot, options: ModelOptions, size: int, notices: list[Notice]
) -> dict[str, Any]:
    rows, logits = out_of_fold_logits(bench, snapshot, options)
    by_content = np.lexsort((snapshot.id_hashes[rows], snapshot.text_hashes[rows]))
    rows, labels = rows[by_content], snapshot.labels[rows[by_content]]
    doubt = doubt_labels(logits[by_content], labels)
    order = np.argsort(-doubt.wrong, kind="stable")[:size].tolist()
    with bench.store.read() as connection:
        ids = items.column_at(connection, bench.pool.key, "id", rows[order].tolist())
        alone = items.column_at(connection, bench.pool.key, "id", rows[~doubt.judged][:100].tolist())
    if alone:
        detail = f"No other item teaches the label of {listed(alone)}, so it cannot be checked. Is it a typo?"
        notices.append(Notice("label_unchecked", detail))
    agreement = float(np.mean(doubt.probabilities.argmax(axis=1) == labels))
    if agreement < WEAK_AGREEMENT:
        detail = f"The model agrees with only {agreement:.0%} of the labels, so trust the ranking more than the count."
        notices.append(Notice("weak_model", detail))
    ranked = [
        {
            "id": item_id,
            "rank": rank,
            "label": snapshot.classes[labels[position]],
            "predicted_label": snapshot.classes[doubt.probabilities[position].argmax()],
            "confidence": float(doubt.probabilities[position].max()),
            "wrong_probability": float(doubt.wrong[position]),
            "suspect": bool(doubt.wrong[position] > SUSPECT),
        }
        for rank, (item_id, position) in enumerate(zip(ids, order, strict=True), 1)
    ]
    return {
        "ids": ids,
        "items": ranked,
        "audited": len(rows),
        "agreement": agreement,
        "suspects": int((doubt.wrong > SUSPECT).sum()),
    }


def _near_duplicate_groups(bench: Workbench, snapshot: Snapshot) -> list[np.ndarray]:
    """Rows, the largest group first."""
    rows = snapshot.shuffled(np.flatnonzero(~snapshot.blank), 0)
    if not len(rows):
        return []
    numbers = group_numbers(bench.corpus.words, rows)
    grouped = np.flatnonzero(np.bincount(numbers)[numbers] > 1)
    grouped = grouped[np.argsort(numbers[grouped], kind="stable")]
    groups = np.split(rows[grouped], np.flatnonzero(np.diff(numbers[grouped])) + 1)
    return sorted((np.sort(group) for group in groups if len(group)), key=lambda group: -len(group))
