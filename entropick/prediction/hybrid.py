"""Join what a text's vector and its words say, in a model of kind `hybrid`."""

from dataclasses import fields

import numpy as np

from .arrays import Arrays
from .combiners import Guesses, MultiLabelCombiner, SingleLabelCombiner
from .links import TaskName

COMBINERS: dict[str, type[SingleLabelCombiner | MultiLabelCombiner]] = {
    "single_label": SingleLabelCombiner,
    "multi_label": MultiLabelCombiner,
}


class HybridHead:
    """The *parts* are the labels' model, any model of the suggestions, and last the classes' names."""

    def __init__(self, arrays: Arrays, class_count: int, task: TaskName) -> None:
        self._bias, self._class_count = arrays["bias"], class_count
        self._parts = [slice(start, start + class_count) for start in range(0, len(self._bias), class_count)]
        combiner_type = COMBINERS[task]
        self._combiner = combiner_type(**{part.name: arrays[part.name] for part in fields(combiner_type)})

    def logits(self, by_vectors: np.ndarray, by_words: np.ndarray) -> np.ndarray:
        """`by_vectors` is (rows, parts * classes). `by_words` is the same without the names' part."""
        scores = by_vectors + self._bias
        scores[:, : -self._class_count] += by_words
        learned, *suggested, names = (scores[:, part] for part in self._parts)
        return self._combiner.logits(learned, Guesses(names, suggested[0] if suggested else None))
