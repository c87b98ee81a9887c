"""Fit a hybrid model for one label a text."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from entropick.prediction.combiners import Guesses, SingleLabelCombiner
from entropick.prediction.probabilities import ABSENT

from ...dataset.snapshot import NO_LABEL, memberships_of
from ...dataset.training_sets import TrainingSet
from ...runtime.cache import Arrays
from ...text.corpus import Corpus
from ...text.embeddings import VectorsOfRows
from ...text.geometry import similarities
from ..one_vs_rest import Weights
from ..term_features import TermFeatures, term_features
from . import trust
from .pool_shape import PoolShape

# Up to this many labels, ridge regression is as good as logistic regression, and much quicker. Beyond, it is worse.
MOST_FOR_RIDGE = 500
# With few labels, the common words tell more than the rare ones that inverse frequencies favour.
FEW_LABELS_IDF_POWER = 0.25
# Logistic regression's inverse penalty, at so many labels.
INVERSE_PENALTIES = {1000: 30, 5000: 10}
SUGGESTIONS_INVERSE_PENALTY = 2
# Picked labels are those on which the words fail, so they flatter the vectors and the names. With many labels, that
# would make the model sure of its mistakes.
MOST_VECTOR_WEIGHT, NAME_WEIGHT_FRACTION = 0.3, 0.2
# Names alone are trusted so little that their confidence stays below their accuracy on every set that we measured.
NAME_SCALE_PER_LOG_CLASS = 0.27


@dataclass(frozen=True)
class Suggestions:
    rows: np.ndarray  # unlabeled ones, whose suggestions a model learns from
    labels: np.ndarray  # (items,) of every item, or NO_LABEL
    label_sets: np.ndarray  # (labels, classes) bool

    def memberships(self, rows: np.ndarray) -> np.ndarray:
        return memberships_of(self.label_sets, self.labels[rows])


@dataclass(frozen=True)
class _Examples:
    words: sparse.csr_array  # (examples, term features)
    vectors: np.ndarray  # (examples, dimensions) smoothed
    labels: np.ndarray  # (examples,) positions among the classes that occur
    present: np.ndarray  # those classes

    def with_all_classes(self, weights: Weights, class_count: int, missing_bias: float) -> Weights:
        """Add a column for each class that does not occur."""

        def widened(part: np.ndarray, missing: float) -> np.ndarray:
            columns = np.full((*part.shape[:-1], class_count), missing, np.float32)
            columns[..., self.present] = part
            return columns

        return Weights(widened(weights.words, 0), widened(weights.vectors, 0), widened(weights.bias, missing_bias))


class _LabelFit(NamedTuple):
    weights: Weights  # for the classes that occur
    blend: trust.Blend  # which those weights follow
    scale: float  # from the blend's scores to logits


def fit_single_label(
    corpus: Corpus, training_set: TrainingSet, vectors_of: VectorsOfRows, shape: PoolShape, suggested: Suggestions
) -> tuple[Arrays, dict[str, float]]:
    """Return the model's arrays, and how far it trusts each part."""
    # The labeled rows and the suggested ones share one set of features.
    rows, class_count = training_set.rows, len(training_set.classes)
    all_rows = np.r_[rows, suggested.rows]
    if len(rows) > MOST_FOR_RIDGE:
        terms = term_features(corpus, all_rows, class_count, ngrams=None)
    else:
        terms = term_features(corpus, all_rows, class_count, ngrams=False, idf_power=FEW_LABELS_IDF_POWER)
    vectors = vectors_at(all_rows, vectors_of, shape)
    name_scores = shape.name_scores(vectors)

    def examples_at(positions: slice, labels: np.ndarray) -> _Examples:
        present, renumbered = np.unique(labels, return_inverse=True)
        return _Examples(terms.matrix[positions], shape.smoothed(vectors[positions]), renumbered, present)

    labeled = examples_at(slice(len(rows)), training_set.labels)

    # The names guess the labels without having seen any, and so does a model of the suggestions.
    guesses = Guesses(name_scores[: len(rows)], None)
    suggestion_parts, implied = [], None
    if len(suggested.rows):
        as_suggested = examples_at(slice(len(rows), None), suggested.labels[suggested.rows])
        if len(labeled.present) > 1 and (suggested.labels[rows] == NO_LABEL).all():
            implied = _implied_trust(labeled, as_suggested, name_scores)
        if implied is None or implied.beats_the_labels:
            of_suggestions = _fit_suggestions(as_suggested, class_count)
            suggestion_parts = [of_suggestions]
            guesses = replace(guesses, suggested_logits=of_suggestions.scores(labeled.words, labeled.vectors))

    # The labels then teach what those guesses leave unexplained.
    fit = _fit_labels(labeled, guesses)
    parts = [labeled.with_all_classes(fit.weights, class_count, missing_bias=0), *suggestion_parts]
    arrays = as_arrays(parts, terms, shape) | vars(_combiner(labeled, guesses, fit))

    trusted = {"vector_weight": fit.blend.vector_weight, "name_weight": float(fit.blend.guess_weights[0])}
    if suggestion_parts:
        trusted["suggestion_weight"] = float(fit.blend.guess_weights[1])
    if len(suggested.rows):
        trusted["suggestion_bonus"] = implied.bonus if implied else _own_bonus(labeled, suggested.labels[rows], fit)
    return arrays, {name: round(value, 3) for name, value in trusted.items()}


