"""Who said what: the history of a pool's labels, and its annotators' agreement."""

from datetime import datetime
from functools import cache
from typing import Literal

from pydantic import BaseModel, Field, ValidationInfo, field_validator
from pydantic_core import PydanticKnownError

from ..items import Annotator, Desk, LabelValue, Name, Strict
from ..labels.agreement import Agreement, independent_answers, measure_agreement
from ..labels.classes import Classes
from ..labels.records import LabelRecord, Origin, Source
from ..store.contents import items, pools, text_changes
from ..store.contents.history_pages import HistoryPage
from ..store.contents.text_changes import TextChange
from ..store.engine.database import Store
from ..store.engine.statements import split_page
from ..store.labeling import label_records, reservations, second_opinions


class HistoryFilters(BaseModel):
    id: list[Name] = Field(default_factory=list, description="May repeat.")
    annotator: Annotator | None = None
    edits: bool = Field(default=False, description="Also list who edited or deleted texts.")
    labels: bool = Field(default=True, description="False leaves the changes to labels out.")


class LabelChange(BaseModel):
    id: str = Field(description="Empty for a deletion, which keeps no id.")
    action: Literal["label", "withdraw", "skip", "unskip", "edited", "deleted"]
    label: LabelValue | None = Field(description="With the name that its class had then.")
    annotator: str | None
    source: Source
    final: bool
    origin: Origin
    at: datetime | None = Field(description="Null for a change from before times were kept.")
    pool_version: int
    count: int = Field(default=1, description="The items that it concerns. Only a deletion can have more than one.")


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
        page = HistoryPage(limit=limit + 1, before=cursor, positions=positions, annotator=filters.annotator)
        found: list[tuple[int | None, LabelRecord | TextChange]] = []
        if filters.labels:
            found += [(stored.position, stored.record) for stored in label_records.history(connection, pool, page)]
        if filters.edits:
            found += [(change.position, change) for change in text_changes.history(connection, pool.key, page)]
        found.sort(key=lambda entry: entry[1].number or 0, reverse=True)
        shown, next_cursor = split_page(found, limit, lambda entry: entry[1].number or 0)
        ids = items.column_at(connection, pool.key, "id", [position or 0 for position, _ in shown])
        changes = [
            _of_text(item_id, change)
            if isinstance(change, TextChange)
            else _of_label(item_id, change, classes_at(change.version))
            for item_id, (_, change) in zip(ids, shown, strict=True)
        ]
    return History(history=changes, next_cursor=next_cursor)


def _of_label(item_id: str, record: LabelRecord, classes: Classes) -> LabelChange:
    what = {"id": item_id, "action": record.action.value, "label": classes.name_of(record.label)}
    return LabelChange.model_validate(vars(record) | what | {"pool_version": record.version})


def _of_text(item_id: str, change: TextChange) -> LabelChange:
    what = {"id": "", "action": "deleted"} if change.position is None else {"id": item_id, "action": "edited"}
    unlabeled = {"label": None, "source": "human", "final": False, "origin": "api"}
    extent = {"pool_version": change.version, "count": change.item_count}
    return LabelChange.model_validate(change._asdict() | what | unlabeled | extent)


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
    desk: Desk = None
    annotator: Annotator | None = Field(default=None, validate_default=True, description="Needed if no desk is named.")

    @field_validator("annotator")
    @classmethod
    def _names_someone(cls, annotator: str | None, fields: ValidationInfo) -> str | None:
        if annotator is None and fields.data.get("desk") is None:
            raise PydanticKnownError("missing")
        return annotator


def release_batches(store: Store, pool_id: str, holder: Holder) -> None:
    with pools.editing(store, pool_id) as edit:
        reservations.release_holder(edit.connection, edit.pool.key, holder.annotator, holder.desk)
