"""Turn the records of labeling tools' exports into plain ones. Any other record passes unchanged."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ...errors import InvalidError, Notice, counted
from ...items import LabelValue
from ..label_cells import LabelReader
from ..options import TableOptions
from ..originals import ConvertedRecord
from .argilla_exports import argilla_rows, is_argillas
from .label_studio import ITEM_KEY
from .label_studio_exports import flat_rows, task_rows
from .tool_rows import Record, Records, ToolRow, Vote, answers_of, joined_text, merge_rows, require_key

PRODIGY_ANSWERS = ("accept", "reject", "ignore")
PRODIGY_ANNOTATOR_KEYS = ["_annotator_id", "_session_id"]


def _prodigy_rows(records: Records, options: TableOptions, warnings: list[Notice]) -> Iterator[ToolRow]:
    rejected, labels = 0, options.labels
    accepted: dict[str, LabelValue] = {}  # A yes-or-no task asks about one class at a time.
    label_key = options.only_label_column()
    annotator_keys = PRODIGY_ANNOTATOR_KEYS
    for place, record in records:
        if not isinstance(record, dict):
            raise InvalidError("invalid_item", f"{place} is no Prodigy task.", place=place)
        item_id = record.get(ITEM_KEY) or record.get("id")
        if options.id_column:
            item_id = record[require_key(record, "id", options.id_column, place)]
        text_keys = [require_key(record, "text", name, place) for name in options.text_column or ["text"]]
        text = joined_text(record, text_keys)
        meta = record["meta"] if isinstance(record.get("meta"), dict) else {}
        row = ToolRow(place, record, item_id, text, meta, identity=record.get("_input_hash"))

        if options.annotator_column:
            annotator_keys = [require_key(record, "annotator", options.annotator_column, place)]
        annotator = next((record[key] for key in annotator_keys if record.get(key) not in (None, "")), None)

        label = None
        if label_key:
            label = record[require_key(record, "label", label_key, place)]
        elif record.get("answer") == "reject":
            rejected += 1
        elif record.get("answer") == "accept" and isinstance(record.get("accept"), list):
            label = labels.of_choices(list(map(str, record["accept"])), item_id or place)
        elif record.get("answer") == "accept" and record.get("label") not in (None, ""):
            task = repr((item_id or row.identity or place, text, annotator))
            label = accepted[task] = labels.with_accepted(accepted.get(task), str(record["label"]))
        row.votes = [Vote(annotator, label)]
        yield row
    if rejected:
        answers_are = counted(rejected, "answer is", "answers are")
        detail = f"{answers_are} 'reject', which names no label. Such texts can be picked again."
        remedy = "For a yes-or-no task, upload with label_column=answer and unlabeled=ignore."
        warnings.append(Notice("rejected_answers", f"{detail} {remedy}", count=rejected))


def _doccano(record: Any, place: str, label_key: str, labels: LabelReader) -> Any:
    """doccano numbers its examples itself, and hands our id back beside its own. Its [] means unlabeled."""
    if not isinstance(record, dict):
        return record
    answers_key = next((key for key in (label_key, "annotations") if _are_users_labels(record.get(key))), None)
    has_marks = not record.keys().isdisjoint({"Comments", "annotation_approver", ITEM_KEY})
    if answers_key != label_key and not (has_marks and (answers_key or isinstance(record.get(label_key), list))):
        return record
    plain = {name: value for name, value in record.items() if name != "Comments" or value}
    if answers_key:
        votes = _doccano_votes(plain.pop(answers_key))
        plain["annotations"] = answers_of(votes, record.get("id"), place, labels)
    if answers_key != "annotations":
        plain[label_key] = plain.get(label_key) or None
    if (own_id := plain.pop(ITEM_KEY, None)) not in (None, ""):
        plain["id"] = own_id
    return ConvertedRecord(plain, source=record)


def _are_users_labels(cell: Any) -> bool:
    """Older versions of doccano list each class that someone chose, with that user."""
    is_filled_list = isinstance(cell, list) and len(cell) > 0
    return is_filled_list and all(map(_is_a_users_label, cell))


def _is_a_users_label(entry: Any) -> bool:
    """One with offsets is about a part of the text."""
    return isinstance(entry, dict) and entry.keys() >= {"label", "user"} and "start_offset" not in entry


def _doccano_votes(entries: list[Record]) -> list[Vote]:
    chosen: dict[str, list[Any]] = {}
    for entry in entries:
        user = entry["user"]
        own = chosen.setdefault(user if isinstance(user, str) else f"doccano user {user}", [])
        if entry["label"] not in own:
            own.append(entry["label"])
    return [Vote(user, label) for user, label in chosen.items()]


def plain_records(
    records: Records, options: TableOptions, warnings: list[Notice], *, flat: bool = False
) -> tuple[Records, TableOptions]:
    """Return plain records, and the options that are left to apply. `flat` says that they are Label Studio's rows."""
    records = iter(records)
    first = next(records, None)
    if first is None:
        return [], options
    records, sample = chain([first], records), first[1] if isinstance(first[1], dict) else {}
    is_prodigys = sample.get("answer") in PRODIGY_ANSWERS and {"_input_hash", "accept", "label"} & sample.keys()

    rows: Iterable[ToolRow]
    if flat:
        rows = flat_rows(records, options, warnings)
    elif isinstance(sample.get("data"), dict) and "text" not in sample:
        warnings.extend(options.warnings_of_unused("Label Studio's JSON", "annotator_column"))
        rows = task_rows(records, options)
    elif is_argillas(sample, options):
        warnings.extend(options.warnings_of_unused("Argilla's export", "annotator_column"))
        rows = argilla_rows(records, options)
    elif is_prodigys and (not options.label_column or sample.keys() & PRODIGY_ANNOTATOR_KEYS):
        rows = _prodigy_rows(records, options, warnings)
    else:
        label_key, labels = next(iter(options.label_column), "label"), options.labels
        return ((place, _doccano(record, place, label_key, labels)) for place, record in records), options
    warnings.extend(options.warnings_of_unused("a labeling tool's export", "label_columns", "label_separator"))
    return merge_rows(rows, options.labels, warnings), options.without_columns()
