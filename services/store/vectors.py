"""The embeddings and probabilities that items bring: all of a pool's have one shape."""

from typing import Any

import numpy as np

from entropick.services.errors import InvalidError, listed
from entropick.services.items import VECTOR_TYPES, Arrival
from entropick.services.store.pools import Pool


class VectorShapes:
    """A pool's shapes during one write. The first item with a vector sets its shape."""

    def __init__(self, pool: Pool) -> None:
        self.shapes: dict[str, Any] = dict(pool.vector_shapes)
        self._declared = pool.classes if pool.classes_declared else None

    def embedding(self, item: Arrival, place: str) -> bytes | None:
        if item.embedding is None:
            return None
        if len(item.embedding) != (length := self.shapes.setdefault("embedding", len(item.embedding))):
            raise InvalidError(
                "bad_vector",
                f"{place}: embedding has {len(item.embedding)} numbers, and the pool's others have {length}.",
            )
        return np.array(item.embedding, VECTOR_TYPES["embedding"]).tobytes()

    def probabilities(self, item: Arrival, place: str) -> bytes | None:
        """A list follows the declared classes. Without those, its classes are named 0, 1 and so on."""
        given = item.probabilities
        if given is None:
            return None
        own = sorted(given) if isinstance(given, dict) else [str(number) for number in range(len(given))]
        classes = self.shapes.setdefault("probabilities", self._declared or own)
        if len(given) != len(classes) or (isinstance(given, dict) and given.keys() != set(classes)):
            raise InvalidError(
                "bad_vector", f"{place}: probabilities must have one number for each of {listed(classes)}."
            )
        shares = [given[name] for name in classes] if isinstance(given, dict) else given
        if abs(sum(shares) - 1) > 0.02:
            raise InvalidError(
                "bad_vector", f"{place}: probabilities add up to {sum(shares):.3g}, and must add up to 1."
            )
        return np.array(shares, VECTOR_TYPES["probabilities"]).tobytes()
