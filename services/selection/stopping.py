"""Whether more labels are likely to help: by how much the predictions still move (Bloodgood and Vijay-Shanker 2009)."""

from typing import Any

import numpy as np

from entropick.services.items import Split
from entropick.services.selection.plan import can_learn
from entropick.services.selection.selector import Choice
from entropick.services.store import rounds
from entropick.services.store.cache import Arrays
from entropick.services.store.classes import fold
from entropick.services.training.workbench import Workbench

PROBE_ITEMS, LEAST_PROBE = 2000, 20
# A handful of new labels changes little however poor the model is, so advice needs a tenth more.
EARLIER_SHARE = 0.9
SETTLED_KAPPA = 0.95
LEAST_LABELS_A_CLASS = 20


def report_round(bench: Workbench, choice: Choice) -> dict[str, Any] | None:
    """Add this selection to the pool's history, and say how the labeling stands."""
    snapshot, model = choice.plan.snapshot, choice.scored.model
    if model is None and can_learn(snapshot, snapshot.rows(Split.TRAIN)):
        return None
    labels, scorer, probe = len(snapshot.rows(Split.TRAIN)), model["kind"] if model else "", _probe(bench, choice)
    with bench.store.read() as connection:
        earlier, previous = (
            rounds.latest_probe(connection, bench.pool.key, snapshot.version, scorer, most)
            for most in (int(labels * EARLIER_SHARE), labels - 1)
        )
    change = _compare(probe, previous[1]) if previous else None
    trend = _compare(probe, earlier[1]) if earlier else None
    advice, detail = "too_early", "Label this batch and select again. Advice needs two rounds with a model."
    if model and not model["id"]:
        change, advice, detail = None, "unknown", "The items' own probabilities never change, so they cannot tell."
    elif earlier and trend:
        moved = f"{trend[0]:.1%} of the predictions changed since there were {earlier[0]} labels."
        if trend[1] >= SETTLED_KAPPA and labels >= LEAST_LABELS_A_CLASS * len(choice.scored.classes):
            advice, detail = "consider_stopping", f"Only {moved} More labels are unlikely to help much."
        else:
            advice, detail = "keep_labeling", f"{moved} More labels are likely to help."
    elif change:
        detail = "Too few labels are new to tell. Advice needs a tenth more labels than an earlier round had."
    summary = {"labels": labels, "prediction_change": change[0] if change else None, "advice": advice, "detail": detail}
    summary |= _estimate(
        model or {}, has_validation=len(snapshot.rows(Split.VALIDATION)) > 0 and not choice.plan.pruning
    )
    with bench.store.write() as connection:
        rounds.record(connection, bench.pool.key, snapshot.version, scorer, summary, probe)
    return summary


def _probe(bench: Workbench, choice: Choice) -> Arrays:
    """Predictions for the candidates with the lowest text hashes, most of which the next round will have too."""
    logits, hashes = choice.scored.scores.logits, choice.plan.snapshot.text_hashes[choice.plan.rows]
    sample = np.searchsorted(choice.plan.rows, bench.corpus.sample(choice.plan.rows, PROBE_ITEMS))
    if not logits.size:
        return {"hashes": hashes[:0], "predicted": np.empty(0, np.int16), "classes": np.empty(0, str)}
    classes = np.array([fold(name) for name in choice.scored.classes])
    return {"hashes": hashes[sample], "predicted": logits[sample].argmax(axis=1).astype(np.int16), "classes": classes}


def _compare(now: Arrays, before: Arrays) -> tuple[float, float] | None:
    """The share of predictions that changed, and Cohen's kappa, which a rare class cannot hide in."""
    shared, ours, theirs = np.intersect1d(now["hashes"], before["hashes"], return_indices=True)
    if len(shared) < LEAST_PROBE:
        return None
    _, numbers = np.unique(np.r_[now["classes"], before["classes"]], return_inverse=True)
    new, old = numbers[now["predicted"][ours]], numbers[len(now["classes"]) :][before["predicted"][theirs]]
    changed = float(np.mean(new != old))
    by_chance = (
        1 - np.bincount(new, minlength=len(numbers)) @ np.bincount(old, minlength=len(numbers)) / len(shared) ** 2
    )
    return changed, float(1 - changed / by_chance) if by_chance > 0 else 0.0


def _estimate(model: dict[str, Any], *, has_validation: bool) -> dict[str, Any]:
    source = "validation" if model.get("validation_accuracy") is not None else "cross_validation"
    accuracy, note = model.get(f"{source}_accuracy"), "There is no model yet, or too few labels to hold some out."
    if accuracy is not None:
        note = (
            "Measured on the pool's validation items."
            if has_validation
            else "Measured on held-out train labels. If a strategy picked those, this is biased, and mostly too low, "
            "because picks are harder than the pool. Add randomly drawn items with split validation for a fair figure."
        )
    return {
        "estimated_accuracy": accuracy,
        "estimated_macro_f1": model.get(f"{source}_macro_f1"),
        "estimate_items": 0 if accuracy is None else model["validation_items"] or model["train_items"],
        "estimate_biased": None if accuracy is None else not has_validation,
        "estimate_note": note,
    }
