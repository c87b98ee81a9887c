"""Turn the records of labeling tools' exports into plain ones. Any other record passes unchanged."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ..errors import InvalidError, Notice
from ..items import LabelValue
from .label_studio import ITEM_KEY
from .label_studio_exports import flat_rows, task_rows
from .options import TableOptions
from .originals import ConvertedRecord
from .tool_rows import Records, ToolRow, joined_text, merge_rows, require_key

PRODIGY_ANSWERS = ("accept", "reject", "ignore")


def _prodigy_rows(records: Records, options: TableOptions, warnings: list[Notice]) -> Iterator[ToolRow]:
    rejected, labels = 0, options.labels
    accepted: dict[str, LabelValue] = {}  # A yes-or-no task asks about one class at a time.
    for order, (place, record) in enumerate(records):
        if not isinstance(record, dict):
            raise InvalidError("invalid_item", f"{place} is no Prodigy task.", place=place)
        item_id = record.get(ITEM_KEY) or record.get("id")
        if options.id_column:
            item_id = record[require_key(record, "id", options.id_column, place)]
        text_keys = [require_key(record, "text", name, place) for name in options.text_column or ["text"]]
        text = joined_text(record, text_keys)
        meta = record["meta"] if isinstance(record.get("meta"), dict) else {}
        row = ToolRow(place, record, item_id, text, meta, identity=record.get("_input_hash"))

        rejected += record.get("answer") == "reject"
        task, label = repr((item_id or row.identity or place, text)), None
        if record.get("answer") == "accept" and isinstance(record.get("accept"), list):
            label = labels.of_choices(list(map(str, record["accept"])), item_id or place)
        elif record.get("answer") == "accept" and record.get("label") not in (None, ""):
            label = accepted[task] = labels.with_accepted(accepted.get(task), str(record["label"]))
        row.votes = [] if label is None else [(order, label)]
        yield row
    if rejected:
        detail = f"{rejected} answer(s) are 'reject', which names no label, so those texts can be picked again."
        remedy = "For a yes-or-no task, upload with label_column=answer and unlabeled=ignore."
        warnings.append(Notice("rejected_answers", f"{detail} {remedy}", count=rejected))


def _doccano(record: Any, label_key: str) -> Any:
    """doccano numbers its examples itself, and hands our id back beside its own. Its [] means unlabeled."""
    if not isinstance(record, dict) or not isinstance(record.get(label_key), list):
        return record
    if not record.keys() & {"Comments", "annotation_approver", ITEM_KEY}:
        return record
    plain = {name: value for name, value in record.items() if name != "Comments" or value}
    plain[label_key] = record[label_key] or None
    if (own_id := plain.pop(ITEM_KEY, None)) not in (None, ""):
        plain["id"] = own_id
    return ConvertedRecord(plain, source=record)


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
        rows = task_rows(records, options)
    elif is_prodigys and not options.label_column:
        rows = _prodigy_rows(records, options, warnings)
    else:
        label_key = options.label_column or "label"
        return ((place, _doccano(record, label_key)) for place, record in records), options
    warnings.extend(options.warnings_of_unused("a labeling tool's export", "label_columns", "label_separator"))
    return merge_rows(rows, warnings), options.without_columns()
