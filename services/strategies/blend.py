"""Pick for two kinds of model at once. Picks that suit only a model of meanings can harm one that counts words.

So a quick model of the words alone says what counts as uncertain. The scorer learns nearly as much from those picks as
from its own, and a user's weaker model learns far more.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import solve

from entropick.prediction.probabilities import probabilities

from ..dataset.snapshot import NO_LABEL
from ..models.hybrid.trust import USUAL_SCALE, balancing_weights
from ..models.ranking import lowest
from ..text.geometry import similarities, without_unused_terms
from .balance import interleave
from .candidates import Candidates
from .diverse import coverage
from .shortlists import PICKS_PER_BLOCK, SHORTLIST, shortlisted
from .variance_reduction import variance_reduction

BIAS_VARIANCE = 0.3
DOUBTED_FRACTION = 0.15


def blend(candidates: Candidates, size: int) -> np.ndarray:
    """One half covers the uncertain regions by meaning. The other teaches the most about words, given the first."""
    positions = shortlisted(candidates, np.arange(len(candidates)), SHORTLIST * math.ceil(size / PICKS_PER_BLOCK))
    listed = candidates.take(positions)
    for_words = replace(listed, logits=_word_logits(listed))
    meaning_count = size - size // 2
    eligible = np.arange(len(listed)) if listed.suggestions is None else _least_trusted(listed, meaning_count)
    for_meanings = replace(for_words.take(eligible), vectors=candidates.meanings or candidates.vectors)
    by_meaning = eligible[coverage(for_meanings, meaning_count)]

    others = np.setdiff1d(np.arange(len(positions)), by_meaning)
    remaining = for_words.take(others).after_labeling(for_words.rows[by_meaning])
    by_words = others[variance_reduction(remaining, size // 2)]
    return positions[interleave(by_meaning, by_words)]


def _least_trusted(candidates: Candidates, count: int) -> np.ndarray:
    """Return positions whose suggestions the scorer doubts most. Where there is none, its own best guess stands in."""
    assert candidates.suggestions is not None
    guesses = np.where(candidates.suggestions == NO_LABEL, candidates.classes, candidates.suggestions)
    trust = probabilities(candidates.logits)[np.arange(len(candidates)), guesses]
    return np.sort(lowest(trust, max(count, int(DOUBTED_FRACTION * len(candidates)))))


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
