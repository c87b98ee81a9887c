"""Pick for two kinds of model at once. Picks that suit only a model of meanings can harm one that counts words.

So a quick model of the words alone says what counts as uncertain. The scorer learns nearly as much from those picks as
from its own, and a user's weaker model learns far more.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import solve

from ..models.hybrid.trust import USUAL_SCALE, balancing_weights
from ..text.geometry import similarities, without_unused_terms
from .candidates import Candidates
from .diverse import coverage
from .shortlists import PICKS_PER_BLOCK, SHORTLIST, shortlisted
from .variance_reduction import variance_reduction

BIAS_VARIANCE = 0.3


def blend(candidates: Candidates, size: int) -> np.ndarray:
    """One half covers the uncertain regions by meaning. The other teaches the most about words, given the first."""
    positions = shortlisted(candidates, np.arange(len(candidates)), SHORTLIST * math.ceil(size / PICKS_PER_BLOCK))
    listed = candidates.take(positions)
    for_words = replace(listed, logits=_word_logits(listed))
    # Only the scorer knows where it doubts the suggestions, and people should go there.
    for_meanings = listed if listed.has_suggestions else for_words
    by_meaning = coverage(replace(for_meanings, vectors=candidates.meanings or candidates.vectors), size - size // 2)

    others = np.setdiff1d(np.arange(len(positions)), by_meaning)
    remaining = for_words.take(others).after_labeling(for_words.rows[by_meaning])
    by_words = others[variance_reduction(remaining, size // 2)]
    turns = np.r_[np.arange(len(by_meaning)), np.arange(len(by_words))]
    return positions[np.r_[by_meaning, by_words][np.argsort(turns, kind="stable")]]


def _word_logits(candidates: Candidates) -> np.ndarray:
    """Score the candidates by class-weighted kernel ridge regression on TF-IDF. That takes labels of two classes."""
    examples = candidates.examples
    if examples is None:
        return candidates.logits
    if len(np.unique(examples.labels)) < 2:
        return np.empty((len(candidates), 0))
    vectors = without_unused_terms(candidates.vectors(np.r_[examples.rows, candidates.rows]))
    kernel = similarities(vectors, vectors[: len(examples.rows)]) + BIAS_VARIANCE  # (examples + candidates, examples)
    among_examples, to_examples = np.split(kernel, [len(examples.rows)])
    targets = np.eye(len(examples.classes))[examples.labels]  # (examples, classes)
    penalties = np.diag(1 / balancing_weights(examples.labels))
    return USUAL_SCALE * to_examples @ solve(among_examples + penalties, targets, assume_a="pos")
