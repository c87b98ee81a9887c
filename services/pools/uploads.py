"""Make a pool from an upload, or add one to a pool."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..errors import Notice, validate_request
from ..finishing.goal import Goal
from ..items import (
    Arrival,
    ClassList,
    Description,
    Guidelines,
    Name,
    NewClass,
    PlainItems,
    Strict,
    normalized_label,
)
from ..labels import class_changes
from ..labels.classes import DIGITS
from ..limits import Limits
from ..store.contents import pools
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.engine.idempotency import Attempt, first_answer, write_once
from ..store.uploading.appends import StaleAppendError, SteppedAppend, append_items, is_under_way
from ..store.uploading.ingest import draft_pool
from ..tables.class_warnings import joined_labels, unlabeled_markers
from ..tables.file_summary import FileSummary
from ..tables.options import TableOptions
from ..tables.reader import Upload, open_table
from ..tables.writing import file_stem
from .description import Pool, describe
from .editing import edit_pool

# An append within both limits is one short transaction.
MOST_ITEMS_AT_ONCE, MOST_CHARS_AT_ONCE = 2000, 2**20
TRIES_IN_STEPS = 2


class PoolFields(Strict):
    name: Name | None = None
    classes: ClassList | None = Field(default=None, description="If given, any other label is refused.")
    guidelines: Guidelines = None
    multi_label: bool = Field(default=False, description="A label is then a list of classes. This cannot be changed.")
    goal: Goal | None = Field(default=None, description="What selections for purpose `finish` work toward.")

    def as_pool(self, limits: Limits) -> PoolRecord:
        classes = class_changes.declared(self.classes or [], limits, multi_label=self.multi_label)
        return pools.new_pool(name=self.name, guidelines=self.guidelines, classes=classes, goal=self.goal or Goal())


class _RestoredFields(PoolFields):
    """A pool's export holds these too."""

    add_classes: ClassList = []
    class_order: list[Name | None] = Field(default=[], max_length=len(DIGITS))
    class_descriptions: dict[Name, Description] = {}
    probability_classes: list[Name] | None = None
    target: Name | None = None

    def as_pool(self, limits: Limits) -> PoolRecord:
        pool = super().as_pool(limits)
        classes = pool.classes if self.classes else class_changes.with_added(pool.classes, self.add_classes, limits)
        classes = class_changes.with_order(classes, self.class_order)
        known = {
            name: text for name, text in self.class_descriptions.items() if normalized_label(name) in classes.numbers
        }
        if self.target and normalized_label(self.target) in classes.numbers:
            classes = class_changes.with_target(classes, self.target)
        shapes = {"probabilities": self.probability_classes} if self.probability_classes else {}
        return replace(pool, classes=class_changes.with_descriptions(classes, known), vector_shapes=shapes)


def _from_json_text(goal: Any) -> Any:
    """A query or a form can only hold a goal as JSON text."""
    if not isinstance(goal, str):
        return goal
    try:
        return json.loads(goal)
    except (ValueError, RecursionError):
        raise ValueError('must be JSON, such as {"max_error": 0.05}') from None


class NewPoolOptions(TableOptions):
    name: Name | None = None
    classes: list[Name] | None = Field(default=None, description='Each a name, or {"name": …, "description": …}.')
    guidelines: Guidelines = None
    goal: Annotated[Goal | None, BeforeValidator(_from_json_text, json_schema_input_type=str | None)] = Field(
        default=None, description='As JSON, such as {"max_error": 0.05}.'
    )


