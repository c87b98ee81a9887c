"""Who said what: the history of a pool's labels, and its annotators' agreement."""

from datetime import datetime
from functools import cache
from typing import Literal

from pydantic import BaseModel, Field

from ..items import Annotator, LabelValue, Name, Strict
from ..labels.agreement import Agreement, independent_answers, measure_agreement
from ..labels.classes import Classes
from ..labels.records import Origin, Source
from ..store.contents import items, pools
from ..store.engine.database import Store, split_page
from ..store.labeling import label_records, reservations, second_opinions


class HistoryFilters(BaseModel):
    id: list[Name] = Field(default_factory=list, description="May repeat.")
    annotator: Annotator | None = None


class LabelChange(BaseModel):
    id: str
    action: Literal["label", "withdraw", "skip", "unskip"]
    label: LabelValue | None = Field(description="With the name that its class had then.")
    annotator: str | None
    source: Source
    final: bool
    origin: Origin
    at: datetime | None = Field(description="Null for a change from before times were kept.")
    pool_version: int


class History(BaseModel):
    history: list[LabelChange]
    next_cursor: str | None


def list_history(store: Store, pool_id: str, filters: HistoryFilters, limit: int, cursor: int | None) -> History:
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)

        @cache
        def classes_at(version: int) -> Classes:
            return pools.at_version(connection, pool_id, version).classes

        positions = list(items.positions_of(connection, pool.key, filters.id).values()) if filters.id else None
        found = label_records.history(connection, pool, limit + 1, cursor, positions, filters.annotator)
        shown, next_cursor = split_page(found, limit, lambda stored: stored.record.number or 0)
        ids = items.column_at(connection, pool.key, "id", [stored.position or 0 for stored in shown])
        changes = []
        for item_id, (_, record, _) in zip(ids, shown, strict=True):
            label = classes_at(record.version).name_of(record.label)
            named = {"id": item_id, "action": record.action.value, "label": label, "pool_version": record.version}
            changes.append(LabelChange.model_validate(vars(record) | named))
    return History(history=changes, next_cursor=next_cursor)


def get_agreement(store: Store, pool_id: str) -> Agreement:
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        disagreed_in = second_opinions.asked_in(connection, pool, is_random=False)
        answers_by_item = (
            independent_answers(history, disagreed_in.get(position))
            for position, history in label_records.answered_again(connection, pool)
        )
        return measure_agreement(answers_by_item, label_records.answer_counts(connection, pool))


class Holder(Strict):
    annotator: Annotator


def release_batches(store: Store, pool_id: str, holder: Holder) -> None:
    with store.write() as connection:
        reservations.release_annotator(connection, pools.get(connection, pool_id).key, holder.annotator)
