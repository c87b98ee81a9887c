"""Turn the records of labeling tools' exports into plain ones. Any other record passes unchanged."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from pydantic import ValidationError

from ..errors import InvalidError, Notice, describe_faults, listed, quoted
from ..items import LabelValue, label_key
from .label_cells import OneLabel
from .label_studio import ITEM_KEY, Task
from .options import TableOptions
from .votes import disagreement, majority

Record = dict[str, Any]
Records = Iterable[tuple[str, Any]]

# What Label Studio's CSV and JSON_MIN add to a task's data.
FLAT_MARKS = {"annotation_id", "annotator"}
FLAT_COLUMNS = FLAT_MARKS | {"id", "created_at", "updated_at", "lead_time", "agreement"}
PRODIGY_ANSWERS = ("accept", "reject", "ignore")


@dataclass
class _ItemAnnotations:
    """All annotations of one item in an export."""

    place: str
    record: Record
    votes: list[tuple[Any, LabelValue]] = field(default_factory=list)  # (when, label)


def _merged(rows: Iterable[tuple[Any, _ItemAnnotations]], notices: list[Notice]) -> Iterator[tuple[str, Record]]:
    """Make one item of all rows with the same key, and give it the majority's label."""
    items: dict[str, _ItemAnnotations] = {}
    for key, row in rows:
        first = items.setdefault(repr(key), row)
        if first is not row:
            first.votes += row.votes
    for item in items.values():
        yield (
            item.place,
            item.record | {"label": majority([label for _, label in sorted(item.votes, key=lambda v: v[0])])},
        )
    notices.extend(disagreement(sum(len({label_key(label) for _, label in item.votes}) > 1 for item in items.values())))


def _item(item_id: Any, text: Any, extra: Record) -> Record:
    return {"id": item_id, "text": text, "meta": {name: v for name, v in extra.items() if v not in (None, "")} or None}


def _text_key(record: Record, options: TableOptions, default: str = "text") -> str:
    return options.text_column[0] if options.text_column else "text" if "text" in record else default


def _tasks(records: Records, options: TableOptions) -> Iterator[tuple[Any, _ItemAnnotations]]:
    for place, record in records:
        try:
            task = Task.model_validate(record)
        except ValidationError as error:
            raise InvalidError(
                "invalid_item", f"{place} is no Label Studio task: {describe_faults(error.errors())}."
            ) from None
        strings = [name for name, value in task.data.items() if isinstance(value, str) and name not in (ITEM_KEY, "id")]
        key = _text_key(task.data, options, strings[0] if len(strings) == 1 else "text")
        item_id = task.data.get(options.id_column) if options.id_column else task.item_id
        extra = {name: value for name, value in task.data.items() if name not in (key, ITEM_KEY)}
        labels = [
            (note.updated_at, note.label(options.label_column, item_id or place, options.labels))
            for note in task.annotations
        ]
        item = _item(item_id, task.text(key), (task.meta or {}) | extra | {"task_id": task.id})
        yield (
            (item_id or place, item["text"]),
            _ItemAnnotations(place, item, [(when, label) for when, label in labels if label not in (None, "")]),
        )


def _flat_label_column(records: list[tuple[str, Record]], options: TableOptions, text_key: str) -> str | None:
    """Find the labels' column. It is named after the project's Choices tag, and only annotated rows fill it."""
    names = dict.fromkeys(name for _, record in records for name in record)
    if options.label_column:
        return options.label_column
    data = {name for _, record in records if not record.get("annotation_id") for name, value in record.items() if value}
    possible = [name for name in names if name not in FLAT_COLUMNS | data | {text_key, ITEM_KEY}]
    if "label" in possible:
        return "label"
    if len(possible) > 1:
        raise InvalidError("ambiguous_column", f"Any of {listed(possible)} may hold the labels. Set label_column.")
    return possible[0] if possible else None


