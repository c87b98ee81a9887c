"""Record how the labeling stands after a selection: how good the model is, and whether more labels will help."""

from dataclasses import replace

import numpy as np

from ....finishing.forecast import LEAST_TEACHING, Course, Forecast, error_chances
from ....finishing.goal import error_budget
from ....finishing.intervals import CheckedQuality, Interval, checked_quality
from ....finishing.loop import FIRST_RISK_SHARE
from ....finishing.sample import choose_sample
from ....items import Split, normalized_label
from ....models.trained import UsedModel
from ....models.trainer import LEAST_TO_MEASURE
from ....picking.picker import Picks
from ....runtime.cache import Arrays
from ....store.labeling import loops, rounds
from ....store.labeling.loops import Outlook
from ....store.labeling.rounds import Advice, Estimate, Stopping
from ....tasks.probabilities import LEAST_LABELS
from ....tasks.task import Task
from ....text.corpus import Corpus
from ...context import JobContext
from .checks import draws_of_job

SAMPLE_SIZE, LEAST_COMPARED = 2000, 20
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
        last = rounds.latest_before(connection, context.pool.key, snapshot.version, scorer, label_count - 1)
    change = _changed_fraction(snapshot.task, predictions, last.predictions) if last else None
    has_validation = len(snapshot.rows(Split.VALIDATION)) > 0 and not picks.plan.pruning
    checked = _on_check_sample(context, picks)

    advice: Advice
    if model and model.id is None:
        advice, detail, change = "unknown", "The items' own probabilities never change, so they cannot tell.", None
    elif model is None or label_count < LEAST_TEACHING:
        advice, detail = "too_early", f"Label this batch and select again. Advice needs {LEAST_TEACHING} labels."
    else:
        course = record_outlook(context, _forecast(picks), checked.accuracy if checked else None)
        advice, detail = _advice(course)
    stopping = Stopping(
        **dict(_estimate(model, has_validation=has_validation)),
        **(dict(checked) if checked else {}),
        labels=label_count,
        prediction_change=change,
        advice=advice,
        detail=detail,
    )
    with context.store.write() as connection:
        rounds.record(connection, context.pool.key, snapshot.version, scorer, stopping, predictions)
        if last:
            rounds.drop_predictions_before(connection, context.pool.key, scorer, last.pool_version)
    return stopping


def record_outlook(context: JobContext, forecast: Forecast, checked_accuracy: Interval | None) -> Course:
    """Return the way to the pool's goal, and let its progress say the same."""
    snapshot, goal = context.snapshot, context.pool.goal
    budget = error_budget(goal.max_error, int(snapshot.is_counted.sum()))
    risk = FIRST_RISK_SHARE * (1 - goal.confidence)
    course = replace(forecast, budget=budget, risk=risk).cheapest()
    outlook = Outlook(
        stage="teach" if course.teach else "check",
        answers_left=course.answers,
        unlabeled=int(snapshot.is_open.sum()),
        accuracy=checked_accuracy or forecast.accuracy(),
    )
    with context.store.write() as connection:
        loops.save_outlook_before_loop(connection, context.pool.key, outlook)
    return course


def _forecast(picks: Picks) -> Forecast:
    scored, snapshot = picks.scored, picks.plan.snapshot
    confidences = np.exp(scored.task.log_confidence(scored.scores.logits / scored.temperature))
    train_rows = snapshot.rows(Split.TRAIN)
    chances = error_chances(confidences, snapshot.class_counts(train_rows), len(train_rows))
    return Forecast(chances, len(train_rows), len(snapshot.classes))


def _advice(course: Course) -> tuple[Advice, str]:
    left = f"Finishing the pool takes about {course.answers.estimate} more labels."
    if course.teach:
        return "keep_labeling", f"More labels are likely to save more reading than they cost. {left}"
    return "consider_stopping", f"The model is likely to be good enough for the pool's goal, so check it now. {left}"


def _changed_fraction(task: Task, now: Arrays, before: Arrays) -> float | None:
    _, in_now, in_before = np.intersect1d(now["hashes"], before["hashes"], return_indices=True)
    was_renamed = not set(before["classes"]) <= set(now["classes"])
    if len(in_now) < LEAST_COMPARED or was_renamed:
        return None

    def memberships(predictions: Arrays, positions: np.ndarray) -> np.ndarray:
        """The rounds may have different classes, so the columns are today's."""
        classes = predictions["classes"]
        is_answer = predictions["predicted"][positions].ravel()[:, None] == np.arange(max(len(classes), 2))
        return task.by_class(is_answer, len(classes))[:, : len(classes)] @ (classes[:, None] == now["classes"])

    return float(np.mean((memberships(now, in_now) != memberships(before, in_before)).any(axis=1)))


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


def _estimate(model: UsedModel | None, *, has_validation: bool) -> Estimate:
    """Return the model's quality on labels that it did not train on."""
    if model and model.cross_validation_accuracy is not None and model.train_items > model.validation_items:
        return Estimate(
            estimated_accuracy=model.cross_validation_accuracy,
            estimated_macro_f1=model.cross_validation_macro_f1,
            estimated_micro_f1=model.cross_validation_micro_f1,
            estimate_items=model.train_items,
            estimate_method="cross_validation",
            estimate_biased=True,
            estimate_note=f"Cross-validated on the train labels. {BIAS}",
        )
    if model and model.validation_accuracy is not None and model.validation_items >= LEAST_LABELS:
        fair = "Measured on the pool's validation items."
        return Estimate(
            estimated_accuracy=model.validation_accuracy,
            estimated_macro_f1=model.validation_macro_f1,
            estimated_micro_f1=model.validation_micro_f1,
            estimate_items=model.validation_items,
            estimate_method="validation" if has_validation else "held_out",
            estimate_biased=not has_validation,
            estimate_note=fair if has_validation else f"Measured on held-out train labels. {BIAS}",
        )
    return Estimate(
        estimated_accuracy=None,
        estimated_macro_f1=None,
        estimate_items=0,
        estimate_biased=None,
        estimate_note="There is no model yet, or too few labels to hold some out.",
    )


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
