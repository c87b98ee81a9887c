"""Tell whether more labels are likely to help, by how much the predictions still move from round to round.

The method is that of Bloodgood and Vijay-Shanker (2009).
"""

from dataclasses import dataclass

import numpy as np

from ...items import Split, normalized_label
from ...models.metrics import kappa
from ...models.trained import UsedModel
from ...picking.picker import Picks
from ...runtime.cache import Arrays
from ...store import rounds
from ...store.rounds import Advice, EarlierRound, Stopping
from ...text.corpus import Corpus
from ..context import JobContext

SAMPLE_SIZE, LEAST_COMPARED = 2000, 20
# A handful of new labels changes little however poor the model is, so advice needs a round with a tenth fewer.
EARLIER_FRACTION = 0.9
SETTLED_KAPPA = 0.95
LEAST_LABELS_PER_CLASS = 20


@dataclass(frozen=True)
class _Change:
    """How the predictions differ from those of an earlier round."""

    earlier_labels: int
    changed_fraction: float
    kappa: float  # Unlike the fraction, this does not let a rare class hide.


def record_round(context: JobContext, picks: Picks) -> Stopping | None:
    """Add this selection to the pool's rounds, and say how the labeling stands."""
    snapshot, model = picks.plan.snapshot, picks.scored.model
    train_rows = snapshot.rows(Split.TRAIN)
    if model is None and snapshot.can_learn_from(train_rows):
        return None  # The strategy needed no model.
    label_count, scorer = len(train_rows), model.kind if model else ""
    predictions = _sampled_predictions(context.corpus, picks)
    with context.store.read() as connection:

        def change_since(most_labels: int) -> _Change | None:
            earlier = rounds.latest_before(connection, context.pool.key, snapshot.version, scorer, most_labels)
            return _compare(predictions, earlier) if earlier else None

        last_change = change_since(label_count - 1)
        trend = change_since(int(label_count * EARLIER_FRACTION))

    advice, detail = _advise(last_change, trend, label_count, len(picks.scored.classes))
    if model and model.id is None:
        last_change = None
        advice, detail = "unknown", "The items' own probabilities never change, so they cannot tell."
    has_validation = len(snapshot.rows(Split.VALIDATION)) > 0 and not picks.plan.pruning
    accuracy, macro_f1, measured_labels = _estimate(model)
    stopping = Stopping(
        labels=label_count,
        estimated_accuracy=accuracy,
        estimated_macro_f1=macro_f1,
        estimate_items=measured_labels,
        estimate_biased=None if accuracy is None else not has_validation,
        estimate_note=_estimate_note(accuracy, has_validation=has_validation),
        prediction_change=last_change.changed_fraction if last_change else None,
        advice=advice,
        detail=detail,
    )
    with context.store.write() as connection:
        rounds.record(connection, context.pool.key, snapshot.version, scorer, stopping, predictions)
    return stopping


def _advise(last_change: _Change | None, trend: _Change | None, label_count: int, classes: int) -> tuple[Advice, str]:
    if trend:
        moved = (
            f"{trend.changed_fraction:.1%} of the predictions changed since there were {trend.earlier_labels} labels."
        )
        if trend.kappa >= SETTLED_KAPPA and label_count >= LEAST_LABELS_PER_CLASS * classes:
            return "consider_stopping", f"Only {moved} More labels are unlikely to help much."
        return "keep_labeling", f"{moved} More labels are likely to help."
    if last_change:
        return (
            "too_early",
            "Too few labels are new to tell. Advice needs a tenth more labels than an earlier round had.",
        )
    return "too_early", "Label this batch and select again. Advice needs two rounds with a model."


def _sampled_predictions(corpus: Corpus, picks: Picks) -> Arrays:
    """Predict the candidates with the lowest text hashes, most of which the next round will have too."""
    plan, logits = picks.plan, picks.scored.scores.logits
    if not logits.size:
        return {"hashes": np.empty(0, np.uint64), "predicted": np.empty(0, np.int16), "classes": np.empty(0, str)}
    rows = corpus.sample(plan.rows, SAMPLE_SIZE)
    return {
        "hashes": plan.snapshot.text_hashes[rows],
        "predicted": logits[np.searchsorted(plan.rows, rows)].argmax(axis=1).astype(np.int16),
        "classes": np.array([normalized_label(name) for name in picks.scored.classes]),
    }


def _compare(now: Arrays, earlier: EarlierRound) -> _Change | None:
    before = earlier.predictions
    _, in_now, in_before = np.intersect1d(now["hashes"], before["hashes"], return_indices=True)
    was_renamed = not set(before["classes"]) <= set(now["classes"])
    if len(in_now) < LEAST_COMPARED or was_renamed:
        return None
    # The rounds may have different classes, so number them anew by their names.
    _, numbers = np.unique(np.r_[now["classes"], before["classes"]], return_inverse=True)
    numbers_now, numbers_before = np.split(numbers, [len(now["classes"])])
    new = numbers_now[now["predicted"][in_now]]
    old = numbers_before[before["predicted"][in_before]]
    return _Change(earlier.labels, float(np.mean(new != old)), kappa(new, old))


def _estimate(model: UsedModel | None) -> tuple[float | None, float | None, int]:
    """Give the model's accuracy and macro-F1 on labels that it did not train on, and the number of those labels."""
    if model and model.validation_accuracy is not None:
        return model.validation_accuracy, model.validation_macro_f1, model.validation_items
    if model and model.cross_validation_accuracy is not None:
        return model.cross_validation_accuracy, model.cross_validation_macro_f1, model.train_items
    return None, None, 0


def _estimate_note(accuracy: float | None, *, has_validation: bool) -> str:
    if accuracy is None:
        return "There is no model yet, or too few labels to hold some out."
    if has_validation:
        return "Measured on the pool's validation items."
    return (
        "Measured on held-out train labels. If a strategy picked those, this is biased, and mostly too low, because "
        "picks are harder than the pool. Add randomly drawn items with split validation for a fair figure."
    )
