"""Change a pool, its items or its labels, or delete it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from ..errors import InvalidError, counted, listed, quoted
from ..finishing.goal import Goal
from ..items import (
    Annotator,
    ClassList,
    Description,
    Guidelines,
    ItemChange,
    Name,
    Strict,
    Version,
    as_list,
    normalized_label,
)
from ..labels import class_changes
from ..labels.classes import Classes
from ..labels.entries import Label, NewLabels
from ..store.contents import erasures, item_changes, items, pools
from ..store.contents.pools import PoolEdit
from ..store.engine.database import Store, limits_of
from ..store.engine.idempotency import Attempt, write_once
from ..store.labeling import item_states, label_records
from ..store.labeling.labels import LabelWriter, put_labels
from . import stale_views
from .description import Pool, describe
from .stale_views import SeenSettings


class PoolChanges(Strict):
    """Classes are renamed first, then removed, then added, and then described."""

    name: Name | None = Field(default=None, description="null removes it.")
    guidelines: Guidelines = Field(default=None, description="null removes them.")
    rename_classes: dict[Name, Name] = Field(default={}, description="Renaming to a class that exists merges the two.")
    remove_classes: list[Name] = Field(
        default=[],
        fail_fast=True,
        description="This is refused while a class is anyone's answer. Its suggestions are removed with it.",
    )
    add_classes: ClassList = []
    class_descriptions: dict[Name, Description] = Field(default={}, description="By name. null removes one.")
    target: Name | None = Field(
        default=None, description="The class that the web app searches for. With null, it labels everything."
    )
    goal: Goal = Field(
        default_factory=Goal,
        description="A field that is left out keeps its value. max_answers: null removes the budget.",
    )
    seen: SeenSettings | None = None


class ItemChanges(Strict):
    items: list[ItemChange] = Field(fail_fast=True)
    annotator: Annotator | None = Field(default=None, description="Who edits them, for the history.")

    @model_validator(mode="after")
    def _one_change_each(self) -> Self:
        ids = set()
        for change in self.items:
            if change.id in ids:
                raise ValueError(f"the item {quoted(change.id)} is listed twice; give all its changes in one entry")
            ids.add(change.id)
        return self


class ItemIds(Strict):
    ids: Annotated[list[Name], Field(fail_fast=True)]
    annotator: Annotator | None = Field(default=None, description="Who deletes them, for the history.")
    seen: dict[Name, Version] | None = Field(
        default=None, description="By id, the `version` that they saw. If one has changed, the answer is 409 `stale`."
    )


def edit_pool(
    store: Store, pool_id: str, attempt: Attempt | None, change: Callable[[PoolEdit], None], *, long_wait: bool = False
) -> Pool:
    with pools.editing(store, pool_id, long_wait=long_wait) as edit:

        def write() -> Pool:
            change(edit)
            return describe(edit.pool)

        return write_once(edit.connection, attempt, Pool, write)


def set_labels(store: Store, pool_id: str, labels: NewLabels) -> Pool:
    entries = labels.entries()
    with pools.editing(store, pool_id) as edit:
        if labels.known_classes:
            entries = [_in_known_classes(edit.pool.classes, entry) for entry in entries]
        stale_views.check_labels(edit, entries)
        put_labels(edit, entries)
        warnings = stale_views.settled_warnings(edit, entries)
    return describe(replace(edit.pool, warnings=edit.pool.warnings + warnings))


def _in_known_classes(classes: Classes, entry: Label) -> Label:
    """Someone else may have renamed or removed a class since the client last looked."""
    if entry.label is None:
        return entry
    label = classes.present_label(entry.label)
    for name in as_list(label):
        classes.require(name, f"Item {quoted(entry.id)}")
    return entry.model_copy(update={"label": label})


def change_items(store: Store, pool_id: str, changes: ItemChanges, attempt: Attempt | None) -> Pool:
    def change(edit: PoolEdit) -> None:
        stale_views.check_item_changes(edit, changes.items)
        item_changes.change_items(edit, changes.items, changes.annotator)

    return edit_pool(store, pool_id, attempt, change)


def delete_items(store: Store, pool_id: str, wanted: ItemIds, attempt: Attempt | None) -> Pool:
    def change(edit: PoolEdit) -> None:
        stale_views.check_deletion(edit, wanted.seen or {})
        item_changes.delete_items(edit, wanted.ids, wanted.annotator)

    return edit_pool(store, pool_id, attempt, change)


def change_pool(store: Store, pool_id: str, changes: PoolChanges, attempt: Attempt | None) -> Pool:
    return edit_pool(store, pool_id, attempt, lambda edit: _change_pool(edit, changes))


def delete_pool(store: Store, pool_id: str) -> None:
    with pools.editing(store, pool_id) as edit:
        erasures.begin(edit)
        pools.remove(edit)
    store.cache(edit.pool.id).clear()


def _change_pool(edit: PoolEdit, changes: PoolChanges) -> None:
    before = edit.pool
    classes = class_changes.with_renamed(before.classes, changes.rename_classes)
    has_merged = len(classes.numbers) < len(before.classes.numbers)
    classes = class_changes.with_removed(classes, _unused(edit, classes, changes.remove_classes))
    classes = class_changes.with_added(classes, changes.add_classes, limits_of(edit.connection))
    classes = class_changes.with_descriptions(classes, changes.class_descriptions)
    if "target" in changes.model_fields_set:
        classes = class_changes.with_target(classes, changes.target)
    edit.pool = replace(
        before,
        classes=classes,
        goal=before.goal.model_copy(update=changes.goal.model_dump(exclude_unset=True)),
        vector_shapes=_with_renamed_columns(before.vector_shapes, changes.rename_classes),
        **changes.model_dump(include={"name", "guidelines"}, exclude_unset=True),
    )
    if changes.seen:
        stale_views.check_settings(before, edit.pool, changes.seen)
    if edit.pool == before:
        return
    if changes.rename_classes or changes.remove_classes:
        edit.pool = edit.pool.without_warnings("labels_merged")  # It names classes that may be gone.
    writer = LabelWriter(edit)
    if has_merged:  # Answers that differed may now agree, and the majority may change.
        writer.derive_again(item_states.ever_disputed(edit.connection, before.key))
    writer.commit(new_version=True)


def _unused(edit: PoolEdit, classes: Classes, names: list[str]) -> list[int]:
    numbers = [classes.require(name) for name in names]
    for number in numbers:
        entry = classes.entries[number]
        answered = label_records.with_answer(edit.connection, replace(edit.pool, classes=classes), number, limit=5)
        if entry.count or answered:
            ids = list(items.column_at(edit.connection, edit.pool.key, "id", answered))
            use = f"the label of {counted(entry.count, 'text')}"
            if not entry.count:
                use = f"still someone's answer to {listed(ids)}"
            detail = f"The class {quoted(entry.name)} is {use}. Relabel those, or rename it to merge it into another."
            raise InvalidError("class_in_use", detail, name=entry.name, count=entry.count, ids=ids)
    return numbers


def _with_renamed_columns(vector_shapes: dict, new_names: dict[str, str]) -> dict:
    """The items' own probabilities follow a renaming. After a merge they keep their columns, and so their names."""
    by_normalized = {normalized_label(old): new.strip() for old, new in new_names.items()}
    columns = [by_normalized.get(normalized_label(name), name) for name in vector_shapes.get("probabilities", [])]
    are_distinct = len(set(map(normalized_label, columns))) == len(columns)
    return vector_shapes | {"probabilities": columns} if columns and are_distinct else vector_shapes
