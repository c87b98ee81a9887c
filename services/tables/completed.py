"""A completion's export, uploaded again: a model's labels must not pass for people's."""

from collections.abc import Collection
from typing import Any

MARKS = frozenset({"source", "predicted_label", "confidence"})
ADDED_FIELDS = MARKS | {"guaranteed"}


def is_completed(names: Collection[str], source: Any) -> bool:
    """Only a record with all the marks is ours. In any other file, `source` is a column like the rest."""
    return MARKS.issubset(names) and source in ("human", "model", "", None)


def as_uploaded(record: dict[str, Any], source: Any) -> dict[str, Any]:
    plain = {name: value for name, value in record.items() if name not in ADDED_FIELDS}
    return plain | {"label": None, "suggestion": plain.get("label")} if source == "model" else plain
