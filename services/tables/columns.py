"""Decide which column plays which role, and turn a row into an item."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..errors import InvalidError, listed, quoted
from ..items import ITEM_FIELDS, Item, as_text
from .answer_columns import AnswerColumns, answer_columns
from .chats import conversation_as_text
from .file_summary import FileSummary
from .label_cells import label_of_flags
from .options import TableOptions
from .originals import pack_row
from .own_exports import completion_reupload, pool_table
from .own_exports.pool_file import exported_item
from .validation import validate_item


def positions_named(names: Sequence[str], wanted: str) -> list[int]:
    """Return the positions that `wanted` names. An exact name beats another letter case, and a name beats a number."""
    exact = [index for index, name in enumerate(names) if name == wanted]
    alike = [index for index, name in enumerate(names) if name.strip().casefold() == wanted.strip().casefold()]
    numbered = [int(wanted) - 1] if wanted.isdecimal() and 0 < int(wanted) <= len(names) else []
    return exact or alike or numbered


def no_such_column(role: str, wanted: str, names: Sequence[str], place: str, *, has_header: bool) -> InvalidError:
    option = f"{role}_column"
    header_hint = " With no header row, add header=false." if has_header else ""
    detail = (
        f"{place}: there is no {role} column {quoted(wanted)}. The columns are {listed(names, 30) or 'missing'}. "
        f"Name the right one with {option}, by name or by number from 1.{header_hint}"
    )
    return InvalidError(
        "column_not_found", detail, place=place, column=wanted, columns=names, option=option, has_header=has_header
    )


class Columns:
    def __init__(self, names: Sequence[str], options: TableOptions, place: str, *, has_header: bool = False) -> None:
        self.names = names
        self._has_header = has_header
        self.original_names = None if options.header is False and names[:1] == ["column_1"] else names
        self._state_column = pool_table.state_column(names)
        self._place = place
        self._labels = options.labels
        self._is_our_export = completion_reupload.is_untouched_table(names)

        # (role, name) for each column that an option names and that is not here
        self.missing: list[tuple[str, str]] = []
        self.text = self._named("text", options.text_column or ["text"])
        self.flags = {names[index].strip(): index for index in self._named("label", options.label_columns)}
        ignored = self._named("ignore", options.ignore_column)
        by_role = {"annotator": options.annotator_column, "id": options.id_column}
        named = {role: wanted for role, wanted in by_role.items() if wanted}
        self.roles = {role: index for role, wanted in named.items() for index in self._named(role, [wanted])}

        self._answers: AnswerColumns | None = None
        label_positions = self._label_positions(options, ignored)
        self._answers = answer_columns(names, label_positions, options)
        if label_positions and not self._answers:
            self.roles["label"] = label_positions[0]

        for role in ITEM_FIELDS - {"text", "label", *named, *(["annotations"] if self._answers else [])}:
            # A column that the request gave one role does not also play the role of its name.
            if not set(positions_named(names, role)) <= {*self.used, *ignored}:
                if role in self._labels.shaped_fields:
                    found = names.index(role) if names.count(role) == 1 else None
                else:
                    found = self._find(role, role)
                self.roles |= {} if found is None else {role: found}
        label_name = names[self.roles["label"]] if "label" in self.roles else ""
        self._prefix = completion_reupload.PREFIX if label_name == f"{completion_reupload.PREFIX}label" else ""
        self._source = completion_reupload.source_column(names, self._prefix)
        self.others: dict[int, str] = {}
        keys: set[str] = set()
        for index, key in enumerate(map(str.strip, names)):
            if index not in (*self.used, self._state_column):
                self.others[index] = key if key and key not in keys else f"{key or 'column'}_{index + 1}"
                keys.add(self.others[index])

    @property
    def used(self) -> list[int]:
        """Return the positions of the columns that have a role."""
        answers = self._answers.positions if self._answers else []
        return [*self.text, *self.roles.values(), *self.flags.values(), *answers]

    @property
    def label_positions(self) -> list[int]:
        """Return the positions of the columns that hold a label, or people's answers."""
        if self._answers:
            return self._answers.positions
        return [self.roles["label"]] if "label" in self.roles else []

    @property
    def are_plain(self) -> bool:
        """Tell whether an item is just one text cell, with perhaps an id, a label, a split and other cells as meta."""
        is_ours = self._is_our_export or self._state_column is not None or self._source is not None
        has_plain_roles = self.roles.keys() <= {"id", "label", "split"} and not (self.flags or self._answers)
        return len(self.text) == 1 and has_plain_roles and not is_ours

    def other_cells(self, cells: Iterable[Any]) -> dict[str, Any]:
        return {self.others[n]: cell for n, cell in enumerate(cells) if n in self.others and cell not in (None, "")}

    def spills(self, cells: Sequence[Any]) -> bool:
        return len(cells) > len(self.names) and any(cell.strip() for cell in cells[len(self.names) :])

    def _named(self, role: str, wanted: Sequence[str]) -> list[int]:
        found = {name: self._find(role, name) for name in wanted}
        self.missing += [(role, name) for name, index in found.items() if index is None]
        return [index for index in found.values() if index is not None]

    def _label_positions(self, options: TableOptions, ignored: Sequence[int]) -> list[int]:
        """In a multi-label table, a name stands for all columns that have it, as Jira writes one for each label."""
        is_taken = set(positions_named(self.names, "label")) <= {*self.used, *ignored}
        if not options.label_column and (options.label_columns or is_taken):
            return []
        positions: list[int] = []
        for name in options.label_column or ["label"]:
            found = positions_named(self.names, name) if options.multi_label else []
            positions += found or self._named("label", [name])
        return list(dict.fromkeys(positions))

    def _find(self, role: str, wanted: str) -> int | None:
        indexes = positions_named(self.names, wanted)
        if len(indexes) > 1:
            option = f"{role}_column" if role in ("text", "label", "annotator", "id") else None
            remedy = f"Choose one by number with {option}." if option else "Rename one."
            if role == "label":
                remedy += " If each is an annotator's, name all by number. For a text's labels, set multi_label=true."
            place, numbers = self._place, [index + 1 for index in indexes]
            detail = f"{place}: columns {' and '.join(map(str, numbers))} are both named {quoted(wanted)}. {remedy}"
            raise InvalidError("ambiguous_column", detail, place=place, column=wanted, numbers=numbers, option=option)
        return indexes[0] if indexes else None

    def check(self, summary: FileSummary, *, has_labels: bool = False) -> None:
        """Refuse a file that lacks a column which an option names, and note in `summary` where its labels are."""
        for role, wanted in self.missing:
            raise no_such_column(role, wanted, self.names, self._place, has_header=self._has_header)
        summary.label_columns = list(self.flags)
        has_labels = has_labels or "label" in self.roles or "annotations" in self.roles or bool(self.flags)
        has_labels = has_labels or bool(self._answers and self._answers.positions)
        if not has_labels and (others := list(self.others.values())):
            detail = f"No column is named 'label', so no item has one, and {listed(others)} went to meta."
            remedy = "If one of them holds labels, name it with label_column."
            summary.warn("no_label_column", f"{detail} {remedy}", columns=others)

    def item(self, cells: Sequence[Any], place: str) -> Item:
        """A row may be shorter than the header. If it is longer, the cells past the last name go to meta too."""
        record = {role: cells[index] for role, index in self.roles.items() if index < len(cells)}
        texts = [
            conversation_as_text(as_text(cells[index]))
            for index in self.text
            if index < len(cells) and cells[index] not in (None, "")
        ]
        # A cell that is no text is passed on as it is, for validation to refuse.
        not_texts = [text for text in texts if not isinstance(text, str)]
        record["text"] = not_texts[0] if not_texts else " ".join(texts)
        if self.flags:
            flags = {name: cells[index] for name, index in self.flags.items() if index < len(cells)}
            record["label"] = label_of_flags(flags, place)
        if self._answers:
            record = self._answers.in_record(record, cells, place)
        meta = record.pop("meta", None)
        if self._state_column is not None:
            meta = pool_table.read_meta(meta)
        extra = self.other_cells(cells)
        if self._source is not None and self._source < len(cells):
            predicted = extra.get(f"{self._prefix}predicted_label")
            record = completion_reupload.with_model_label_as_suggestion(
                record, cells[self._source], predicted, self._labels
            )
        if self._is_our_export:
            extra = completion_reupload.without_added_fields(extra)
        if self.spills(cells):
            extra |= {f"column_{n}": cell for n, cell in enumerate(cells, 1) if n > len(self.names) and cell}
        if not isinstance(meta, dict):
            meta = {} if meta in (None, "") else {"meta": meta}
        if extra or meta:
            record["meta"] = extra | meta
        if self._state_column is not None:
            state = str(cells[self._state_column]) if self._state_column < len(cells) else ""
            return exported_item(pool_table.with_stored_state(record, state, self._labels, place), place, self._labels)

        item = validate_item(record, place, self._labels)
        embedding_at = self.roles["embedding"] if item.embedding else None
        item.original = pack_row(self.original_names, cells, item.text, self.text[0], embedding_at)
        return item
