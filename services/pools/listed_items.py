"""An item as clients see it, with all that people and models have said of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from ..items import LabelValue, SplitName
from ..labels.rules import ItemLabels
from ..store.contents import items
from ..store.contents.items import StoredItem, split_name
from ..store.contents.pools import PoolRecord
from ..store.labeling import item_states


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
    suggestion: LabelValue | None = Field(description="A model's label, which is never the item's.")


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
    return vars(item) | said | {"annotations": annotations, "suggestion": name_of(labels.suggestion)}