def vectors_at(rows: np.ndarray, vectors_of: VectorsOfRows, shape: PoolShape) -> np.ndarray:
    """A model that goes by the classes' names alone has no rows."""
    return vectors_of(rows) if len(rows) else np.empty((0, len(shape.centre)), np.float32)


def as_arrays(parts: list[Weights], terms: TermFeatures, shape: PoolShape) -> Arrays:
    """The columns are the labels' model, any model of the suggestions, and last the names."""
    vector_weights = np.hstack([*(shape.smoothing @ part.vectors for part in parts), shape.name_weights])
    bias = np.concatenate([*(part.bias for part in parts), np.zeros(len(parts[0].bias))])
    bias -= shape.centre @ vector_weights
    arrays = terms.as_arrays(np.hstack([part.words for part in parts]))
    return arrays | {"vector_weights": vector_weights.astype(np.float32), "bias": bias.astype(np.float32)}


def _combiner(labeled: _Examples, guesses: Guesses, fit: _LabelFit) -> SingleLabelCombiner:
    guess_scales, log_shortfall = _for_classes_without_examples(labeled, guesses)
    has_examples = np.isin(np.arange(len(log_shortfall)), labeled.present)
    return SingleLabelCombiner(fit.scale * fit.blend.guess_weights, guess_scales, log_shortfall, has_examples)


def _own_bonus(labeled: _Examples, suggestions: np.ndarray, fit: _LabelFit) -> float:
    """Find what an item's own suggestion is worth. `suggestions` has one for each labeled example, or NO_LABEL."""
    held_out = fit.blend.held_out  # of the first examples
    has_one = np.flatnonzero(suggestions[: len(held_out)] != NO_LABEL)
    is_suggested = suggestions[has_one, None] == labeled.present  # (those examples, present classes)
    logits = fit.scale * held_out[has_one]
    return trust.suggestion_bonus(lambda bonus: logits + bonus * is_suggested, labeled.labels[has_one])


def _implied_trust(labeled: _Examples, as_suggested: _Examples, name_scores: np.ndarray) -> trust.ImpliedTrust | None:
    """No labeled text has a suggestion, so a model of the labels alone judges them. `name_scores` covers both."""
    labeled_names, suggested_names = np.split(name_scores, [len(labeled.labels)])
    learned, blend, scale = _fit_labels(labeled, Guesses(labeled_names, None))
    logits = learned.scores(as_suggested.words, as_suggested.vectors)  # (suggestions, present classes)
    logits += scale * blend.guess_weights[0] * softmax(suggested_names, axis=1)[:, labeled.present]
    is_suggested = as_suggested.present[as_suggested.labels][:, None] == labeled.present
    can_be_judged = is_suggested.any(axis=1)
    if can_be_judged.mean() < 0.5:  # Most are of classes that the labels lack.
        return None
    own_accuracy = np.mean(blend.held_out.argmax(axis=1) == labeled.labels[: len(blend.held_out)])
    return trust.implied_trust(softmax(logits, axis=1)[is_suggested], len(labeled.present), float(own_accuracy))


def _fit_suggestions(examples: _Examples, class_count: int) -> Weights:
    offsets = np.zeros((len(examples.labels), len(examples.present)), np.float32)
    weights = _fit_softmax(examples.words, examples.vectors, examples.labels, offsets, 0.5, SUGGESTIONS_INVERSE_PENALTY)
    return examples.with_all_classes(weights, class_count, ABSENT)