def _flat_rows(records: list[tuple[str, Record]], options: TableOptions) -> Iterator[tuple[Any, _ItemAnnotations]]:
    text_key = _text_key(records[0][1], options)
    label_column = _flat_label_column(records, options, text_key)
    for place, record in records:
        item_id = record.get(options.id_column or ITEM_KEY) or record.get("id")
        if text_key not in record:
            raise InvalidError(
                "column_not_found", f"{place} has no {quoted(text_key)}, only {listed(list(record))}. Set text_column."
            )
        label = record.get(label_column or "")
        if isinstance(label, str) and label.startswith('{"choices"'):
            try:
                label = json.loads(label)
            except ValueError:
                raise InvalidError("invalid_item", f"{place}: the label {quoted(label)} is broken JSON.") from None
        choices = label.get("choices", []) if isinstance(label, dict) else [] if label in (None, "") else [label]
        chosen = options.labels.of_choices(list(map(str, choices)), item_id)
        is_answer = chosen is not None and (choices or record.get("annotation_id"))
        votes = [(str(record.get("updated_at")), chosen)] if is_answer else []
        extra = {name: v for name, v in record.items() if name not in FLAT_COLUMNS | {text_key, label_column, ITEM_KEY}}
        yield (item_id, record[text_key]), _ItemAnnotations(place, _item(item_id, record[text_key], extra), votes)


def _prodigy_rows(records: Records, labels: OneLabel, notices: list[Notice]) -> Iterator[tuple[Any, _ItemAnnotations]]:
    rejected = 0
    accepted: dict[str, LabelValue] = {}  # A yes-or-no task asks about one class at a time.
    for order, (place, record) in enumerate(records):
        if not isinstance(record, dict):
            raise InvalidError("invalid_item", f"{place} is no Prodigy task.")
        item_id = record.get(ITEM_KEY, record.get("id"))
        rejected += record.get("answer") == "reject"
        item = _item(item_id, record.get("text"), record["meta"] if isinstance(record.get("meta"), dict) else {})
        key, label = (item_id or record.get("_input_hash", place), item["text"]), None
        if record.get("answer") == "accept" and isinstance(record.get("accept"), list):
            label = labels.of_choices(list(map(str, record["accept"])), item_id or place)
        elif record.get("answer") == "accept" and record.get("label") not in (None, ""):
            label = accepted[repr(key)] = labels.with_accepted(accepted.get(repr(key)), str(record["label"]))
        yield key, _ItemAnnotations(place, item, [] if label is None else [(order, label)])
    if rejected:
        notices.append(Notice("rejected_answers", f"{rejected} answer(s) are 'reject', which names no label."))


def _doccano(record: Record) -> Record:
    """doccano numbers its examples itself, and hands our id back beside its own. Its [] means unlabeled."""
    if record.keys() & {"Comments", ITEM_KEY} and not record["label"]:
        record = record | {"label": None}
    record = {name: value for name, value in record.items() if name != "Comments" or value}
    if ITEM_KEY in record:
        record["id"] = record.pop(ITEM_KEY)
    return record


def plain_records(
    records: Records, options: TableOptions, notices: list[Notice], *, flat: bool = False
) -> tuple[Records, TableOptions]:
    """Give plain records, and the options that are left to apply. `flat` says that they are Label Studio's rows."""
    records = iter(records)
    first = next(records, None)
    if first is None:
        return [], options
    records, sample = chain([first], records), first[1] if isinstance(first[1], dict) else {}
    if flat:
        rows = [(place, record if isinstance(record, dict) else {}) for place, record in records]
        return _merged(_flat_rows(rows, options), notices), options.without_columns()
    if isinstance(sample.get("data"), dict) and "text" not in sample:
        return _merged(_tasks(records, options), notices), options.without_columns()
    if (
        sample.get("answer") in PRODIGY_ANSWERS
        and not options.label_column
        and {"_input_hash", "accept", "label"} & sample.keys()
    ):
        return _merged(_prodigy_rows(records, options.labels, notices), notices), options.without_columns()
    listed_labels = (
        (
            place,
            _doccano(record) if isinstance(record, dict) and isinstance(record.get("label"), list) else record,
        )
        for place, record in records
    )
    return listed_labels, options
