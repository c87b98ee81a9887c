"""Record how the labeling stands after a selection: how good the model is, and whether more labels will help."""

import numpy as np

from ...finishing.intervals import CheckedQuality, checked_quality
from ...finishing.sample import choose_sample
from ...items import Split, normalized_label
from ...models.trained import UsedModel
from ...models.trainer import LEAST_TO_MEASURE
from ...picking.picker import Picks
from ...runtime.cache import Arrays
from ...store.labeling import rounds
from ...store.labeling.rounds import Estimate, Stopping
from ...tasks.probabilities import LEAST_LABELS
from ...text.corpus import Corpus
from ..context import JobContext
from .checks import draws_of_job
from .stability import EARLIER_FRACTION, Labels, advise, compare

SAMPLE_SIZE = 2000
BIAS = (
    "If a strategy picked those, this is biased, and mostly too low, because picks are harder than the pool. "
    f"For a fair figure, label at least {LEAST_TO_MEASURE} items with purpose check."
)


def record_round(context: JobContext, picks: Picks) -> Stopping | None:
    """Add this selection to the pool's rounds, and say how the labeling stands."""
    snapshot, model = picks.plan.snapshot, picks.scored.model
    train_rows = snapshot.rows(Split.TRAIN)
    if model is None and snapshot.can_learn_from(train_rows):
        return None  # The strategy needed no model.
    label_count, scorer = len(train_rows), model.kind if model else ""
    predictions = _sampled_predictions(context.corpus, picks)
    with context.store.read() as connection:
        last, earlier = (
            rounds.latest_before(connection, context.pool.key, snapshot.version, scorer, most_labels)
            for most_labels in (label_count - 1, int(label_count * EARLIER_FRACTION))
        )
    last_change = compare(snapshot.task, predictions, last)
    has_validation = len(snapshot.rows(Split.VALIDATION)) > 0 and not picks.plan.pruning
    estimate, recall = _estimate(model, has_validation=has_validation)
    labels = Labels(dict(zip(snapshot.classes, snapshot.class_counts(train_rows).tolist(), strict=True)), recall)
    verdict = advise(labels, last_change, compare(snapshot.task, predictions, earlier))
    if model and model.id is None:
        last_change = None
        verdict = verdict._replace(
            advice="unknown", detail="The items' own probabilities never change, so they cannot tell."
        )

    checked = _on_check_sample(context, picks)
    stopping = Stopping(
        **dict(estimate),
        **(dict(checked) if checked else {}),
        labels=label_count,
        prediction_change=last_change.changed_fraction if last_change else None,
        advice=verdict.advice,
        detail=verdict.detail,
    )
    with context.store.write() as connection:
        probe = predictions | {"was_calm": np.array(verdict.is_calm)}
        rounds.record(connection, context.pool.key, snapshot.version, scorer, stopping, probe)
        if earlier:
            rounds.drop_predictions_before(connection, context.pool.key, scorer, earlier.pool_version)
    return stopping


def _sampled_predictions(corpus: Corpus, picks: Picks) -> Arrays:
    """Predict the candidates with the lowest text hashes, most of which the next round will have too."""
    plan, logits = picks.plan, picks.scored.scores.logits
    if not logits.size:
        return {"hashes": np.empty(0, np.uint64), "predicted": np.empty(0, np.int16), "classes": np.empty(0, str)}
    rows, task = corpus.sample(plan.rows, SAMPLE_SIZE), picks.scored.task
    answers = task.answers(task.decide(logits[np.searchsorted(plan.rows, rows)])).reshape(len(rows), -1)
    return {
        "hashes": plan.snapshot.text_hashes[rows],
        "predicted": answers.astype(np.min_scalar_type(answers.max())),  # (rows, questions)
        "classes": np.array([normalized_label(name) for name in picks.scored.classes]),
    }


def _estimate(model: UsedModel | None, *, has_validation: bool) -> tuple[Estimate, dict[str, float]]:
    """Return the model's quality on labels that it did not train on, and its recall of each class there."""
    if model and model.cross_validation_accuracy is not None and model.train_items > model.validation_items:
        estimate = Estimate(
            estimated_accuracy=model.cross_validation_accuracy,
            estimated_macro_f1=model.cross_validation_macro_f1,
            estimated_micro_f1=model.cross_validation_micro_f1,
            estimate_items=model.train_items,
            estimate_method="cross_validation",
            estimate_biased=True,
            estimate_note=f"Cross-validated on the train labels. {BIAS}",
        )
        return estimate, model.cross_validation_recall or {}
    if model and model.validation_accuracy is not None and model.validation_items >= LEAST_LABELS:
        fair = "Measured on the pool's validation items."
        estimate = Estimate(
            estimated_accuracy=model.validation_accuracy,
            estimated_macro_f1=model.validation_macro_f1,
            estimated_micro_f1=model.validation_micro_f1,
            estimate_items=model.validation_items,
            estimate_method="validation" if has_validation else "held_out",
            estimate_biased=not has_validation,
            estimate_note=fair if has_validation else f"Measured on held-out train labels. {BIAS}",
        )
        return estimate, model.validation_recall or {}
    unknown = Estimate(
        estimated_accuracy=None,
        estimated_macro_f1=None,
        estimate_items=0,
        estimate_biased=None,
        estimate_note="There is no model yet, or too few labels to hold some out.",
    )
    return unknown, {}


def _on_check_sample(context: JobContext, picks: Picks) -> CheckedQuality | None:
    snapshot, model, scorer = context.snapshot, picks.scored.trained, picks.plan.scorer
    if model is None or scorer is None:
        return None
    sample = choose_sample(snapshot, draws_of_job(context))
    rows = sample.answered_rows[scorer.estimator.inputs.can_score(snapshot)[sample.answered_rows]]
    if not len(rows):
        return None
    scores = context.trainer.item_scores(scorer.estimator, model, rows)
    predicted = snapshot.in_own_classes(model.task.decide(scores.logits), model.classes)
    return checked_quality(predicted, snapshot.memberships(rows), snapshot.classes, sample.missing_count)
