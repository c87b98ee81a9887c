"""Edit, move and delete items."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import delete, select, update

from ...errors import InvalidError, quoted
from ...items import ItemChange, Split
from ...labels.counting import counter_for
from ...labels.records import Action, LabelRecord
from ...labels.rules import Placement
from ...tables.originals import holds_its_text, with_changed_meta
from .. import schema
from ..engine.database import limits_of
from ..engine.outages import require_room
from ..engine.statements import in_batches, insert_for
from ..labeling.item_states import states_at
from ..labeling.labels import LabelWriter
from ..uploading.packing import meta_json
from . import erasures, items, segments, text_changes
from .pools import PoolEdit


def change_items(edit: PoolEdit, changes: Sequence[ItemChange], annotator: str | None) -> None:
    connection, pool_key = edit.connection, edit.pool.key
    positions = items.require_positions(connection, pool_key, [change.id for change in changes])
    require_room(connection, sum(len(change.text or "") for change in changes))
    writer = LabelWriter(edit)
    writer.load(positions.values())
    new_facts, has_changed = {}, False
    for change in changes:
        position, place = positions[change.id], f"Item {quoted(change.id)}"
        if change.text is not None and _change_text(edit, position, change.text, place):
            new_facts[position] = segments.text_facts(change.text)
        if "meta" in change.model_fields_set:
            has_changed |= _change_meta(edit, position, change.meta or {}, place)
        if change.split is not None:
            _move(writer, position, Split[change.split.upper()], place)
    if new_facts:
        segments.change_facts(connection, pool_key, new_facts)
        _note_text_edits(edit, list(new_facts), writer.version)
        text_changes.note_edits(edit, list(new_facts), annotator)
        _drop_warning_once_no_text_is_blank(edit)
        erasures.begin(edit)
    writer.commit(new_version=has_changed or bool(new_facts))


def _change_text(edit: PoolEdit, position: int, text: str, place: str) -> bool:
    """Tell whether the text is a new one. An uploaded record that holds the old wording goes with it."""
    limits = limits_of(edit.connection)
    if len(text) > limits.max_text_chars:
        raise limits.text_too_long(place, text)
    if not _set_column(edit, position, "text", text.encode()):
        return False
    original = _get_column(edit, position, "original")
    if original and holds_its_text(original):
        _set_column(edit, position, "original", None)
    return True


def _change_meta(edit: PoolEdit, position: int, meta: dict[str, Any], place: str) -> bool:
    """Tell whether the meta is new. The uploaded record changes with it, so that what was taken out is gone."""
    stored = meta_json(meta, place, limits_of(edit.connection)) if meta else None
    old_meta = json.loads(_get_column(edit, position, "meta") or "{}")
    if original := _get_column(edit, position, "original"):
        _set_column(edit, position, "original", with_changed_meta(original, old_meta, meta))
    return _set_column(edit, position, "meta", stored)


def _get_column(edit: PoolEdit, position: int, name: str) -> Any:
    [value] = items.column_at(edit.connection, edit.pool.key, name, [position])
    return value


def _set_column(edit: PoolEdit, position: int, name: str, value: bytes | str | None) -> bool:
    """Tell whether the value is a new one."""
    table = schema.items
    this_item = (table.c.pool_key == edit.pool.key) & (table.c.position == position)
    statement = update(table).where(this_item, table.c[name].is_distinct_from(value)).values({name: value})
    return edit.connection.execute(statement).rowcount > 0


def _note_text_edits(edit: PoolEdit, positions: list[int], version: int) -> None:
    statement = insert_for(edit.connection, schema.text_edits)
    statement = statement.on_conflict_do_update(index_elements=["pool_key", "position"], set_={"version": version})
    rows = [{"pool_key": edit.pool.key, "position": position, "version": version} for position in positions]
    edit.connection.execute(statement, rows)


def _drop_warning_once_no_text_is_blank(edit: PoolEdit) -> None:
    if any(warning.code == "blank_texts" for warning in edit.pool.warnings):
        facts = segments.load(edit.connection, edit.pool.key, edit.pool.version).facts
        if not (facts["blank"] & (facts["split"] != Split.DELETED)).any():
            edit.pool = edit.pool.without_warnings("blank_texts")


def _move(writer: LabelWriter, position: int, split: Split, place: str) -> None:
    if split == Split.SKIPPED:
        writer.add(position, LabelRecord(Action.SKIP, origin="move"))
        return
    writer.add(position, LabelRecord(Action.UNSKIP, origin="move"))
    if split == Split.TRAIN and writer.labels[position].label is None:
        detail = f"{place}: a train item needs a label. Labeling it moves it to train."
        raise InvalidError("invalid_item", detail, place=place)
    writer.place(position, Placement(split, writer.version))


def delete_items(edit: PoolEdit, ids: Sequence[str], annotator: str | None) -> None:
    """Their positions stay empty, so that all other items keep theirs."""
    connection, pool = edit.connection, edit.pool
    positions = list(items.require_positions(connection, pool.key, ids).values())
    if not positions:
        return
    states = states_at(connection, pool.key, pool.version, positions).values()
    classes = counter_for(pool.classes, limits_of(connection))
    for state in states:
        classes.count(pool.classes.resolve(state.label), None)

    holds, jobs_of_pool = schema.reservations.c, select(schema.jobs.c.key).filter_by(pool_key=pool.key)
    for batch in in_batches(positions):
        for table in (schema.items, schema.item_states, schema.label_records, schema.text_changes):
            connection.execute(delete(table).where(table.c.pool_key == pool.key, table.c.position.in_(batch)))
        are_held = holds.job_key.in_(jobs_of_pool) & holds.position.in_(batch)
        connection.execute(delete(schema.reservations).where(are_held))
    segments.change_facts(connection, pool.key, dict.fromkeys(positions, segments.DELETED_FACTS))
    text_changes.note_deletion(edit, len(positions), annotator)
    _drop_warning_once_no_text_is_blank(edit)
    erasures.begin(edit)
    disputed_count = pool.disputed_count - sum(bool(state.disputed) for state in states)
    remaining = replace(edit.pool, deleted_count=pool.deleted_count + len(positions), disputed_count=disputed_count)
    edit.save(remaining.next_version(classes))
