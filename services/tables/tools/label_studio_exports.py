"""Read Label Studio's exports: its tasks as JSON, and the flat rows of JSON_MIN and CSV."""

import json
import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from ...errors import InvalidError, Notice, listed, quoted
from ...items import as_text
from ..options import TableOptions
from .label_studio import ITEM_KEY, LONG_AGO, Annotation, Task, Value, flattened
from .tool_rows import Record, Records, ToolRow, Vote, joined_text, parse_record, require_key, text_keys_in

# What CSV and JSON_MIN add to a task's data.
FLAT_MARKS = {"annotation_id", "annotator"}
FLAT_COLUMNS = FLAT_MARKS | {"id", "created_at", "updated_at", "lead_time", "agreement"}
ADDRESS = re.compile(r"(https?|s3|gs|azure-blob)://\S+|/(data|storage-data)/\S+")
USER_NUMBER = re.compile(r"(\d{1,18})(?:\.0)?")  # pandas writes 1.0 where a column has gaps.
WRITTEN_VALUE = re.compile(r'\[?\s*\{\s*"')


def task_rows(records: Records, options: TableOptions) -> list[ToolRow]:
    tasks = [(place, record, parse_record(Task, record, place, "Label Studio task")) for place, record in records]
    tag = _label_tag([task for _, _, task in tasks], options.only_label_column())
    rows = []
    for place, record, task in tasks:
        data = flattened(task.data)
        text_keys = text_keys_in(data, options, place, not_texts=(ITEM_KEY, "id"))
        item_id = data[require_key(data, "id", options.id_column, place)] if options.id_column else task.item_id
        extra = {name: value for name, value in data.items() if name not in (*text_keys, ITEM_KEY)}
        meta = (task.meta or {}) | extra | {"task_id": task.id}

        votes = [_vote(note, note.label(tag, item_id or place, options.labels)) for note in task.annotations]
        rows.append(ToolRow(place, record, item_id, joined_text(data, text_keys), meta, votes))
    return _without_addresses(rows, options)


def _annotator(note: Annotation) -> str | None:
    """A user's number gives the connector's name, so that an export and a later sync count a person once."""
    user = as_text(note.completed_by.get("id") if isinstance(note.completed_by, dict) else note.completed_by)
    if not isinstance(user, str) or not user.strip():
        return note.annotator if note.id else None
    number = USER_NUMBER.fullmatch(user.strip())
    return Annotation(completed_by=int(number[1])).annotator if number else user


def _vote(note: Annotation, label: Any) -> Vote:
    return Vote(_annotator(note), label, note.updated_at if note.updated_at > LONG_AGO else None)


def _flat_vote(row: Record, annotator_key: str, label: Any) -> Vote:
    note = Annotation(completed_by=row.get(annotator_key))
    with suppress(ValidationError):  # A spreadsheet may have spelled the time its own way.
        note = Annotation.model_validate({"completed_by": note.completed_by, "updated_at": row.get("updated_at")})
    return _vote(note, label)._replace(written_time=str(row.get("updated_at")))


def _label_tag(tasks: list[Task], wanted: str | None) -> str | None:
    """Name the tag that holds the labels. None stands for any, where no annotation has used two."""
    by_annotation = [note.choices_by_tag() for task in tasks for note in task.annotations]
    tags = list({tag: None for choices in by_annotation for tag in choices})
    regions = [region for task in tasks for note in task.annotations for region in note.result or []]
    per_region = [region.from_name for region in regions if region.value.is_about_a_region and region.value.chosen]
    if per_region and (not tags or (wanted in per_region and wanted not in tags)):
        raise _per_region(per_region[0])
    if wanted and wanted not in tags:
        detail = f"label_column: no annotation has the tag {quoted(wanted)}. The tags are {listed(tags) or 'missing'}."
        raise InvalidError("column_not_found", detail, column=wanted, columns=tags, option="label_column")
    if not wanted and any(len(choices) > 1 for choices in by_annotation):
        detail = f"Any of the tags {listed(tags)} may hold the labels. Set label_column."
        raise InvalidError("ambiguous_column", detail, columns=tags, option="label_column")
    return wanted


def _per_region(tag: str) -> InvalidError:
    detail = f"The tag {quoted(tag)} is perRegion, so its choices are about parts of a text."
    return InvalidError("per_region_choices", f"{detail} Entropick needs a choice for the whole text.", tag=tag)


