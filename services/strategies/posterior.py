"""A Bayesian linear model's doubt about texts. It depends on which texts have labels, and not on what those are.

The covariance of two texts is their similarity, less what the labeled texts explain of it. Both classes here give
`variance`, `reach` (the sum over the targets of (scale * covariance)²), and covariances on demand.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, lapack

from entropick.services.compiled import compiled
from entropick.services.strategies.candidates import Vectors
from entropick.services.strategies.geometry import dense_row, similarities, similarities_to, squared_lengths

LABEL_NOISE = 0.25  # its variance, where a text's own is 1
FEW_TERMS = 32  # a text; about here, the two ways take the same time
COLUMNS = 128  # of a product at a time, so that a table over the terms stays small


def posterior_of(vectors: Vectors, labeled: Vectors, targets: np.ndarray, scale: np.ndarray) -> "Matrices | Terms":
    count = vectors.shape[0] + labeled.shape[0]
    short = sparse.issparse(vectors) and vectors.nnz + labeled.nnz <= FEW_TERMS * count
    return (Terms if short else Matrices)(vectors, labeled, targets, scale)


def _whitener(labeled: Vectors) -> np.ndarray:
    """Times its own transpose, the inverse of the labels' covariance. Multiplied out, that is too coarse in float32."""
    kernel = similarities(labeled, labeled) + LABEL_NOISE * np.eye(labeled.shape[0], dtype=np.float32)
    return lapack.strtri(cholesky(kernel))[0] if len(kernel) else kernel


class Matrices:
    """Keeps the covariances between the targets and all texts."""

    def __init__(self, vectors: Vectors, labeled: Vectors, targets: np.ndarray, scale: np.ndarray) -> None:
        self._vectors, self._explained = vectors, _whitener(labeled).T @ similarities(labeled, vectors)
        self._covariance = similarities(vectors[targets], vectors)
        self._covariance -= self._explained[:, targets].T @ self._explained
        self._covariance *= scale[:, None]
        self.variance = squared_lengths(vectors) - squared_lengths(self._explained.T)
        self.reach = squared_lengths(self._covariance.T)

    def with_text(self, position: int) -> np.ndarray:
        return similarities_to(self._vectors, position) - self._explained[:, position] @ self._explained

    def with_targets(self, weights: np.ndarray) -> np.ndarray:
        return weights @ self._covariance


class Terms:
    """Goes through the terms each time, which for short texts is quicker than reading a matrix."""

    def __init__(self, vectors: Vectors, labeled: Vectors, targets: np.ndarray, scale: np.ndarray) -> None:
        whitener, scaled = _whitener(labeled), sparse.diags_array(scale) @ vectors[targets]
        self._vectors, self._labeled, self._labeled_terms, self._target_terms = vectors, labeled, labeled.T, scaled.T
        self._whitener = whitener
        self.variance, self.reach = squared_lengths(vectors), np.zeros(vectors.shape[0], np.float32)
        terms = labeled.T.tocsr()  # for the tables; with one vector, the plain transpose is quicker
        for start in range(0, len(whitener), COLUMNS):
            self.variance -= squared_lengths(_times(vectors, _times(terms, whitener[:, start : start + COLUMNS])))
        for start in range(0, len(targets), COLUMNS):
            table = scaled[start : start + COLUMNS].T.toarray(order="C")
            table -= _times(terms, whitener @ (whitener.T @ _times(labeled, table)))
            self.reach += squared_lengths(_times(vectors, table))

    def with_text(self, position: int) -> np.ndarray:
        return self._with(dense_row(self._vectors, position))

    def with_targets(self, weights: np.ndarray) -> np.ndarray:
        return self._with(self._target_terms @ weights)

    def _with(self, vector: np.ndarray) -> np.ndarray:
        explained = self._whitener @ (self._whitener.T @ (self._labeled @ vector))
        return self._vectors @ (vector - self._labeled_terms @ explained)


def _times(left: sparse.csr_array, right: np.ndarray) -> np.ndarray:
    return _product(left.indptr, left.indices, left.data, np.ascontiguousarray(right))


@compiled
def _product(offsets: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray) -> np.ndarray:
    """Twice as fast as SciPy's, by adding up four rows at a time."""
    product = np.zeros((len(offsets) - 1, dense.shape[1]), np.float32)
    for row in range(len(product)):
        rest = offsets[row + 1] - (offsets[row + 1] - offsets[row]) % 4
        for entry in range(offsets[row], rest, 4):
            a, b, c, d = columns[entry], columns[entry + 1], columns[entry + 2], columns[entry + 3]
            w, x, y, z = values[entry], values[entry + 1], values[entry + 2], values[entry + 3]
            for at in range(dense.shape[1]):
                product[row, at] += w * dense[a, at] + x * dense[b, at] + y * dense[c, at] + z * dense[d, at]
        for entry in range(rest, offsets[row + 1]):
            a, w = columns[entry], values[entry]
            for at in range(dense.shape[1]):
                product[row, at] += w * dense[a, at]
    return product
