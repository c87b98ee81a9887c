"""From a plain record to an item, or to a refusal that names its place."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..errors import InvalidError, describe_faults, quoted
from ..items import Item
from .label_cells import LabelReader


def _with_misshapen_in_meta(record: dict[str, Any], shapes: dict[str, TypeAdapter]) -> dict[str, Any]:
    for name, shape in shapes.items():
        try:
            shape.validate_python(record.get(name))
        except ValidationError:
            rest = {key: value for key, value in record.items() if key != name}
            meta = rest.get("meta") or {}
            record = (
                rest | {"meta": {name: record[name]} | meta} if record[name] != "" and isinstance(meta, dict) else rest
            )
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
