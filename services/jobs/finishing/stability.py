"""Tell whether more labels are likely to help, by how much the predictions still move from round to round.

The method is that of Bloodgood and Vijay-Shanker (2009). A model that has not yet learned a rare class is stable too,
so each class must also pass tests of its own.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import listed
from ...items import normalized_label
from ...runtime.cache import Arrays
from ...store.labeling.rounds import Advice, EarlierRound
from ...tasks.task import Task, kappa

LEAST_COMPARED = 20
# A handful of new labels changes little however poor the model is, so advice needs a round with a tenth fewer.
EARLIER_FRACTION = 0.9
LEAST_LABELS_PER_CLASS = 20
RARE_FRACTION = 0.05


class _Limits(NamedTuple):
    kappa: float
    class_agreement: float
    rare_recall: float


# Advice to stop is withdrawn only on clearly worse figures than those that gave it, or else it would flip.
TO_STOP, TO_STAY_STOPPED = _Limits(0.95, 0.9, 0.6), _Limits(0.85, 0.7, 0.4)


@dataclass(frozen=True)
class Labels:
    counts: dict[str, int]  # by class
    recall: dict[str, float]  # on labels that the model did not train on


@dataclass(frozen=True)
class Change:
    """How the predictions differ from those of an earlier round."""

    earlier: EarlierRound
    changed_fraction: float
    kappa: float
    # These two are by a class's normalized name.
    class_agreement: dict[str, float]
    class_fractions: dict[str, float]


class Verdict(NamedTuple):
    advice: Advice
    detail: str
    is_calm: bool = False  # whether this round alone speaks for stopping


def compare(task: Task, now: Arrays, earlier: EarlierRound | None) -> Change | None:
    if earlier is None:
        return None
    before = earlier.predictions
    _, in_now, in_before = np.intersect1d(now["hashes"], before["hashes"], return_indices=True)
    was_renamed = not set(before["classes"]) <= set(now["classes"])
    if len(in_now) < LEAST_COMPARED or was_renamed:
        return None
    # The rounds may have different classes, so number them anew by their names.
    names, numbers = np.unique(np.r_[now["classes"], before["classes"]], return_inverse=True)
    numbers_now, numbers_before = np.split(numbers, [len(now["classes"])])

    def memberships(predictions: Arrays, positions: np.ndarray, own_numbers: np.ndarray) -> np.ndarray:
        answers = predictions["predicted"][positions].ravel()
        is_answer = answers[:, None] == np.arange(max(len(own_numbers), 2))
        by_name = np.zeros((len(positions), len(names)), bool)
        by_name[:, own_numbers] = task.by_class(is_answer, len(own_numbers))[:, : len(own_numbers)]
        return by_name

    new, old = memberships(now, in_now, numbers_now), memberships(before, in_before, numbers_before)
    new_counts, old_counts, common = (side.sum(axis=0) for side in (new, old, new & old))
    agreement = (2 * common + 10) / (new_counts + old_counts + 10)  # With the 10, one changed text decides nothing.
    return Change(
        earlier=earlier,
        changed_fraction=float(np.mean((new != old).any(axis=1))),
        kappa=kappa(task.answers(new), task.answers(old)),
        class_agreement=dict(zip(names.tolist(), agreement.tolist(), strict=True)),
        class_fractions=dict(zip(names.tolist(), (new_counts / len(new)).tolist(), strict=True)),
    )


def advise(labels: Labels, last_change: Change | None, trend: Change | None) -> Verdict:
    if trend is None:
        if last_change:
            return Verdict(
                "too_early",
                "Too few labels are new to tell. Advice needs a tenth more labels than an earlier round had.",
            )
        return Verdict("too_early", "Label this batch and select again. Advice needs two rounds with a model.")

    moved = f"{trend.changed_fraction:.1%} of the predictions changed since there were {trend.earlier.labels} labels."
    has_stopped = last_change is not None and last_change.earlier.advice == "consider_stopping"
    limits = TO_STAY_STOPPED if has_stopped else TO_STOP
    if reason := _unlearned_classes(labels, trend, limits):
        return Verdict("keep_labeling", f"{reason} More labels are likely to help.")
    if trend.kappa < limits.kappa:
        return Verdict("keep_labeling", f"{moved} More labels are likely to help.")
    if has_stopped or trend.earlier.predictions.get("was_calm", False):
        return Verdict("consider_stopping", f"Only {moved} More labels are unlikely to help much.", is_calm=True)
    return Verdict("keep_labeling", f"Only {moved} Label a tenth more, to see whether that lasts.", is_calm=True)


def _unlearned_classes(labels: Labels, trend: Change, limits: _Limits) -> str | None:
    if scarce := [name for name, count in labels.counts.items() if count < LEAST_LABELS_PER_CLASS]:
        return f"There are fewer than {LEAST_LABELS_PER_CLASS} labels of {listed(scarce, 5)}."
    rare = [name for name in labels.counts if trend.class_fractions.get(normalized_label(name), 0) < RARE_FRACTION]
    if missed := [name for name in rare if labels.recall.get(name, 0) < limits.rare_recall]:
        return f"The model still misses many texts of the rare {listed(missed, 5)}."
    if moving := [
        name for name in rare if trend.class_agreement.get(normalized_label(name), 1) < limits.class_agreement
    ]:
        return f"The predictions of the rare {listed(moving, 5)} still change."
    return None
