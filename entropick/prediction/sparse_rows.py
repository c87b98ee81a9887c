"""The few products of sparse matrices that predicting needs. SciPy alone would double the size of the install.

A process that has loaded SciPy hands it the larger products. Both ways add in the same order, and give the same bits.
"""

import sys
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

FEW_ENTRIES = 50  # For so few, making SciPy's matrices takes longer than the product.
TERMS_PER_CHUNK = 2**15


@dataclass(frozen=True)
class SparseRows:
    """Row i has the entries from `offsets[i]` to `offsets[i + 1]`. A column may come up more than once in a row."""

    values: np.ndarray  # (entries,) float32
    columns: np.ndarray  # (entries,)
    offsets: np.ndarray  # (rows + 1,)
    width: int

    @classmethod
    def of_ones(cls, columns: np.ndarray, offsets: np.ndarray, width: int) -> "SparseRows":
        ones = np.ones(len(columns), np.float32)
        return cls(ones, columns.astype(np.int32, copy=False), offsets.astype(np.int32), width)

    def as_scipy(self) -> "sparse.csr_array":
        from scipy import sparse

        return sparse.csr_array((self.values, self.columns, self.offsets), shape=(len(self.offsets) - 1, self.width))

    def times(self, dense: np.ndarray) -> np.ndarray:
        """From (width, outputs) to (rows, outputs)."""
        if self.suits_scipy:
            return self.as_scipy() @ dense
        row_count, outputs = len(self.offsets) - 1, dense.shape[1]
        products = np.zeros(row_count * outputs, np.result_type(self.values, dense))  # `add.at` is quickest when flat.
        row_starts = (np.arange(row_count) * outputs).repeat(self.offsets[1:] - self.offsets[:-1])  # (entries,)
        chunk_size = TERMS_PER_CHUNK // outputs + 1
        for start in range(0, len(self.columns), chunk_size):
            chunk = slice(start, start + chunk_size)
            terms = self.values[chunk, None] * dense[self.columns[chunk]]  # (entries, outputs)
            places = row_starts[chunk, None] + np.arange(outputs)
            np.add.at(products, places.ravel(), terms.ravel())
        return products.reshape(row_count, outputs)

    def count_through(self, other: "SparseRows") -> "SparseRows":
        """Multiply two matrices of ones, such as texts by words and words by tokens."""
        if self.suits_scipy:
            return _from_scipy(self.as_scipy() @ other.as_scipy())
        reached, ends = other.columns.tolist(), other.offsets.tolist()
        values: list[int] = []
        columns: list[int] = []
        offsets = [0]
        for start, stop in pairwise(self.offsets.tolist()):
            steps = self.columns[start:stop].tolist()
            counts = Counter(column for step in steps for column in reached[ends[step] : ends[step + 1]])
            columns += reversed(counts)  # SciPy lists the column that it met last first.
            values += reversed(counts.values())
            offsets.append(len(columns))
        return SparseRows(np.array(values, np.float32), np.array(columns, np.int32), np.array(offsets), other.width)

    def only_columns(self, kept: np.ndarray) -> "SparseRows":
        """`kept` is sorted and not empty. Its columns are numbered anew, from 0."""
        if self.suits_scipy:
            return _from_scipy(self.as_scipy()[:, kept])
        places = np.minimum(kept.searchsorted(self.columns), len(kept) - 1)  # (entries,)
        kept_entries = np.flatnonzero(kept[places] == self.columns)
        offsets = kept_entries.searchsorted(self.offsets)
        return SparseRows(self.values[kept_entries], places[kept_entries], offsets, len(kept))

    @property
    def suits_scipy(self) -> bool:
        return len(self.columns) > FEW_ENTRIES and "scipy.sparse" in sys.modules


def _from_scipy(matrix: "sparse.csr_array") -> SparseRows:
    return SparseRows(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1])
