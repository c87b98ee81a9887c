"""A completion's export, uploaded again: a model's labels must not pass for people's."""

from collections.abc import Sequence
from typing import Any

from ...items import normalized_label
from ..label_cells import LabelReader

LEADING_COLUMNS = ("id", "text", "label", "source", "predicted_label", "confidence")
# Beside a user's original columns, ours start with this.
PREFIX = "entropick_"
# An export's own copy of these would go stale, so they are not kept.
ADDED_FIELDS = frozenset({"source", "predicted_label", "confidence", "guaranteed"})


def is_untouched_table(columns: Sequence[str]) -> bool:
    return tuple(columns[: len(LEADING_COLUMNS)]) == LEADING_COLUMNS and "split" in columns


def source_column(columns: Sequence[str], prefix: str = "") -> int | None:
    """A user's own table may have a `source` too. Ours has the prefix, or a prediction or confidence beside it."""
    names = [normalized_label(name) for name in columns]
    source = f"{prefix}source"
    is_ours = prefix != "" or "predicted_label" in names or "confidence" in names
    return names.index(source) if is_ours and source in names else None


def without_added_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in ADDED_FIELDS}


def with_model_label_as_suggestion(
    record: dict[str, Any], source: Any, predicted: Any, labels: LabelReader
) -> dict[str, Any]:
    """A label that differs from the model's prediction has been corrected by a person."""
    is_models = isinstance(source, str) and normalized_label(source) == "model"
    if is_models and predicted not in (None, "") and record.get("label") not in (None, ""):
        is_models = labels.key_of(record["label"]) == labels.key_of(predicted)
    return record | {"label": None, "suggestion": record.get("label")} if is_models else record
