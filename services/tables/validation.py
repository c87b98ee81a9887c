"""From a plain record to an item, or to a refusal that names its place."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..errors import InvalidError, describe_faults, quoted
from ..items import Item
from .label_cells import OneLabel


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


def validated(record: dict[str, Any], place: str, labels: OneLabel, shape: type[Item] = Item) -> Item:
    record = labels.in_record(record, place)
    if "annotations" in record or "suggestion" in record:
        record = _with_misshapen_in_meta(record, labels.shaped_fields)
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        name = f" (id {quoted(record['id'])})" if record.get("id") not in (None, "") else ""
        faults = describe_faults(error.errors())
        remedy = " If the file's split means something else, set ignore_column=split." if "split" in faults else ""
        raise InvalidError("invalid_item", f"{place}{name}: {faults}.{remedy}") from None
