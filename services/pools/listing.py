"""List and read pools, their items and their rounds."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from ..items import LabelValue, SplitName
from ..labels.rules import ItemLabels
from ..store.contents import item_versions, items, pools
from ..store.contents.items import StoredItem, split_name
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.engine.statements import split_page
from ..store.labeling import completions, item_states, rounds
from ..store.labeling.rounds import Round
from .description import Pool, describe
from .search import ItemFilters, find_items


class ListedAnnotation(BaseModel):
    annotator: str | None = Field(description="Null for a file's own label, or one that was saved without a name.")
    label: LabelValue
    at: datetime | None = Field(description="Null for a file's own label.")
    final: bool


class ListedItem(BaseModel):
    id: str
    text: str
    label: LabelValue | None
    split: SplitName
    meta: dict[str, Any] | None
    annotations: list[ListedAnnotation] = Field(description="Each person's current answer, the latest last.")
    suggestion: LabelValue | None = Field(description="The class that an LLM or a rule proposes. It is not a label.")
    suggestion_confidence: float | None = Field(description="How sure it was of that, if it said so.")
    version: int = Field(
        default=0,
        description="The pool version that last changed its text or people's answers. Suggestions and renamed "
        "classes do not count. It is 0 unless you ask for `versions`.",
    )
    model_label: LabelValue | None = Field(
        default=None,
        description="The label from the last finished loop or, until a loop begins, from the last completion. "
        "A person's answer or skip takes it away.",
    )


class WantedItems(ItemFilters):
    # This is asked for, so that a pool and its uploaded export list the same items.
    versions: bool = Field(default=False, description="Give each item its `version`, which a write takes as `seen`.")


class PoolPage(BaseModel):
    pools: list[Pool]
    next_cursor: str | None


class ItemPage(BaseModel):
    items: list[ListedItem]
    next_cursor: str | None
    total: int | None = Field(default=None, description="How many items pass the filters. Null after the first page.")


class Rounds(BaseModel):
    rounds: list[Round]


def get_pool(store: Store, pool_id: str) -> Pool:
    with store.read() as connection:
        return describe(pools.get(connection, pool_id))


def list_pools(store: Store, limit: int, cursor: int | None, words: str | None) -> PoolPage:
    with store.read() as connection:
        found = pools.page(connection, limit + 1, cursor, words)
    shown, next_cursor = split_page(found, limit, lambda pool: pool.key)
    return PoolPage(pools=[describe(pool) for pool in shown], next_cursor=next_cursor)


def list_items(
    store: Store, pool_id: str, filters: WantedItems, limit: int, cursor: int | None, left_out: Sequence[int] = ()
) -> ItemPage:
    """The items at the positions in `left_out` are neither listed nor counted."""
    with store.read() as connection:
        pool = pools.get(connection, pool_id)
    found, total = find_items(store, pool, filters, cursor or 0, limit + 1, left_out)
    positions, next_cursor = split_page(found, limit, lambda position: position + 1)
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        shown = read_with_labels(connection, pool, positions)
        changes = item_versions.of_items(connection, pool.key, positions) if filters.versions else {}
        guesses = _model_labels(connection, pool, shown)
    versions = {position: own.latest for position, own in changes.items()}
    listed = [
        listed_fields(pool, item, labels) | {"version": versions.get(position, 0), "model_label": guesses.get(position)}
        for position, item, labels in shown
    ]
    return ItemPage.model_validate({"items": listed, "next_cursor": next_cursor, "total": total})


def _model_labels(
    connection: Connection, pool: PoolRecord, shown: Sequence[tuple[int, StoredItem, ItemLabels]]
) -> dict[int, LabelValue | None]:
    open_positions = [position for position, item, _ in shown if item.label is None and item.split != "skipped"]
    job = completions.latest_of(connection, pool.key) if open_positions else None
    guesses = completions.delivered_at(connection, pool, job, open_positions) if job else {}
    return {position: guess.label for position, guess in guesses.items()}


def list_rounds(store: Store, pool_id: str) -> Rounds:
    with store.read() as connection:
        return Rounds(rounds=rounds.history(connection, pools.get(connection, pool_id).key))


def read_with_labels(
    connection: Connection, pool: PoolRecord, positions: Sequence[int]
) -> list[tuple[int, StoredItem, ItemLabels]]:
    """Return the position, the item and its labels. Deleted items are left out."""
    states = item_states.states_at(connection, pool.key, pool.version, positions)
    stored = items.in_states(connection, pool, states)
    labels = item_states.shared_labels_of(connection, pool, states)
    return [(position, stored[position], labels[position]) for position in positions if position in stored]


def listed_fields(pool: PoolRecord, item: StoredItem, labels: ItemLabels) -> dict[str, Any]:
    name_of = pool.classes.name_of
    annotations = [
        {"annotator": answer.annotator, "label": name_of(answer.label), "at": answer.at, "final": answer.final}
        for answer in labels.answers
    ]
    said = {"label": name_of(labels.label), "split": split_name(labels.split)}
    suggested = {"suggestion": name_of(labels.suggestion), "suggestion_confidence": labels.suggestion_confidence}
    return vars(item) | said | {"annotations": annotations} | suggested
