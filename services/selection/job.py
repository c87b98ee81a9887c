"""The selection job, from its stored request to its result."""

from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

import numpy as np

from entropick.services.errors import Notice, listed, quoted
from entropick.services.options import SelectionOptions
from entropick.services.runtime import scoring_device
from entropick.services.scoring.probabilities import entropy, probabilities
from entropick.services.scoring.scores import Scores
from entropick.services.selection.plan import Plan, make_plan
from entropick.services.selection.profile import profile
from entropick.services.selection.scoring import Scored
from entropick.services.selection.selector import Choice, choose
from entropick.services.selection.stopping import report_round
from entropick.services.store import items, reservations
from entropick.services.store.locks import exclusively
from entropick.services.store.snapshots import Snapshot
from entropick.services.training.workbench import Workbench

ONE_SIDED_SHARE, ONE_SIDED_PICKS = 0.9, 10


def run_selection(
    bench: Workbench, snapshot: Snapshot, options: SelectionOptions, warnings: list[dict[str, str]]
) -> tuple[dict[str, Any], np.ndarray]:
    """The result, and the picked rows."""
    with bench.store.read() as connection:
        excluded = items.positions_of(connection, bench.pool.key, options.exclude)
    choice, until = _choose_unheld(
        bench, make_plan(snapshot, options, bench.corpus.settings), options, list(excluded.values())
    )
    plan, scored, picks = choice.plan, choice.scored, choice.picks
    with bench.store.read() as connection:
        ids = items.column_at(connection, bench.pool.key, "id", choice.rows.tolist())
    picked = scored.scores.take(picks)
    notices = [*plan.notices, *_shortfall(plan, options, len(ids)), *_score_notices(plan, picked, scored.classes)]
    if unknown := [item_id for item_id in options.exclude if item_id not in excluded]:
        notices.append(Notice("unknown_exclude", f"exclude names ids that the pool does not have: {listed(unknown)}."))
    on_runtime = plan.scorer is not None and plan.scorer.options.kind in ("cnn", "encoder")
    return {
        "ids": ids,
        "items": _describe_picks(ids, picked.logits, scored),
        "strategy": plan.strategy,
        "reason": plan.reason,
        "purpose": plan.purpose,
        "seed": options.seed,
        "pool_version": snapshot.version,
        "model": scored.model,
        "warnings": warnings + [asdict(notice) for notice in notices],
        "timings": bench.corpus.progress.timings,
        "device": scoring_device(bench.corpus.settings.device) if on_runtime else "cpu",
        "reserved_until": until,
        "stopping": report_round(bench, choice) if plan.purpose == "label" else None,
        "profile": profile(scored, picks),
    }, plan.rows[picks]


def _choose_unheld(
    bench: Workbench, plan: Plan, options: SelectionOptions, excluded: list[int]
) -> tuple[Choice, float | None]:
    """Selections that reserve take turns, so each sees the holds of all before it. Also gives when its own end."""
    with exclusively(bench.store, "reserve", bench.pool.id) if options.reserve_seconds else nullcontext():
        with bench.store.read() as connection:
            held = np.array(reservations.held_by_others(connection, bench.pool.key, bench.job_key), int)
        hashes = plan.snapshot.text_hashes
        if len(held) and options.duplicates == "drop":
            held = np.flatnonzero(np.isin(hashes, hashes[held[held < len(hashes)]]))
        choice = choose(bench, plan, options, [*excluded, *held.tolist()])
        if not options.reserve_seconds:
            return choice, None
        with bench.store.write() as connection:
            return choice, reservations.hold(connection, bench.job_key, choice.rows.tolist(), options.reserve_seconds)


def _describe_picks(ids: list[str], logits: np.ndarray, scored: Scored) -> list[dict[str, Any]]:
    columns: list[list] = [[None] * len(ids)] * 3
    if logits.size:
        predicted = [scored.classes[number] for number in logits.argmax(axis=1)]
        columns = [entropy(logits).tolist(), predicted, probabilities(logits / scored.temperature).max(axis=1).tolist()]
    return [
        {"id": item_id, "rank": rank, "entropy": nats, "predicted_label": label, "confidence": confidence}
        for rank, (item_id, nats, label, confidence) in enumerate(zip(ids, *columns, strict=True), 1)
    ]


def _shortfall(plan: Plan, options: SelectionOptions, count: int) -> list[Notice]:
    if not len(plan.rows):
        detail = 'No candidate with a text is left. Add items, or ask for purpose "train" to prune the labeled ones.'
        return [Notice("pool_used_up", detail)]
    if count == options.size:
        return []
    detail = f"Only {count} of the {options.size} items asked for could be picked."
    if count < len(plan.rows):
        detail += f" The other {len(plan.rows) - count} candidates are excluded, reserved"
        detail += (
            ' or repeat a text, exactly or nearly; duplicates: "keep" allows repeats.'
            if options.duplicates == "drop"
            else "."
        )
    return [Notice("fewer_than_requested", detail)]


def _score_notices(plan: Plan, picked: Scores, classes: list[str]) -> list[Notice]:
    notices = []
    if unscored := int((~picked.known).sum()):
        detail = f"{unscored} of the picks hold no word that the model knows, so their scores say nothing."
        notices.append(Notice("no_known_words", detail))
    if picked.logits.size and len(picked.logits) >= ONE_SIDED_PICKS:
        shares = np.bincount(picked.logits.argmax(axis=1)) / len(picked.logits)
        if shares.max() >= ONE_SIDED_SHARE:
            detail = f"{shares.max():.0%} of the picks are predicted {quoted(classes[shares.argmax()])}."
            remedy = (
                "The model finds few of the other classes."
                if plan.balance or plan.strategy == "teaching"
                else "balance: true evens them out."
            )
            notices.append(Notice("one_sided_picks", f"{detail} {remedy}"))
    return notices
