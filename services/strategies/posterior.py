"""The posterior covariance of texts under a Bayesian linear model, computed in one of two ways.

The covariance of two texts is their similarity, less what the labeled texts explain of it.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, lapack

from ..text.geometry import Vectors, dense_row, similarities, similarities_to, squared_lengths

LABEL_NOISE = 0.25  # The variance of a label, where a text's own is 1.
FEW_TERMS = 32  # At about this many terms a text, the two ways take the same time.
COLUMNS = 128  # Products are made this many columns at a time, so that a table over all terms stays small.


def _whitener(labeled: Vectors) -> np.ndarray:
    """Return W, for which W @ W.T inverts the labels' covariance. Multiplied out, that is too coarse in float32."""
    covariance = similarities(labeled, labeled) + LABEL_NOISE * np.eye(labeled.shape[0], dtype=np.float32)
    if not len(covariance):
        return covariance
    inverse_factor, _ = lapack.strtri(cholesky(covariance))
    return inverse_factor


class MatrixPosterior:
    """Keeps the covariances between the targets and all candidates."""

    def __init__(self, vectors: Vectors, labeled: Vectors, targets: np.ndarray, scale: np.ndarray) -> None:
        self._vectors = vectors
        self._explained = _whitener(labeled).T @ similarities(labeled, vectors)  # (labeled, candidates)
        self._scaled_covariance = similarities(vectors[targets], vectors)  # (targets, candidates)
        self._scaled_covariance -= self._explained[:, targets].T @ self._explained
        self._scaled_covariance *= scale[:, None]
        self.variance = squared_lengths(vectors) - squared_lengths(self._explained.T)  # (candidates,)
        self.influence = squared_lengths(self._scaled_covariance.T)  # the sum over the targets of (scale * covariance)²

    def covariance_with(self, position: int) -> np.ndarray:
        """Return every candidate's covariance with one of them."""
        return similarities_to(self._vectors, position) - self._explained[:, position] @ self._explained

    def covariance_with_targets(self, weights: np.ndarray) -> np.ndarray:
        """Return every candidate's sum over the targets of weight * scale * covariance."""
        return weights @ self._scaled_covariance


class TermPosterior:
    """Works each covariance out from the terms, which for short texts is quicker than reading a large matrix."""

    def __init__(self, vectors: Vectors, labeled: Vectors, targets: np.ndarray, scale: np.ndarray) -> None:
        whitener = _whitener(labeled)  # (labeled, labeled)
        scaled_targets = sparse.diags_array(scale) @ vectors[targets]  # (targets, terms)
        self._vectors, self._labeled, self._whitener = vectors, labeled, whitener
        self._labeled_by_term = labeled.T
        self._targets_by_term = scaled_targets.T
        labeled_by_term = labeled.T.tocsr()  # This form is quicker with a matrix, and the other with one vector.

        self.variance = squared_lengths(vectors)
        for start in range(0, len(whitener), COLUMNS):
            directions = labeled_by_term @ whitener[:, start : start + COLUMNS]  # (terms, columns)
            self.variance -= squared_lengths(vectors @ directions)

        self.influence = np.zeros(vectors.shape[0], np.float32)
        for start in range(0, len(targets), COLUMNS):
            unexplained = scaled_targets[start : start + COLUMNS].T.toarray(order="C")  # (terms, columns)
            unexplained -= labeled_by_term @ self._label_weights(unexplained)
            self.influence += squared_lengths(vectors @ unexplained)

    def covariance_with(self, position: int) -> np.ndarray:
        return self._covariance_with_vector(dense_row(self._vectors, position))

    def covariance_with_targets(self, weights: np.ndarray) -> np.ndarray:
        return self._covariance_with_vector(self._targets_by_term @ weights)

    def _covariance_with_vector(self, vector: np.ndarray) -> np.ndarray:
        unexplained = vector - self._labeled_by_term @ self._label_weights(vector)  # (terms,)
        return self._vectors @ unexplained

    def _label_weights(self, by_term: np.ndarray) -> np.ndarray:
        """From (terms, ...) to (labeled, ...): the mix of labeled texts that best explains each column."""
        return self._whitener @ (self._whitener.T @ (self._labeled @ by_term))


def posterior_of(
    vectors: Vectors, labeled: Vectors, targets: np.ndarray, scale: np.ndarray
) -> MatrixPosterior | TermPosterior:
    """`targets` are positions among `vectors`, and `scale` has a factor for each target."""
    text_count = vectors.shape[0] + labeled.shape[0]
    if sparse.issparse(vectors) and vectors.nnz + labeled.nnz <= FEW_TERMS * text_count:
        return TermPosterior(vectors, labeled, targets, scale)
    return MatrixPosterior(vectors, labeled, targets, scale)
