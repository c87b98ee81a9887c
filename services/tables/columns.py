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
    """Which column holds what. Positions count from 0."""

    def __init__(self, names: Sequence[str], options: TableOptions, place: str, *, has_header: bool = False) -> None:
        self.names = names
        has_made_up_names = options.header is False and names[:1] == ["column_1"]
        self.original_names = None if has_made_up_names else names
        self._place, self._has_header = place, has_header
        self._labels = options.labels

        self.missing: list[tuple[str, str]] = []  # the role and the name of each column that an option names in vain
        self.roles: dict[str, int] = {}  # by field of an item, such as id or split
        self._answers: AnswerColumns | None = None
        # The options choose first. A column that they give one role does not also play the role of its name.
        self.text = self._named("text", options.text_column or ["text"])
        self.flags = {names[index].strip(): index for index in self._named("label", options.label_columns)}
        self._ignored = self._named("ignore", options.ignore_column)
        named_roles = self._take_named_roles(options)
        self._take_labels(options)
        self._take_roles_by_name(ITEM_FIELDS - {"text", "label", *named_roles})

        # Our own exports have columns that are no data.
        self._state_column = pool_table.state_column(names)
        self._is_our_export = completion_reupload.is_untouched_table(names)
        label_name = names[self.roles["label"]] if "label" in self.roles else ""
        self._prefix = completion_reupload.PREFIX if label_name == f"{completion_reupload.PREFIX}label" else ""
        self._source = completion_reupload.source_column(names, self._prefix)

        self.others = self._meta_keys()

    def _take_named_roles(self, options: TableOptions) -> list[str]:
        """Return the roles that an option names, whether or not their columns are here."""
        by_role = {"annotator": options.annotator_column, "id": options.id_column}
        named = {role: wanted for role, wanted in by_role.items() if wanted}
        for role, wanted in named.items():
            for index in self._named(role, [wanted]):
                self.roles[role] = index
        return list(named)

    def _take_labels(self, options: TableOptions) -> None:
        positions = self._label_positions(options)
        self._answers = answer_columns(self.names, positions, options)
        if positions and not self._answers:
            self.roles["label"] = positions[0]

    def _take_roles_by_name(self, roles: Iterable[str]) -> None:
        for role in sorted(roles):
            if not self._has_a_free_column(role) or (role == "annotations" and self._answers):
                continue
            if role in self._labels.shaped_fields:  # A file may mean something else by these, so a doubt is no error.
                found = self.names.index(role) if self.names.count(role) == 1 else None
            else:
                found = self._find(role, role)
            if found is not None:
                self.roles[role] = found

    def _has_a_free_column(self, name: str) -> bool:
        taken = {*self.used, *self._ignored}
        return any(index not in taken for index in positions_named(self.names, name))

    def _meta_keys(self) -> dict[int, str]:
        """Return the key in meta of each column without a role. A blank or repeated name gets the column's number."""
        taken = {*self.used, self._state_column}
        key_at: dict[int, str] = {}
        keys: set[str] = set()
        for index, name in enumerate(map(str.strip, self.names)):
            if index not in taken:
                key = name if name and name not in keys else f"{name or 'column'}_{index + 1}"
                key_at[index] = key
                keys.add(key)
        return key_at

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

    def _label_positions(self, options: TableOptions) -> list[int]:
        """In a multi-label table, a name stands for all columns that have it, as Jira writes one for each label."""
        if not options.label_column and (options.label_columns or not self._has_a_free_column("label")):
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
        has_label_column = self.label_positions or self.flags or "annotations" in self.roles
        if not (has_labels or has_label_column) and (others := list(self.others.values())):
            detail = f"No column is named 'label', so no item has one, and {listed(others)} went to meta."
            remedy = "If one of them holds labels, name it with label_column."
            summary.warn("no_label_column", f"{detail} {remedy}", columns=others)

    def item(self, cells: Sequence[Any], place: str) -> Item:
        """A row may be shorter than the header. If it is longer, the cells past the last name go to meta too."""
        record = {role: cells[index] for role, index in self.roles.items() if index < len(cells)}
        record["text"] = self._text_in(cells)
        if self.flags:
            flags = {name: cells[index] for name, index in self.flags.items() if index < len(cells)}
            record["label"] = label_of_flags(flags, place)
        if self._answers:
            record = self._answers.in_record(record, cells, place)

        others = self.other_cells(cells)
        if self._source is not None and self._source < len(cells):
            predicted = others.get(f"{self._prefix}predicted_label")
            record = completion_reupload.with_model_label_as_suggestion(
                record, cells[self._source], predicted, self._labels
            )
        if meta := self._meta_in(cells, others, record.pop("meta", None)):
            record["meta"] = meta

        if self._state_column is not None:
            state = str(cells[self._state_column]) if self._state_column < len(cells) else ""
            return exported_item(pool_table.with_stored_state(record, state, self._labels, place), place, self._labels)
        item = validate_item(record, place, self._labels)
        embedding_at = self.roles["embedding"] if item.embedding else None
        item.original = pack_row(self.original_names, cells, item.text, self.text[0], embedding_at)
        return item

    def _text_in(self, cells: Sequence[Any]) -> Any:
        texts = [
            conversation_as_text(as_text(cells[index]))
            for index in self.text
            if index < len(cells) and cells[index] not in (None, "")
        ]
        # A cell that is no text is passed on as it is, for validation to refuse.
        not_texts = [text for text in texts if not isinstance(text, str)]
        return not_texts[0] if not_texts else " ".join(texts)

    def _meta_in(self, cells: Sequence[Any], others: dict[str, Any], meta_cell: Any) -> dict[str, Any]:
        """Join the cells without a role and the row's own `meta`, which wins where they share a key."""
        if self._is_our_export:
            others = completion_reupload.without_added_fields(others)
        if self.spills(cells):
            others |= {f"column_{n}": cell for n, cell in enumerate(cells, 1) if n > len(self.names) and cell}
        if self._state_column is not None:
            meta_cell = pool_table.read_meta(meta_cell)
        if isinstance(meta_cell, dict):
            return others | meta_cell
        return others if meta_cell in (None, "") else others | {"meta": meta_cell}
