"""Notice texts that are added again. With ids, the user has told the items apart, so only those without count."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection
from xxhash import xxh3_64_intdigest

from ...errors import Notice, listed
from ..contents import items, segments
from ..contents.pools import PoolRecord
from .segment import Segment

EXAMPLE_COUNT, EXAMPLE_CHARS = 3, 80


def _stored_hashes(connection: Connection, pool: PoolRecord) -> np.ndarray:
    return segments.load(connection, pool.key, pool.version).facts["text_hash"]  # (items,)


def count_known(connection: Connection, pool: PoolRecord, texts: Sequence[str]) -> int:
    """Count those of `texts` that the pool has."""
    if not pool.item_count:
        return 0
    hashes = np.array([xxh3_64_intdigest(text.encode(errors="replace")) for text in texts], np.uint64)
    return int(np.isin(hashes, _stored_hashes(connection, pool)).sum())


class Repeats:
    """Of one append to `pool`. Texts are compared by their stored hashes, so that only the examples are read."""

    def __init__(self, pool: PoolRecord) -> None:
        self._pool = pool
        self._hashes: list[int] = []

    def note(self, segment: Segment) -> None:
        if self._pool.item_count:
            columns = segment.columns
            rows = zip(columns.ids, columns.texts, columns.is_blank, strict=True)
            self._hashes += [xxh3_64_intdigest(text) for item_id, text, blank in rows if item_id is None and not blank]

    def warnings(self, connection: Connection) -> list[Notice]:
        if not self._hashes:
            return []
        added = np.array(self._hashes, np.uint64)
        stored = _stored_hashes(connection, self._pool)
        positions = np.flatnonzero(np.isin(stored, added))
        if not len(positions):
            return []
        repeated, firsts = np.unique(stored[positions], return_index=True)
        count = int(np.isin(added, repeated).sum())
        shown = np.sort(positions[firsts])[:EXAMPLE_COUNT].tolist()
        texts = items.column_at(connection, self._pool.key, "text", shown)
        examples = [text.decode()[:EXAMPLE_CHARS] for text in texts]
        detail = (
            f"The pool already had {count:,} of the added texts, such as {listed(examples)}. They came without ids, "
            "so they were added as new items. If that was a slip, delete those items."
        )
        return [Notice("texts_already_in_pool", detail, count=count, examples=examples)]
