"""From a plain record to an item, or to a refusal that names its place."""

from datetime import datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..errors import InvalidError, describe_faults, quoted
from ..items import Annotation, Item, LabelValue
from .label_cells import LabelReader


def _with_misshapen_in_meta(record: dict[str, Any], shapes: dict[str, TypeAdapter]) -> dict[str, Any]:
    """A field such as `annotations` that does not have our shape is the file's own, and goes to meta."""
    for name, shape in shapes.items():
        try:
            shape.validate_python(record.get(name))
        except ValidationError:
            record = dict(record)
            value, meta = record.pop(name), record.get("meta") or {}
            if value != "" and isinstance(meta, dict):
                record["meta"] = {name: value} | meta
    return record


def validate_item(record: dict[str, Any], place: str, labels: LabelReader, shape: type[Item] = Item) -> Item:
    record = labels.in_record(record, place)
    if not labels.shaped_fields.keys().isdisjoint(record):
        record = _with_misshapen_in_meta(record, labels.shaped_fields)
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        item_id = None if record.get("id") in (None, "") else str(record["id"])
        name = f" (id {quoted(item_id)})" if item_id else ""
        reason = describe_faults(error.errors())
        option = "ignore_column" if "split" in reason else None
        remedy = " If the file's split means something else, set ignore_column=split." if option else ""
        detail = f"{place}{name}: {reason}.{remedy}"
        raise InvalidError("invalid_item", detail, place=place, id=item_id, reason=reason, option=option) from None


def validate_label(cell: Any, item_id: Any, place: str, labels: LabelReader) -> LabelValue | None:
    """Read one of a record's several labels, with the checks that an only label gets."""
    return validate_item({"id": item_id, "text": "", "label": cell}, place, labels).label


def validate_answer(annotator: Any, label: LabelValue, place: str, at: datetime | None = None) -> dict[str, Any]:
    """Return an entry of a record's `annotations`. A faulty one would otherwise send them all to `meta`."""
    is_blank = isinstance(annotator, str) and not annotator.strip()
    try:
        return dict(Annotation(annotator=None if is_blank else annotator, label=label, at=at))
    except ValidationError as error:
        reason = describe_faults(error.errors())
        raise InvalidError("invalid_item", f"{place}: {reason}.", place=place, reason=reason) from None
