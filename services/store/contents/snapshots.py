"""Load a pool at one version, as the arrays and the texts that jobs work on."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from ...dataset.snapshot import NO_CONFIDENCE, NO_LABEL, ProvidedVectors, Snapshot
from ...runtime.cache import Cache
from ...runtime.progress import Progress
from ...text.corpus import Corpus, Stamps
from ..engine.database import Store
from ..schema import item_states
from . import items, segments
from .pools import PoolRecord
from .segments import Segments

STATES = np.dtype(
    [("label", "i4"), ("split", "u1"), ("suggestion", "i4"), ("confidence", "f4"), ("disputed", "?"), ("settled", "?")]
)


@dataclass(frozen=True)
class PoolArrays:
    """A pool at one version, with its classes still by their stored numbers."""

    pool: PoolRecord
    segments: Segments
    states: np.ndarray  # (items,) of STATES


def load_arrays(connection: Connection, pool: PoolRecord, earlier: PoolArrays | None = None) -> PoolArrays:
    """If only labels have changed since `earlier`, only those are read."""
    if earlier and earlier.pool.version == pool.version:
        return replace(earlier, pool=pool)
    if earlier and earlier.pool.version < pool.version and earlier.pool.has_the_texts_of(pool):
        loaded, states, since = earlier.segments, earlier.states.copy(), earlier.pool.version
    else:
        loaded, since = segments.load(connection, pool.key, pool.version), 0
        states = np.zeros(len(loaded.facts), STATES)
        states["label"], states["split"], states["suggestion"] = loaded.facts["label"], loaded.facts["split"], NO_LABEL
        states["confidence"] = NO_CONFIDENCE

    table = item_states.c
    label, suggestion = func.coalesce(table.label, NO_LABEL), func.coalesce(table.suggestion, NO_LABEL)
    confidence = func.coalesce(table.suggestion_confidence, NO_CONFIDENCE)
    query = select(table.position, label, table.split, suggestion, confidence, table.disputed, table.settled)
    query = query.where(table.pool_key == pool.key, table.version > since, table.version <= pool.version)
    latest = {row[0]: row[1:] for row in connection.execute(query.order_by(table.version))}
    states[list(latest)] = list(latest.values())
    return PoolArrays(pool, loaded, states)


def load(connection: Connection, pool: PoolRecord) -> Snapshot:
    arrays, classes = load_arrays(connection, pool), pool.classes
    facts, states = arrays.segments.facts, arrays.states
    numbers = list(classes.numbers.values())
    label_sets, row_of_label = classes.label_table()
    columns = np.array([*row_of_label, NO_LABEL], np.int32)  # NO_LABEL takes the last.

    named = [classes.entries[number] for number in numbers if classes.is_user_defined(number)]
    return Snapshot(
        version=pool.version,
        classes=[classes.entries[number].name for number in numbers],
        named_classes={entry.name: entry.description for entry in named},
        task=classes.task,
        label_sets=label_sets,
        labels=columns[states["label"]],
        splits=states["split"].copy(),
        suggestions=columns[states["suggestion"]],
        suggestion_confidences=states["confidence"].copy(),
        settled=states["settled"].copy(),
        text_hashes=facts["text_hash"].copy(),
        id_hashes=facts["id_hash"].copy(),
        blank=facts["blank"].copy(),
        provided=ProvidedVectors(
            has_embedding=facts["has_embedding"],
            has_probabilities=facts["has_probabilities"],
            embedding_size=pool.vector_shapes.get("embedding", 0),
            probability_classes=pool.vector_shapes.get("probabilities", []),
        ),
        uploaded_fully_labeled=was_uploaded_fully_labeled(facts),
        segment_bounds=arrays.segments.bounds,
        segment_stamps=arrays.segments.stamps,
    )


def was_uploaded_fully_labeled(facts: np.ndarray) -> bool:
    label_without_split = facts["label_without_split"]
    return bool(label_without_split.any() and (label_without_split | facts["blank"]).all())


def open_corpus(
    store: Store,
    pool: PoolRecord,
    texts: Snapshot | Segments,
    cache: Cache | None = None,
    progress: Progress | None = None,
) -> Corpus:
    reading = threading.Lock()  # Two readers would hand the interpreter to each other at every row.

    def read(column: str, rows: Sequence[int]) -> Sequence[Any]:
        with reading, store.read() as connection:
            return items.column_at(connection, pool.key, column, rows)

    if isinstance(texts, Snapshot):
        hashes, bounds, stamps = texts.text_hashes, texts.segment_bounds, texts.segment_stamps
    else:
        hashes, bounds, stamps = texts.facts["text_hash"], texts.bounds, texts.stamps
    by_start = dict(zip(bounds.tolist(), stamps, strict=False))
    cache, progress = cache or store.cache(pool.id), progress or Progress()
    return Corpus(read, hashes, bounds, store.settings, cache, progress, Stamps(pool.text_stamp, by_start))
