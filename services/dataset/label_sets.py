"""A label is a number that stands for a set of classes. With one label for a text, it is its class's position."""

import numpy as np

NO_LABEL = -1


def memberships_of(label_sets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`label_sets` is (labels, classes) bool. Return (rows, classes), in which a row without a label has no class."""
    return np.pad(label_sets, ((0, 1), (0, 0)))[labels]  # NO_LABEL takes the added row.


def distinct_sets(memberships: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the label sets that occur, in an order that follows from their classes alone, and each row's label."""
    packed = np.packbits(np.pad(memberships, ((0, 0), (0, 1))), axis=1)  # The padding gives even no classes a byte.
    keys = np.ascontiguousarray(~packed).view(f"V{packed.shape[1]}")[:, 0]  # Inverted, the first class sorts first.
    _, firsts, labels = np.unique(keys, return_index=True, return_inverse=True)
    return memberships[firsts], labels
