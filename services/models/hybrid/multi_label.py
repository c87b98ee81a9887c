"""Fit a hybrid model for several labels a text, and join its parts' scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from ...dataset.snapshot import NO_LABEL
from ...dataset.training_sets import TrainingSet
from ...runtime.cache import Arrays
from ...tasks.multi_label import fit_thresholds
from ...text.corpus import Corpus
from ..one_vs_rest import Features, fit_one_vs_rest
from ..term_features import term_features
from . import trust
from .logits import Guesses
from .pool_shape import PoolShape
from .training import MOST_FOR_RIDGE, Suggestions, as_arrays
from .vectors import VectorsOfRows

# Before any label, a guess counts this much.
NAME_WEIGHT, NEAR_NAME_WEIGHT, NAMES_BESIDE_SUGGESTIONS = 0.12, 1.2, 0.3
UNSUGGESTED_CHANCE = 0.15  # A class that is less likely to be suggested than this loses.


def _as_chances(guesses: Guesses) -> np.ndarray:
    """Return (guesses, texts, classes). Some classes gain from any likeness to their name, some only near it."""
    chances = [NAME_WEIGHT * guesses.name_scores, NEAR_NAME_WEIGHT * expit(1.5 * guesses.name_scores - 5)]
    if guesses.suggested_logits is not None:
        chances = [NAMES_BESIDE_SUGGESTIONS * by_name for by_name in chances]
        chances.append(expit(guesses.suggested_logits) - UNSUGGESTED_CHANCE)
    return np.stack(chances).astype(np.float32)


@dataclass(frozen=True)
class MultiLabelCombiner:
    guess_weights: np.ndarray  # (guesses, classes)

    def logits(self, learned: np.ndarray, guesses: Guesses) -> np.ndarray:
        return (learned + np.einsum("gj,gij->ij", self.guess_weights, _as_chances(guesses))).astype(np.float32)


def fit_multi_label(
    corpus: Corpus, training_set: TrainingSet, vectors_of: VectorsOfRows, shape: PoolShape, suggested: Suggestions
) -> tuple[Arrays, dict[str, Any]]:
    """Return the model's arrays and its settings."""
    rows, memberships = training_set.rows, training_set.memberships
    all_rows = np.r_[rows, suggested.rows]
    terms = term_features(corpus, all_rows, len(training_set.classes), None if len(rows) > MOST_FOR_RIDGE else False)
    vectors = vectors_of(all_rows) if len(all_rows) else np.empty((0, len(shape.centre)), np.float32)
    features = Features(terms.matrix, shape.smoothed(vectors))
    labeled = features[: len(rows)]

    parts, suggested_logits = [], None
    if len(suggested.rows):
        parts.append(fit_one_vs_rest(features[len(rows) :], suggested.memberships(suggested.rows)).weights)
        suggested_logits = parts[0].scores(labeled.words, labeled.vectors)
    guesses = Guesses(shape.name_scores(vectors[: len(rows)]), suggested_logits)
    fitted = fit_one_vs_rest(labeled, memberships, _as_chances(guesses))

    held = slice(len(fitted.held_out))
    thresholds = fit_thresholds(fitted.held_out, memberships[held], training_set.classes)
    settings = {"vector_weight": fitted.vector_weight, "thresholds": thresholds}
    if len(suggested.rows):
        has_one = suggested.labels[rows[held]] != NO_LABEL
        logits, is_suggested = fitted.held_out[has_one], suggested.memberships(rows[held][has_one])
        task = training_set.task
        answers = task.answers(memberships[held][has_one])
        bonus = trust.suggestion_bonus(lambda tried: task.questions(logits + tried * is_suggested), answers)
        settings["suggestion_bonus"] = round(bonus, 3)
    return as_arrays([fitted.weights, *parts], terms, shape) | vars(MultiLabelCombiner(fitted.guesses)), settings
