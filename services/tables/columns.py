"""Decide which column plays which role, and turn a row into an item."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from ..errors import InvalidError, Notice, describe_faults, listed, quoted
from ..items import Item, as_text, with_misshapen_in_meta
from . import completed
from .label_cells import OneLabel, label_of_flags
from .options import TableOptions


def matching(names: Sequence[str], wanted: str) -> list[int]:
    """Give the positions that `wanted` names. An exact name wins over another letter case, and a name over a number."""
    exact = [index for index, name in enumerate(names) if name == wanted]
    alike = [index for index, name in enumerate(names) if name.strip().casefold() == wanted.strip().casefold()]
    numbered = [int(wanted) - 1] if wanted.isdecimal() and 0 < int(wanted) <= len(names) else []
    return exact or alike or numbered


def _only_index(names: Sequence[str], name: str) -> int | None:
    return names.index(name) if names.count(name) == 1 else None


def no_such_column(role: str, wanted: str, names: Sequence[str], place: str) -> InvalidError:
    header_hint = "" if list(names[:1]) == ["column_1"] else " With no header row, add header=false."
    return InvalidError(
        "column_not_found",
        f"{place}: there is no {role} column {quoted(wanted)}. The columns are {listed(names, 30) or 'missing'}. "
        f"Name the right one with {role}_column, by name or by number from 1.{header_hint}",
    )


class Columns:
    def __init__(self, names: Sequence[str], options: TableOptions, place: str) -> None:
        self.names = names
        self._place = place
        self._labels = options.labels
        self._source = completed.source_column(names)
        self._is_our_export = completed.is_untouched_table(names)
        self.text = []
        for wanted in options.text_column or ["text"]:
            index = self._find("text", wanted)
            if index is None:
                raise no_such_column("text", wanted, names, place)
            self.text.append(index)
        self.flags: dict[str, int] = {}  # the columns of single classes, by the class
        for wanted in options.label_columns:
            if (index := self._find("label", wanted)) is not None:
                self.flags[names[index].strip()] = index
        self._missing_flags = [wanted for wanted in options.label_columns if not matching(names, wanted)]

        self.named = {"label": options.label_column, "id": options.id_column}
        found = {role: self._find(role, wanted) for role, wanted in self.named.items() if wanted}
        for role in Item.model_fields.keys() - found.keys() - {"text"}:
            index = self._find(role, role) if role not in self._labels.shaped_fields else _only_index(names, role)
            # A column that the request gave one role does not also play the role of its name.
            is_taken = index in (*self.text, *found.values(), *self.flags.values())
            found[role] = None if is_taken or (role == "label" and options.label_columns) else index
        self.roles = {role: index for role, index in found.items() if index is not None}
        self.others: dict[int, str] = {}
        keys: set[str] = set()
        for index, key in enumerate(map(str.strip, names)):
            if index not in (*self.text, *self.roles.values(), *self.flags.values()):
                self.others[index] = key if key and key not in keys else f"{key or 'column'}_{index + 1}"
                keys.add(self.others[index])

    def _find(self, role: str, wanted: str) -> int | None:
        indexes = matching(self.names, wanted)
        if len(indexes) > 1:
            remedy = f"Choose one by number with {role}_column." if role in ("text", "label", "id") else "Rename one."
            numbers = " and ".join(str(index + 1) for index in indexes)
            raise InvalidError(
                "ambiguous_column", f"{self._place}: columns {numbers} are both named {quoted(wanted)}. {remedy}"
            )
        return indexes[0] if indexes else None

    def require_named(self) -> None:
        if self._missing_flags:
            detail = f"{self._place}: label_columns names {listed(self._missing_flags)}, and the columns are"
            raise InvalidError("column_not_found", f"{detail} {listed(self.names, 30)}. Repeat the option for each.")
        for role, wanted in self.named.items():
            if wanted and role not in self.roles:
                raise no_such_column(role, wanted, self.names, self._place)

    def notices(self) -> list[Notice]:
        if "label" in self.roles or "annotations" in self.roles or self.flags or not self.others:
            return []
        detail = (
            f"No column is named 'label', so no item has one, and {listed(list(self.others.values()))} went to meta."
        )
        return [Notice("no_label_column", f"{detail} If one of them holds labels, name it with label_column.")]

    def item(self, cells: Sequence[Any], place: str, *, spills: bool = False) -> Item:
        """A row may be shorter than the header. With `spills`, the cells past the last name go to meta too."""
        record = {role: cells[index] for role, index in self.roles.items() if index < len(cells)}
        texts = [as_text(cells[index]) for index in self.text if index < len(cells) and cells[index] not in (None, "")]
        # A cell that is no text is passed on as it is, for validation to refuse.
        not_texts = [text for text in texts if not isinstance(text, str)]
        record["text"] = not_texts[0] if not_texts else " ".join(texts)
        if self.flags:
            flags = {name: cells[index] for name, index in self.flags.items() if index < len(cells)}
            record["label"] = label_of_flags(flags, place)
        meta = record.pop("meta", None)
        extra = {self.others[n]: cell for n, cell in enumerate(cells) if n in self.others and cell not in (None, "")}
        if self._source is not None and self._source < len(cells):
            record = completed.by_source(record, cells[self._source])
        if self._is_our_export:
            extra = completed.without_added_fields(extra)
        if spills:
            extra |= {f"column_{n}": cell for n, cell in enumerate(cells, 1) if n > len(self.names) and cell}
        if not isinstance(meta, dict):
            meta = {} if meta in (None, "") else {"meta": meta}
        return validated(record | {"meta": extra | meta} if extra or meta else record, place, self._labels)


def validated(record: dict[str, Any], place: str, labels: OneLabel, shape: type[Item] = Item) -> Item:
    record = labels.in_record(record, place)
    if "annotations" in record or "suggestion" in record:
        record = with_misshapen_in_meta(record, labels.shaped_fields)
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        name = f" (id {quoted(record['id'])})" if record.get("id") not in (None, "") else ""
        raise InvalidError("invalid_item", f"{place}{name}: {describe_faults(error.errors())}.") from None
