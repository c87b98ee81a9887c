"""Find the positions of the items that pass some filters.

Labels and splits are filtered in arrays, which stay in memory and are brought up to date with each request. Words are
looked up in `text/search_index.py`, so the database needs no index, and uploads pay nothing for it.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Self

import numpy as np
from cachetools import LRUCache
from pydantic import BaseModel, Field, model_validator

from ..dataset.snapshot import NO_LABEL
from ..items import Annotator, Name, Split, SplitName, as_list, normalized_label
from ..store.contents import items, pools, snapshots
from ..store.contents.pools import PoolRecord
from ..store.contents.snapshots import PoolArrays
from ..store.engine.database import Store
from ..store.labeling import completions, label_records
from ..store.labeling.completions import StoredCompletion
from ..store.work import jobs, topic_numbers
from ..text.search_index import matching_rows, search_index_of
from ..text.search_terms import query_terms

ITEMS_IN_MEMORY = 6_000_000
ANSWERS_PER_QUERY = 1000
# A smaller pool's index is made quickly enough by its first search.
LEAST_ITEMS_TO_PREPARE, POOLS_TO_PREPARE = 50_000, 3

_arrays_by_pool: LRUCache[str, PoolArrays] = LRUCache(
    ITEMS_IN_MEMORY, lambda arrays: min(len(arrays.states) + 1000, ITEMS_IN_MEMORY)
)
_lock = threading.Lock()


class ItemFilters(BaseModel):
    q: str | None = Field(default=None, max_length=1000, description="Texts with words that start like these.")
    id: list[Name] = Field(default_factory=list, description="May repeat.")
    label: Name | None = Field(default=None, description="Items whose label from people is, or includes, this class.")
    split: SplitName | None = None
    annotator: Annotator | None = Field(default=None, description="Items that they have answered.")
    disputed: bool | None = Field(default=None, description="Items whose answers differ, with no final one.")
    by_model: bool = Field(default=False, description="Only items with a `model_label`. `label` then means that one.")
    topic: int | None = Field(default=None, ge=0, description="Texts of this topic.")
    topics: Name | None = Field(default=None, description="The id of the job that found it. Default: the latest.")

    @model_validator(mode="after")
    def _topics_needs_a_topic(self) -> Self:
        if self.topics is not None and self.topic is None:
            raise ValueError("topics needs a topic, which is its number")
        return self

    @property
    def has_words(self) -> bool:
        return bool(self.q and self.q.strip())

    @property
    def needs_arrays(self) -> bool:
        of_states = (self.label, self.split, self.disputed, self.topic)
        return self.has_words or self.by_model or any(value is not None for value in of_states)


def find_items(
    store: Store, pool: PoolRecord, filters: ItemFilters, start: int, limit: int, left_out: Sequence[int] = ()
) -> tuple[list[int], int | None]:
    """Return the first `limit` positions from `start` on. From the pool's start, also count all that pass."""
    blocks = _passing_blocks(store, pool, filters, start, limit)
    if left_out:
        blocks = (block[~np.isin(block, left_out)] for block in blocks)
    total = None
    if start == 0 and (filters.needs_arrays or filters.id or filters.annotator):
        blocks = list(blocks)
        total = sum(map(len, blocks))
    elif start == 0:
        total = pool.item_count - pool.deleted_count
    return list(islice((position for block in blocks for position in block[:limit].tolist()), limit)), total


def _passing_blocks(
    store: Store, pool: PoolRecord, filters: ItemFilters, start: int, limit: int
) -> Iterable[np.ndarray]:
    arrays = _arrays_of(store, pool) if filters.needs_arrays else None
    blocks = _position_blocks(store, pool, arrays, filters, start, limit)
    if arrays is not None:
        blocks = (_passing(arrays, filters, block) for block in blocks)
    if arrays is not None and filters.by_model:
        labeled_by_model = _labeled_by_model(store, arrays, filters.label)
        blocks = (block[labeled_by_model[block]] for block in blocks)
    if arrays is not None and filters.topic is not None:
        with store.read() as connection:
            members = topic_numbers.positions_in(connection, pool, filters.topics, filters.topic)
        is_member = np.isin(np.arange(len(arrays.states)), members) & (arrays.states["split"] != Split.DELETED.value)
        blocks = (block[is_member[block]] for block in blocks)
    if arrays is not None and filters.has_words:
        corpus = snapshots.open_corpus(store, pool, arrays.segments)
        terms = query_terms(filters.q or "")
        blocks = (matching_rows(corpus, terms, block) for block in blocks)
    return blocks


