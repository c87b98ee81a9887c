"""A whole pool as JSON Lines that upload as the same pool. The first line also holds the pool's own fields."""

from collections.abc import Iterator
from typing import Any

from entropick.services.errors import InvalidError
from entropick.services.items import Arrival, Item
from entropick.services.tables.columns import validated
from entropick.services.tools.imports import Records

POOL_KEY, FORMAT = "entropick_pool", 1


def pool_fields(name: str | None, classes: list[str] | None) -> dict[str, Any]:
    return {POOL_KEY: {"format": FORMAT, "name": name, "classes": classes}}


def take_pool_fields(first: dict[str, Any]) -> dict[str, Any]:
    fields = first.pop(POOL_KEY)
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise InvalidError("unknown_format", "This export is not in a format that this Entropick knows. Upgrade it.")
    return fields


def exported_items(records: Records) -> Iterator[tuple[str, Arrival]]:
    for place, record in records:
        if not isinstance(record, dict):
            raise InvalidError("invalid_item", f"{place}: an item is an object.")
        if record.get("split") == "validation" and record.get("label") is None:
            # Its label was taken back. No other upload may bring such an item.
            item = validated(record | {"split": None}, place)
            split: dict[str, Any] = {"split": "validation"}
            yield place, item.model_copy(update=split) if isinstance(item, Item) else item._replace(**split)
        else:
            yield place, validated(record, place)