def _without_addresses(rows: list[ToolRow], options: TableOptions) -> list[ToolRow]:
    if not options.text_column and all(isinstance(row.text, str) and ADDRESS.fullmatch(row.text) for row in rows):
        detail = 'Every text is an address, as with valueType="url". Entropick fetches nothing, so it needs the texts.'
        remedy = "To classify the addresses, name their key with text_column."
        raise InvalidError("texts_are_addresses", f"{detail} {remedy}")
    return rows


def flat_rows(records: Records, options: TableOptions, warnings: list[Notice]) -> list[ToolRow]:
    sources = [(place, record if isinstance(record, dict) else {}) for place, record in records]
    table = [flattened({name: _parsed(name, cell) for name, cell in row.items()}) for _, row in sources]
    columns: Record = {name: None for row in table for name in row}
    label_column = options.only_label_column()
    named_label = label_column and require_key(columns, "label", label_column, "The export")
    annotator_key = require_key(columns, "annotator", options.annotator_column or "annotator", "The export")
    id_key = require_key(columns, "id", options.id_column, "The export") if options.id_column else ITEM_KEY
    wanted = options.text_column or [_flat_text_key(table, {named_label or "", id_key}, warnings)]
    text_keys = [require_key(columns, "text", name, "The export") for name in wanted]
    label_key = named_label or _flat_label_key(table, {*text_keys, id_key, annotator_key})
    not_meta = {*FLAT_COLUMNS, *text_keys, label_key, ITEM_KEY}

    rows = []
    for (place, source), row in zip(sources, table, strict=True):
        item_id = row.get(id_key) or row.get("id")
        choices = _flat_choices(row.get(label_key), label_key, place)
        label = options.labels.of_choices(choices, item_id)
        is_answer = label is not None and (choices or row.get("annotation_id"))
        meta = {name: value for name, value in row.items() if name not in not_meta}
        votes = [_flat_vote(row, annotator_key, label)] if is_answer else []
        rows.append(ToolRow(place, source, item_id, joined_text(row, text_keys), meta, votes))
    return _without_addresses(rows, options)


def _parsed(name: str, cell: Any) -> Any:
    """A CSV cell holds a nested value as JSON. A tag's value becomes a list, so that it is not flattened."""
    if name != "text" and isinstance(cell, str) and WRITTEN_VALUE.match(cell):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    return [cell] if isinstance(cell, dict) and cell.keys() & {"choices", "taxonomy"} else cell


def _flat_text_key(table: list[Record], taken: set[str], warnings: list[Notice]) -> str:
    """Without a `text`, take the longest of the values that every task has."""
    others = [name for name in table[0] if name not in {*FLAT_COLUMNS, *taken, ITEM_KEY}]
    filled = [name for name in others if all(isinstance(row.get(name), str) for row in table)]
    if "text" in table[0] or not filled:
        return "text"
    longest = max(filled, key=lambda name: sum(len(row[name]) for row in table))
    if len(filled) > 1:
        detail = f"The longest column, {quoted(longest)}, was taken as the text. Otherwise, set text_column."
        warnings.append(Notice("text_column_assumed", detail, column=longest))
    return longest


def _flat_label_key(table: list[Record], taken: set[str]) -> str:
    """The labels' column is named after the project's tag, and only annotated rows fill it."""
    data = {name for row in table if not row.get("annotation_id") for name, value in row.items() if value}
    not_labels = {*FLAT_COLUMNS, *data, *taken, ITEM_KEY}
    possible = list({name: None for row in table for name in row if name not in not_labels})
    if "label" in possible:
        return "label"
    if len(possible) > 1:
        detail = f"Any of {listed(possible)} may hold the labels. Set label_column."
        raise InvalidError("ambiguous_column", detail, columns=possible, option="label_column")
    return possible[0] if possible else ""


def _flat_choices(cell: Any, tag: str, place: str) -> list[str]:
    if cell in (None, ""):
        return []
    choices = []
    for entry in cell if isinstance(cell, list) else [cell]:
        if isinstance(entry, str) and entry.startswith('{"choices"'):
            detail = f"{place}: the label {quoted(entry)} is broken JSON."
            raise InvalidError("invalid_item", detail, place=place, cell=entry)
        try:
            value = Value.model_validate(entry if isinstance(entry, dict) else {"choices": [str(entry)]})
        except ValidationError:
            detail = f"{place}: {quoted(tag)} holds no choices. Set label_column."
            raise InvalidError("invalid_item", detail, place=place, column=tag, option="label_column") from None
        if value.is_about_a_region:
            raise _per_region(tag)
        choices += value.chosen
    return choices