def _arrays_of(store: Store, pool: PoolRecord) -> PoolArrays:
    with _lock:
        earlier = _arrays_by_pool.get(pool.id)
    with store.read() as connection:
        arrays = snapshots.load_arrays(connection, pool, earlier)
    with _lock:
        _arrays_by_pool[pool.id] = arrays
    return arrays


def _position_blocks(
    store: Store, pool: PoolRecord, arrays: PoolArrays | None, filters: ItemFilters, start: int, limit: int
) -> Iterator[np.ndarray]:
    """Return the positions that pass the filters which the database applies, in rising order, some at a time."""
    if arrays is not None and not filters.id and not filters.annotator:
        bounds = np.r_[start, arrays.segments.bounds[arrays.segments.bounds > start]].tolist()
        yield from map(np.arange, bounds[:-1], bounds[1:])
        return
    with store.read() as connection:
        wanted = np.array(sorted(items.positions_of(connection, pool.key, filters.id).values()), int)
        if filters.annotator is not None:
            while answered := label_records.answered_by(connection, pool, filters.annotator, start, ANSWERS_PER_QUERY):
                yield np.intersect1d(answered, wanted) if filters.id else np.array(answered)
                start = answered[-1] + 1
        elif filters.id:
            yield wanted[wanted >= start]
        else:
            yield np.array(items.positions_from(connection, pool.key, start, limit))


def _passing(arrays: PoolArrays, filters: ItemFilters, positions: np.ndarray) -> np.ndarray:
    states, classes = arrays.states, arrays.pool.classes
    positions = positions[positions < len(states)]  # Items may have been added just now.
    if filters.label is not None and not filters.by_model:
        number = classes.numbers.get(normalized_label(filters.label))
        stored_numbers = [] if number is None else classes.labels_with(number)
        positions = positions[np.isin(states["label"][positions], stored_numbers, kind="sort")]
    if filters.split is not None:
        positions = positions[states["split"][positions] == Split[filters.split.upper()].value]
    if filters.disputed is not None:
        is_present = states["split"][positions] != Split.DELETED.value
        positions = positions[is_present & (states["disputed"][positions] == filters.disputed)]
    return positions


def _labeled_by_model(store: Store, arrays: PoolArrays, label: str | None) -> np.ndarray:
    """Return (items,) whether the model's label stands and, if a class is named, holds that."""
    pool, states = arrays.pool, arrays.states
    with store.read_consistently() as connection:
        job = completions.latest_of(connection, pool.key)
        completion = completions.load_any(connection, pool, job) if job else StoredCompletion()
    # A loop may have ended just now, with more items than the arrays have.
    verdicts = completion.verdicts_for(max(len(states), len(completion.verdicts)))[: len(states)]
    wanted = [
        number
        for number, own in enumerate(completion.labels)
        if own is not None and (label is None or normalized_label(label) in map(normalized_label, as_list(own)))
    ]
    is_open = (states["label"] == NO_LABEL) & ~np.isin(states["split"], [Split.SKIPPED.value, Split.DELETED.value])
    return is_open & verdicts["by_model"] & np.isin(verdicts["predicted"], wanted)


def prepare_search(store: Store, prepared: set[str]) -> None:
    """Index the newest large pools while the service has nothing else to do, so that their first search is quick."""
    with store.read() as connection:
        newest = pools.page(connection, POOLS_TO_PREPARE, None)
    for pool in newest:
        state = f"{pool.id} {pool.item_count} {pool.text_revision}"
        if pool.item_count < LEAST_ITEMS_TO_PREPARE or state in prepared or not _is_idle(store):
            continue
        corpus = snapshots.open_corpus(store, pool, _arrays_of(store, pool).segments)
        for segment in corpus.segments:
            if not _is_idle(store):
                return
            search_index_of(corpus, segment)
        prepared.add(state)


def _is_idle(store: Store) -> bool:
    with store.read() as connection:
        return not (pools.has_drafts(connection) or jobs.find_all(connection, jobs.UNFINISHED, limit=1))