def create_pool(store: Store, upload: Upload, options: NewPoolOptions, attempt: Attempt | None = None) -> Pool:
    """The fields of a JSON body win over the options, and those win over the fields of an exported pool."""
    with open_table(upload, options, store.settings) as table:
        table = table.with_first_item_read()
        exported = dict(table.summary.pool_fields)
        from_options = options.model_dump(include=set(PoolFields.model_fields), exclude_none=True)
        if _is_only_the_files_name(options.name, upload, exported.get("name")):
            del from_options["name"]
        if "classes" in from_options:
            exported.pop("class_order", None)
        fields = validate_request(_RestoredFields, exported | from_options | table.body_fields)
        with (
            draft_pool(store, fields.as_pool(store.settings), table.arrivals, table.summary.warnings) as pool,
            store.write(long_wait=True) as connection,
        ):

            def publish() -> Pool:
                whole = _with_classes_checked(pool, table.summary, store.settings)
                pools.save(connection, whole)
                return describe(whole)

            return write_once(connection, attempt, Pool, publish)


def _is_only_the_files_name(name: str | None, upload: Upload, exported_name: Any) -> bool:
    """Clients name a pool after its file, and a download's name has lost the punctuation of its pool's."""
    if not (name and exported_name and isinstance(exported_name, str)):
        return False
    return name == upload.name or name == file_stem(exported_name) == (upload.name or "").rpartition(".")[0]


def _with_classes_checked(pool: PoolRecord, summary: FileSummary, limits: Limits) -> PoolRecord:
    """Each of `label_columns` is a class, even if it holds no 1 yet."""
    columns = [] if pool.classes.declared else [NewClass(name=name) for name in summary.label_columns]
    classes = class_changes.with_added(pool.classes, columns, limits)
    unnamed = [entry.name for number, entry in enumerate(classes.entries) if not classes.is_user_defined(number)]
    doubts = joined_labels(unnamed, [entry.name for entry in classes.entries]) + unlabeled_markers(unnamed)
    return replace(pool, classes=classes, warnings=pool.warnings + doubts)


def add_items(store: Store, pool_id: str, upload: Upload, options: TableOptions, attempt: Attempt | None) -> Pool:
    with store.read() as connection:
        options = options.for_pool(multi_label=pools.get(connection, pool_id).multi_label)

    def append(*, may_take_steps: bool) -> Pool:
        upload.file.seek(0)
        with open_table(upload, options, store.settings) as table:
            validate_request(Strict, table.body_fields)  # A body may have nothing beside its items.
            first_items, has_more = _first_items(table.arrivals)
            items = chain(first_items, table.arrivals) if has_more else first_items
            if has_more and may_take_steps:
                return _append_in_steps(store, pool_id, iter(items), table.summary.warnings, attempt)
            return edit_pool(store, pool_id, attempt, lambda edit: append_items(edit, items, table.summary.warnings))

    for _ in range(TRIES_IN_STEPS):
        with suppress(StaleAppendError):  # The classes have changed meanwhile, or the append has lost its turn.
            return append(may_take_steps=True)
    return append(may_take_steps=False)


def is_append_under_way(store: Store, pool_id: str) -> bool:
    with store.read() as connection:
        return is_under_way(connection, pools.get(connection, pool_id).key)


def _first_items(items: Iterator[Arrival]) -> tuple[list[Arrival], bool]:
    """Read what one transaction may take, and tell whether more may follow."""
    first_items, count, chars = [], 0, 0
    for arrival in items:
        first_items.append(arrival)
        if isinstance(arrival, PlainItems):
            count += len(arrival.texts)
            chars += sum(map(len, arrival.texts))
        else:
            _, item = arrival
            count += 1
            chars += len(item.text) + len(item.embedding or ())
        if count > MOST_ITEMS_AT_ONCE or chars > MOST_CHARS_AT_ONCE:
            return first_items, True
    return first_items, False


def _append_in_steps(
    store: Store, pool_id: str, items: Iterator[Arrival], warnings: list[Notice], attempt: Attempt | None
) -> Pool:
    with pools.editing(store, pool_id) as edit:
        if answer := first_answer(edit.connection, attempt, Pool):
            return answer
        append = SteppedAppend(edit)
    try:
        append.write(store, items)
        return edit_pool(store, pool_id, attempt, lambda edit: append.publish(edit, warnings), long_wait=True)
    finally:
        append.discard(store)
