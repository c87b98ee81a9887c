"""The arrays that a model must have. NumPy would stretch some wrong shapes silently, and give wrong answers."""

import numpy as np

from .arrays import Arrays
from .links import TaskName
from .ngrams import BUCKET_BITS

ANY = -1  # a length that may be any
# For each array, its type and its shape.
Shapes = dict[str, tuple[type[np.generic], tuple[int, ...]]]


def check_shapes(arrays: Arrays, shapes: Shapes) -> None:
    """Raise a KeyError or a ValueError unless the arrays are as `shapes` says."""
    for name, (number_type, shape) in shapes.items():
        array = arrays[name]
        has_shape = array.ndim == len(shape) and all(
            wanted in (ANY, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        if not has_shape or not np.issubdtype(array.dtype, number_type) or not np.isfinite(array).all():
            raise ValueError(f"The array {name} has the wrong shape, type or numbers.")


def head_shapes(dimensions: int, class_count: int) -> Shapes:
    return {"weights": (np.floating, (dimensions, class_count)), "bias": (np.floating, (class_count,))}


def linear_shapes(arrays: Arrays, outputs: int) -> Shapes:
    term_count, buckets = len(arrays["vocabulary"]), arrays["buckets"]
    if (np.diff(buckets, prepend=-1, append=2**BUCKET_BITS) <= 0).any():
        raise ValueError("The buckets are out of order or out of range.")
    return head_shapes(term_count + len(buckets), outputs) | {
        "vocabulary": (np.uint64, (term_count,)),
        "idf": (np.floating, (term_count + 1,)),
        "buckets": (np.integer, (len(buckets),)),
    }


def hybrid_shapes(arrays: Arrays, class_count: int, task: TaskName, dimensions: int) -> Shapes:
    has_suggestions = len(arrays["bias"]) == 3 * class_count
    guesses = 2 if has_suggestions else 1
    outputs = (guesses + 1) * class_count
    shapes = linear_shapes(arrays, outputs - class_count)
    shapes |= {"vector_weights": (np.floating, (dimensions, outputs)), "bias": (np.floating, (outputs,))}
    if task == "multi_label":  # The names then make two guesses.
        return shapes | {"guess_weights": (np.floating, (guesses + 1, class_count))}
    return shapes | {
        "guess_weights": (np.floating, (guesses,)),
        "guess_scales": (np.floating, (2,)),
        "log_shortfall": (np.floating, (class_count,)),
        "has_examples": (np.bool_, (class_count,)),
    }
