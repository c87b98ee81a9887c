"""Join several signals into one guess, each as far as people's labels bear it out.

The fit predicts a label from the signals, and not the reverse. So it stays fair when the labeled texts were picked for
what the signals said of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from ...tasks.task import Task

MOST_TO_WEIGH_BY = 3000
HABIT_SPREAD = 0.7  # in logits


@dataclass(frozen=True)
class Signal:
    """It has not seen the label of any text that it scores."""

    logits: np.ndarray  # (labeled + open, classes)
    usual_weight: float = 1  # before any label says otherwise
    spread: float = 1  # how far from that it may well be


def weighed_logits(
    signals: Sequence[Signal], suggested: sparse.csr_array, labels: np.ndarray, task: Task, slip: float
) -> np.ndarray:
    """Return (open, classes). `labels` is (labeled, classes) bool, in a fair order, and each is wrong with `slip`.

    `suggested` is (labeled + open, classes) bool. Beside the signals' weights, the fit learns the *habits* of whatever
    made those suggestions: what a suggestion of one class says for each class, such as "agrees" for "neutral".
    """
    # The last column is for a habit that holds whatever is suggested.
    suggested = sparse.hstack([suggested, suggested.sum(axis=1)[:, None] > 0], format="csr", dtype=np.float32)
    sample = slice(min(len(labels), MOST_TO_WEIGH_BY))
    weights, habits = _fit(signals, suggested[sample], labels[sample], task, slip)

    logits = suggested[len(labels) :] @ habits.astype(np.float32)
    for weight, signal in zip(weights.astype(np.float32), signals, strict=True):
        logits += weight * signal.logits[len(labels) :]
    return logits


def _fit(
    signals: Sequence[Signal], suggested: sparse.csr_array, labels: np.ndarray, task: Task, slip: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the most probable weights, which are (signals,), and habits, which are (classes + 1, classes)."""
    count, class_count = labels.shape
    usual, spreads = np.array([(signal.usual_weight, signal.spread) for signal in signals], float).T
    # Most pairs of many classes never meet, and are left out.
    has_met = suggested.T @ labels.astype(np.float32) > 0
    np.fill_diagonal(has_met, suggested.sum(axis=0)[:-1] > 0)
    habits = np.zeros(has_met.shape)
    if not count:
        return usual, habits

    by_signal = np.stack([signal.logits[:count].ravel() for signal in signals]).astype(float)  # (signals, cells)
    answers = task.answers(labels)  # (questions,)
    slip_per_question = slip * count / len(answers)

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, habits[has_met] = np.split(parameters, [len(signals)])
        logits = (weights @ by_signal).reshape(count, class_count) + suggested @ habits
        loss, by_answer = _surprise(task.questions(logits), answers, slip_per_question)
        errors = task.by_class(by_answer, class_count)  # (labeled, classes)
        gradient = np.r_[by_signal @ errors.ravel(), (suggested.T @ errors)[has_met]]
        deviations = (parameters - start) / all_spreads
        return loss + deviations @ deviations / 2, gradient + deviations / all_spreads

    habit_count = int(has_met.sum())
    start, all_spreads = np.r_[usual, np.zeros(habit_count)], np.r_[spreads, np.full(habit_count, HABIT_SPREAD)]
    bounds = [(0, None)] * len(signals) + [(None, None)] * habit_count
    best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-6).x
    weights, habits[has_met] = np.split(best, [len(signals)])
    return weights, habits


def _surprise(logits: np.ndarray, answers: np.ndarray, slip: float) -> tuple[float, np.ndarray]:
    """Return the answers' negative log-likelihood and its gradient. Without the slips, the model would be blamed."""
    chances, questions = softmax(logits, axis=1), np.arange(len(answers))  # (questions, possible answers)
    slip_to_each = slip / max(logits.shape[1] - 1, 1)
    by_knowing = (1 - slip - slip_to_each) * chances[questions, answers] + np.finfo(float).tiny
    chances[questions, answers] -= 1
    likelihoods = by_knowing + slip_to_each
    return -np.log(likelihoods).sum(), (by_knowing / likelihoods)[:, None] * chances
