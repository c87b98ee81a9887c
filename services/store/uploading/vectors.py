"""Pack the embeddings and probabilities that come with items. All of a pool's must have one shape."""

from typing import Any

import numpy as np

from ...errors import InvalidError, listed
from ...items import VECTOR_TYPES
from ..contents.pools import PoolRecord


class VectorPacker:
    """Packs one upload's vectors. The pool's first item with a vector sets its shape."""

    def __init__(self, pool: PoolRecord) -> None:
        self.shapes: dict[str, Any] = dict(pool.vector_shapes)
        self._must_add_up = not pool.multi_label
        self._declared_classes = [entry.name for entry in pool.classes.visible()] if pool.classes.declared else None

    def embedding(self, given: list[float], place: str) -> bytes:
        length = self.shapes.setdefault("embedding", len(given))
        if len(given) != length:
            detail = f"{place}: embedding has {len(given)} numbers, and the pool's others have {length}."
            raise InvalidError("bad_vector", detail, place=place, count=len(given), expected=length)
        return np.array(given, VECTOR_TYPES["embedding"]).tobytes()

    def probabilities(self, given: list[float] | dict[str, float], place: str) -> bytes:
        """A list follows the declared classes. Without those, its classes are named 0, 1 and so on."""
        own_classes = sorted(given) if isinstance(given, dict) else [str(number) for number in range(len(given))]
        classes = self.shapes.setdefault("probabilities", self._declared_classes or own_classes)
        if len(given) != len(classes) or (isinstance(given, dict) and given.keys() != set(classes)):
            detail = f"{place}: probabilities must have one number for each of {listed(classes)}."
            raise InvalidError("bad_vector", detail, place=place, classes=classes)
        values = [given[name] for name in classes] if isinstance(given, dict) else given
        if self._must_add_up and abs(sum(values) - 1) > 0.02:
            detail = f"{place}: probabilities add up to {sum(values):.3g}, and must add up to 1."
            raise InvalidError("bad_vector", detail, place=place, total=sum(values))
        return np.array(values, VECTOR_TYPES["probabilities"]).tobytes()
