"""Write picks as each labeling tool imports them. `item_id` comes back in their exports, and becomes the id again."""

from collections.abc import Mapping
from typing import Any

from ..writing import Contents, Download, FileOptions, as_json_list, as_jsonl
from .label_studio import ITEM_KEY


def _notes(pick: Mapping[str, Any]) -> dict[str, Any]:
    return {name: pick[name] for name in ("rank", "predicted_label") if pick[name] is not None}


def label_studio(picks: Contents, _options: FileOptions) -> Download:
    return as_json_list(
        {"data": {"text": pick["text"], ITEM_KEY: pick["id"]}, "meta": _notes(pick)} for pick in picks.records
    )


def doccano(picks: Contents, _options: FileOptions) -> Download:
    return as_jsonl({"text": pick["text"], "label": [], ITEM_KEY: pick["id"], **_notes(pick)} for pick in picks.records)


def argilla(picks: Contents, _options: FileOptions) -> Download:
    return as_jsonl(
        {"external_id": pick["id"], "fields": {"text": pick["text"]}, "metadata": _notes(pick)}
        for pick in picks.records
    )


def prodigy(picks: Contents, _options: FileOptions) -> Download:
    choices = {"options": [{"id": name, "text": name} for name in picks.classes]} if picks.classes else {}
    return as_jsonl(
        {"text": pick["text"], ITEM_KEY: pick["id"], "meta": _notes(pick), **choices} for pick in picks.records
    )
