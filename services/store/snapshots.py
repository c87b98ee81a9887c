"""Load a pool at one version, as the arrays and the texts that jobs work on."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from ..dataset.snapshot import NO_LABEL, ProvidedVectors, Snapshot, renumber
from ..runtime.cache import Cache
from ..runtime.progress import Progress
from ..text.corpus import Corpus
from . import items
from .database import Store
from .pools import PoolRecord
from .schema import label_changes, segments

# What a segment records about each item as it was uploaded. This is a stored format.
FACTS = np.dtype(
    [
        ("text_hash", "<u8"),
        ("id_hash", "<u8"),
        ("label", "<i4"),
        ("split", "u1"),
        ("blank", "?"),
        ("label_without_split", "?"),
        ("has_embedding", "?"),
        ("has_probabilities", "?"),
    ]
)


def load(connection: Connection, pool: PoolRecord, version: int) -> Snapshot:
    query = select(segments.c.facts).where(segments.c.pool_key == pool.key, segments.c.version <= version)
    packed_segments = connection.execute(query.order_by(segments.c.start)).scalars().all()
    facts = np.frombuffer(b"".join(packed_segments), FACTS)  # (items,)
    segment_sizes = [len(packed) // FACTS.itemsize for packed in packed_segments]

    labels, splits = facts["label"].copy(), facts["split"].copy()
    changes = select(*label_changes.c["position", "label", "split"]).where(
        label_changes.c.pool_key == pool.key, label_changes.c.version <= version
    )
    for position, label, split in connection.execute(changes.order_by(label_changes.c.version)):
        labels[position] = NO_LABEL if label is None else label
        splits[position] = split

    class_order = pool.class_order()
    label_without_split = facts["label_without_split"]
    return Snapshot(
        version=version,
        classes=[pool.classes[number] for number in class_order],
        classes_declared=pool.classes_declared,
        labels=renumber(labels, class_order, len(class_order)),
        splits=splits,
        text_hashes=facts["text_hash"].copy(),
        id_hashes=facts["id_hash"].copy(),
        blank=facts["blank"].copy(),
        provided=ProvidedVectors(
            has_embedding=facts["has_embedding"],
            has_probabilities=facts["has_probabilities"],
            embedding_size=pool.vector_shapes.get("embedding", 0),
            probability_classes=pool.vector_shapes.get("probabilities", []),
        ),
        uploaded_fully_labeled=bool(label_without_split.any() and (label_without_split | facts["blank"]).all()),
        segment_bounds=np.cumsum([0, *segment_sizes]),
    )


def open_corpus(store: Store, pool: PoolRecord, snapshot: Snapshot, cache: Cache, progress: Progress) -> Corpus:
    reading = threading.Lock()  # Two readers would hand the interpreter to each other at every row.

    def read(column: str, rows: Sequence[int]) -> Sequence[Any]:
        with reading, store.read() as connection:
            return items.column_at(connection, pool.key, column, rows)

    return Corpus(read, snapshot.text_hashes, snapshot.segment_bounds, store.settings, cache, progress)
