"""Hugging Face stores a class as a number, and the names of a `ClassLabel` column in the Parquet file's metadata."""

import json
from collections.abc import Mapping
from typing import Any

from ..errors import InvalidError, counted, quoted


def class_names_by_column(metadata: Mapping[bytes, bytes] | None) -> dict[str, list[str]]:
    try:
        features = json.loads((metadata or {})[b"huggingface"])["info"]["features"].items()
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        return {}
    return {column: names for column, feature in features if (names := _class_names(feature))}


def _class_names(feature: Any) -> list[str]:
    """A list of classes is written as [feature] or as {"feature": feature}, depending on the version."""
    if isinstance(feature, list) and len(feature) == 1:
        feature = feature[0]
    elif isinstance(feature, dict):
        feature = feature.get("feature", feature)
    if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and isinstance(feature.get("names"), list):
        return [str(name) for name in feature["names"]]
    return []


def with_class_names(cell: Any, names: list[str], column: str, place: str) -> Any:
    """A negative number means that the row has no label."""
    if isinstance(cell, list):
        named = [with_class_names(entry, names, column, place) for entry in cell]
        present = [name for name in named if name is not None]
        return present if present or not cell else None
    if not isinstance(cell, int | float) or cell % 1:
        return cell
    if cell >= len(names):
        known = counted(len(names), "class", "classes")
        detail = f"{place}: the column {quoted(column)} holds {cell}, and the file names only {known}."
        remedy = "Save it again with all the names, or with none."
        raise InvalidError("invalid_item", f"{detail} {remedy}", place=place, column=column, cell=str(cell))
    return names[int(cell)] if cell >= 0 else None
