"""Fit a hybrid model for several labels a text."""

from typing import Any

import numpy as np

from entropick.prediction.combiners import Guesses, MultiLabelCombiner, as_chances

from ...dataset.snapshot import NO_LABEL
from ...dataset.training_sets import TrainingSet
from ...runtime.cache import Arrays
from ...tasks.multi_label import fit_thresholds
from ...text.corpus import Corpus
from ...text.embeddings import VectorsOfRows
from ..one_vs_rest import Features, fit_one_vs_rest
from ..term_features import term_features
from . import trust
from .pool_shape import PoolShape
from .training import MOST_FOR_RIDGE, Suggestions, as_arrays, vectors_at


def fit_multi_label(
    corpus: Corpus, training_set: TrainingSet, vectors_of: VectorsOfRows, shape: PoolShape, suggested: Suggestions
) -> tuple[Arrays, dict[str, Any]]:
    """Return the model's arrays and its settings."""
    rows, memberships = training_set.rows, training_set.memberships
    all_rows = np.r_[rows, suggested.rows]
    ngrams = None if len(rows) > MOST_FOR_RIDGE else False
    terms = term_features(corpus, all_rows, len(training_set.classes), ngrams)
    vectors = vectors_at(all_rows, vectors_of, shape)
    features = Features(terms.matrix, shape.smoothed(vectors))
    labeled = features[: len(rows)]

    parts, suggested_logits = [], None
    if len(suggested.rows):
        parts.append(fit_one_vs_rest(features[len(rows) :], suggested.memberships(suggested.rows)).weights)
        suggested_logits = parts[0].scores(labeled.words, labeled.vectors)
    guesses = Guesses(shape.name_scores(vectors[: len(rows)]), suggested_logits)
    fitted = fit_one_vs_rest(labeled, memberships, as_chances(guesses))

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
