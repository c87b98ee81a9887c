"""Refuse a write from a view that the pool has left behind. Only a write that says what it has `seen` is tested.

A write that would change nothing is never stale, so it can be sent again after a lost answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from ..errors import ConflictError, Notice, listed
from ..finishing.goal import Goal
from ..items import Description, Guidelines, ItemChange, Name, Strict, label_key
from ..labels.classes import Classes
from ..labels.entries import Label
from ..labels.records import Action, LabelRecord
from ..labels.rules import ItemLabels
from ..store.contents import item_versions, items
from ..store.contents.item_versions import ItemVersions
from ..store.contents.pools import PoolEdit, PoolRecord
from ..store.labeling import item_states
from .description import describe

Cause = Literal["edited", "settled", "answered"]
CAUSES: dict[Cause, str] = {
    "edited": "Someone has edited the text of",
    "settled": "A reviewer has given a final label to",
    "answered": "Someone has changed the answers to",
}


class SeenSettings(Strict):
    """The values that the writer saw. If one has changed since, this is 409 `stale`, and `params.fields` names it."""

    name: Name | None = None
    guidelines: Guidelines = None
    class_descriptions: dict[Name, Description] = {}
    target: Name | None = None
    goal: Goal = Field(default_factory=Goal)


@dataclass(frozen=True)
class _ItemNow:
    position: int
    versions: ItemVersions
    labels: ItemLabels

    @property
    def final_answer(self) -> LabelRecord | None:
        finals = [answer for answer in self.labels.answers if answer.final and answer.label == self.labels.label]
        return finals[-1] if finals else None

    def change_since(self, seen: int) -> Cause | None:
        if self.versions.text > seen:
            return "edited"
        if self.final_answer and self.final_answer.version > seen:
            return "settled"
        return "answered" if self.versions.answers > seen else None

    def has_answer_since(self, seen: int, annotator: str | None) -> bool:
        return any(answer.annotator == annotator and answer.version > seen for answer in self.labels.answers)


def check_labels(edit: PoolEdit, entries: Sequence[Label]) -> None:
    """A plain answer is meant to be independent, so a colleague's answer does not make it stale.

    One under the same name does, because it would be replaced unseen. It may be from another tab, or another person.
    """
    entries = [entry for entry in entries if entry.seen is not None]
    now = _load(edit, [entry.id for entry in entries])
    causes: dict[str, Cause] = {}
    for entry in entries:
        item, seen = now[entry.id], entry.seen or 0
        cause = item.change_since(seen)
        replaces_unseen = entry.source == "human" and item.has_answer_since(seen, entry.annotator)
        matters = entry.final or replaces_unseen or cause != "answered"
        if cause and matters and not _stands_already(edit.pool.classes, entry, item):
            causes[entry.id] = cause
    _refuse(causes)


def settled_warnings(edit: PoolEdit, entries: Sequence[Label]) -> list[Notice]:
    """Name the answers which, now that they are stored, another person's final label overrules."""
    plain = [entry for entry in entries if entry.seen is not None and entry.source == "human" and not entry.final]
    now = _load(edit, [entry.id for entry in plain])
    ids = [
        entry.id
        for entry in plain
        if (final := now[entry.id].final_answer) and not _has_label_of(edit.pool.classes, entry, final)
    ]
    detail = f"Your answer is saved, but a reviewer has given {listed(ids)} a final label, which stays."
    return [Notice("settled", detail, ids=ids)] if ids else []


def check_item_changes(edit: PoolEdit, changes: Sequence[ItemChange]) -> None:
    changes = [change for change in changes if change.seen is not None]
    now = _load(edit, [change.id for change in changes])
    texts = items.column_at(edit.connection, edit.pool.key, "text", [now[change.id].position for change in changes])
    causes: dict[str, Cause] = {}
    for change, text in zip(changes, texts, strict=True):
        cause = now[change.id].change_since(change.seen or 0)
        is_unseen_text = cause == "edited" and change.text != text.decode()
        is_unseen_split = change.split not in (None, items.split_name(now[change.id].labels.split))
        if cause and (is_unseen_text or is_unseen_split):
            causes[change.id] = cause
    _refuse(causes)


def check_deletion(edit: PoolEdit, seen: Mapping[str, int]) -> None:
    now = _load(edit, list(seen))
    _refuse({item_id: cause for item_id, version in seen.items() if (cause := now[item_id].change_since(version))})


def check_settings(before: PoolRecord, after: PoolRecord, seen: SeenSettings) -> None:
    """Each label moves a pool's version on, so its settings are compared by their values."""
    now, wanted = _settings_of(before), _settings_of(after)
    stale = [
        place[0]
        for place, value in _flattened(seen.model_dump(exclude_unset=True)).items()
        if now.get(place) not in (value, wanted.get(place))
    ]
    if fields := list(dict.fromkeys(stale)):
        names = " and the ".join(name.replace("_", " ") for name in fields)
        detail = f"Someone has changed the {names} since you last looked. Nothing was saved."
        raise ConflictError("stale", detail, fields=fields)


def _settings_of(pool: PoolRecord) -> dict[tuple[str, ...], Any]:
    return _flattened(describe(pool).model_dump(include=set(SeenSettings.model_fields)))


def _flattened(settings: Mapping[str, Any]) -> dict[tuple[str, ...], Any]:
    """Give each part of the goal and each class's description a place of its own."""
    flat: dict[tuple[str, ...], Any] = {}
    for name, value in settings.items():
        flat |= {(name, key): part for key, part in value.items()} if isinstance(value, dict) else {(name,): value}
    return flat


def _load(edit: PoolEdit, ids: Sequence[str]) -> dict[str, _ItemNow]:
    if not ids:
        return {}
    positions = items.require_positions(edit.connection, edit.pool.key, ids)
    versions = item_versions.of_items(edit.connection, edit.pool.key, list(positions.values()))
    labels = item_states.current_labels(edit.connection, edit.pool, list(positions.values()))
    return {item_id: _ItemNow(at, versions[at], labels[at]) for item_id, at in positions.items()}


def _has_label_of(classes: Classes, entry: Label, answer: LabelRecord) -> bool:
    label = classes.name_of(answer.label)
    return entry.label is not None and label is not None and label_key(entry.label) == label_key(label)


def _stands_already(classes: Classes, entry: Label, item: _ItemNow) -> bool:
    if entry.action == Action.SKIP:
        return entry.annotator in item.labels.skipped_by
    if entry.final:
        answer = item.final_answer
    else:
        answer = next((own for own in item.labels.answers if own.annotator == entry.annotator and not own.final), None)
    return answer is not None and answer.annotator == entry.annotator and _has_label_of(classes, entry, answer)


def _refuse(causes: Mapping[str, Cause]) -> None:
    if not causes:
        return
    ids_by_cause = {cause: [item_id for item_id in causes if causes[item_id] == cause] for cause in CAUSES}
    sentences = [f"{CAUSES[cause]} {listed(ids)} since you last looked." for cause, ids in ids_by_cause.items() if ids]
    raise ConflictError("stale", f"{' '.join(sentences)} Nothing was saved.", ids=list(causes), **ids_by_cause)
