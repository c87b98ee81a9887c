"""Products of vectors, alike for dense embeddings and for sparse TF-IDF."""

from typing import Any

import numpy as np
from scipy import sparse

Vectors = Any  # A dense or a sparse matrix of (texts, dimensions). Each row has length 1, or is all zeros.

# A term in more than this fraction of the texts is common.
COMMON_FRACTION = 1 / 40


def similarities(left: Vectors, right: Vectors) -> np.ndarray:
    """Return all dot products, as a dense (left rows, right rows).

    Common terms are multiplied as dense matrices. Every labeling round waits for this, and on long texts one sparse
    product for all terms takes twice as long (`benchmarks.plumbing`).
    """
    if not sparse.issparse(left):
        return left @ right.T
    texts_with_term = np.bincount(right.indices, minlength=right.shape[1])
    is_common = texts_with_term > COMMON_FRACTION * right.shape[0] + 1
    products = (left[:, ~is_common] @ right[:, ~is_common].T).toarray()
    products += left[:, is_common].toarray() @ right[:, is_common].toarray().T
    return products


def dense_row(vectors: Vectors, position: int) -> np.ndarray:
    if not sparse.issparse(vectors):
        return vectors[position]
    entries = slice(vectors.indptr[position], vectors.indptr[position + 1])
    row = np.zeros(vectors.shape[1], np.float32)
    row[vectors.indices[entries]] = vectors.data[entries]
    return row


def similarities_to(vectors: Vectors, position: int) -> np.ndarray:
    return vectors @ dense_row(vectors, position)


def squared_lengths(vectors: Vectors) -> np.ndarray:
    if sparse.issparse(vectors):
        return (vectors * vectors).sum(axis=1)
    return np.einsum("ij,ij->i", vectors, vectors)


def without_unused_terms(vectors: Vectors) -> Vectors:
    if not sparse.issparse(vectors):
        return vectors
    is_used = np.bincount(vectors.indices, minlength=vectors.shape[1]) > 0
    return vectors[:, is_used]
