"""Write a pick as each labeling tool imports it. `item_id` comes back in their exports, and becomes the id again."""

from collections.abc import Callable

from .label_studio import ITEM_KEY
from .tool_rows import Record


def _notes(pick: Record) -> Record:
    return {name: pick[name] for name in ("rank", "predicted_label") if pick[name] is not None}


def label_studio(pick: Record, _classes: list[str]) -> Record:
    return {"data": {"text": pick["text"], ITEM_KEY: pick["id"]}, "meta": _notes(pick)}


def doccano(pick: Record, _classes: list[str]) -> Record:
    return {"text": pick["text"], "label": [], ITEM_KEY: pick["id"], **_notes(pick)}


def argilla(pick: Record, _classes: list[str]) -> Record:
    return {"external_id": pick["id"], "fields": {"text": pick["text"]}, "metadata": _notes(pick)}


def prodigy(pick: Record, classes: list[str]) -> Record:
    options = {"options": [{"id": name, "text": name} for name in classes]} if classes else {}
    return {"text": pick["text"], ITEM_KEY: pick["id"], "meta": _notes(pick), **options}


TOOLS: dict[str, Callable[[Record, list[str]], Record]] = {
    "label-studio": label_studio,
    "doccano": doccano,
    "argilla": argilla,
    "prodigy": prodigy,
}