def _fit_labels(examples: _Examples, guesses: Guesses) -> _LabelFit:
    words, vectors, labels = examples.words, examples.vectors, examples.labels
    guessed = guesses.probabilities()[:, :, examples.present]  # (guesses, examples, present classes)
    if len(examples.present) < 2:
        word_weights, vector_weights, residuals = (
            np.zeros((size, len(examples.present))) for size in (words.shape[1], vectors.shape[1], len(labels))
        )
        nothing_learned = Weights(word_weights, vector_weights, np.zeros(len(examples.present)))
        return _LabelFit(nothing_learned, trust.Blend(0.5, np.ones(len(guessed)), residuals, residuals, 0), 1.0)

    # The rows are ordered by their hashes, so the first ones are a fair sample.
    first = slice(MOST_FOR_RIDGE)
    penalties = [trust.PENALTY, trust.PENALTY_BESIDE_SUGGESTIONS][: len(guessed)]
    word_kernel = similarities(words[first], words[first]).astype(np.float64)
    word_scale = max(word_kernel.diagonal().mean(), 1e-9)
    word_kernel /= word_scale
    vector_kernel = vectors[first] @ vectors[first].T
    blend = trust.best_blend(word_kernel, vector_kernel, guessed[:, first], labels[first], penalties)
    scale = trust.logit_scale(blend.held_out, labels[first])
    if len(labels) > MOST_FOR_RIDGE:
        guess_weights = np.r_[NAME_WEIGHT_FRACTION * blend.guess_weights[0], blend.guess_weights[1:]]
        blend = replace(blend, vector_weight=min(blend.vector_weight, MOST_VECTOR_WEIGHT), guess_weights=guess_weights)
        offsets = (scale * np.tensordot(guess_weights, guessed, 1)).astype(np.float32)
        inverse_penalty = float(np.interp(len(labels), list(INVERSE_PENALTIES), list(INVERSE_PENALTIES.values())))
        weights = _fit_softmax(words, vectors, labels, offsets, blend.vector_weight, inverse_penalty)
        return _LabelFit(weights, blend, scale)
    coefficients = scale * blend.coefficients
    word_weights = (1 - blend.vector_weight) / word_scale * (words.T @ coefficients)
    vector_weights = blend.vector_weight * (vectors.T @ coefficients)
    return _LabelFit(Weights(word_weights, vector_weights, coefficients.sum(axis=0)), blend, scale)


def _fit_softmax(
    words: sparse.csr_array,
    vectors: np.ndarray,
    labels: np.ndarray,
    offsets: np.ndarray,
    vector_weight: float,
    inverse_penalty: float,
) -> Weights:
    """Fit class-weighted logistic regression. Every class must have an example.

    `offsets` is (examples, classes), and is added to the logits. scikit-learn's is not used, because it takes no
    offset, and would multiply the dense vectors as a sparse matrix.
    """
    examples, class_count = np.arange(len(labels)), offsets.shape[1]
    example_weights = (trust.balancing_weights(labels) / len(labels)).astype(np.float32)
    penalty = 1 / (inverse_penalty * len(labels))
    word_scale, vector_scale = (1 - vector_weight) ** 0.5, vector_weight**0.5

    def unpacked(parameters: np.ndarray) -> Weights:
        matrix = parameters.reshape(-1, class_count).astype(np.float32)
        return Weights(word_scale * matrix[: words.shape[1]], vector_scale * matrix[words.shape[1] : -1], matrix[-1])

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(unpacked(parameters).scores(words, vectors) + offsets, axis=1)  # (examples, classes)
        errors = np.exp(logs).astype(np.float32)
        errors[examples, labels] -= 1
        errors *= example_weights[:, None]
        gradient = np.r_[word_scale * (words.T @ errors), vector_scale * (vectors.T @ errors), errors.sum(axis=0)[None]]
        penalized = np.r_[parameters[:-class_count], np.zeros(class_count)]
        loss = -example_weights @ logs[examples, labels].astype(np.float64) + penalty * (penalized @ penalized) / 2
        return loss, gradient.ravel() + penalty * penalized

    start = np.zeros((words.shape[1] + vectors.shape[1] + 1) * class_count)
    options = {"maxiter": 100, "gtol": 5e-5, "ftol": 1e-5, "maxcor": 6}
    return unpacked(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x)


def _for_classes_without_examples(examples: _Examples, guesses: Guesses) -> tuple[np.ndarray, np.ndarray]:
    """Return the guesses' scales, and each class's shortfall: one that should have turned up by now must be rare."""
    class_count = guesses.name_scores.shape[1]
    usual = [NAME_SCALE_PER_LOG_CLASS * np.log(class_count), 1.0]
    if len(examples.present) == class_count:
        return np.array(usual), np.zeros(class_count)
    sample = guesses.take(np.arange(min(len(examples.labels), MOST_FOR_RIDGE)))
    labels = examples.labels[:MOST_FOR_RIDGE]
    scales = trust.most_probable_parameters(
        lambda tried: sample.logits(tried)[:, examples.present], labels, usual, spread=0.5
    )
    expected_counts = softmax(guesses.logits(scales), axis=1).sum(axis=0) if len(labels) else np.zeros(class_count)
    expected_counts[examples.present] = 0
    return scales, -np.log1p(expected_counts)
