"""An exported pool: JSON Lines that upload as the same pool. The first line also holds the pool's own fields."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import InvalidError
from ...items import ExportedItem, Item, PlacedItem
from ..label_cells import LabelReader
from ..originals import Original, digest_of
from ..validation import validate_item
from .completion_reupload import with_model_label_as_suggestion, without_added_fields

POOL_KEY, FORMAT = "entropick_pool", 1


def pool_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {POOL_KEY: {"format": FORMAT, **fields}}


def take_pool_fields(first: dict[str, Any]) -> dict[str, Any]:
    fields = first.pop(POOL_KEY)
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise InvalidError("unknown_format", "This export is not in a format that this Entropick knows. Upgrade it.")
    return fields


def exported_items(records: Iterable[tuple[str, Any]], labels: LabelReader) -> Iterator[PlacedItem]:
    for place, record in records:
        if not isinstance(record, dict):
            raise InvalidError("invalid_item", f"{place}: an item is an object.", place=place)
        if "source" in record:
            source, predicted = record["source"], record.get("predicted_label")
            record = with_model_label_as_suggestion(without_added_fields(record), source, predicted, labels)
        yield place, exported_item(record, place, labels)


def exported_item(record: dict[str, Any], place: str, labels: LabelReader) -> Item:
    shape, original = ExportedItem if "labeling" in record else Item, record.pop("original", None)
    if record.get("split") == "validation" and record.get("label") in (None, ""):
        # Its label was taken back. No other upload may hold such an item.
        item = validate_item(record | {"split": None}, place, labels, shape)
        item.split = "validation"
    else:
        item = validate_item(record, place, labels, shape)
    if isinstance(original, dict) and original.get("of") == digest_of(item.text, item.meta):
        fields = original["record"] if isinstance(original.get("record"), dict) else {}
        item.original = Original(list(fields), list(fields.values())).packed()
    return item
