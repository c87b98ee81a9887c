"""The layouts in which a row has more than one nameless label: several label columns, or a column of annotators."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from ..errors import InvalidError
from ..items import LabelValue, as_list
from .label_cells import LabelReader, written_list
from .options import TableOptions
from .validation import validate_answer, validate_label

Record = dict[str, Any]
# Argilla's drafts and discarded responses are no answers.
NOT_SUBMITTED = ("draft", "discarded")


class AnswerColumns(ABC):
    def __init__(self, positions: list[int], labels: LabelReader) -> None:
        self.positions = positions
        self._labels = labels

    @abstractmethod
    def in_record(self, record: Record, cells: Sequence[Any], place: str) -> Record:
        """Return the record with the label or the `annotations` that the row's cells give."""

    def _own_cells(self, cells: Sequence[Any]) -> list[Any]:
        return [cells[index] if index < len(cells) else None for index in self.positions]

    def _read(self, cells: Sequence[Any], record: Record, place: str) -> list[LabelValue | None]:
        return [validate_label(cell, record.get("id"), place, self._labels) for cell in cells]


def _with_answers(record: Record, annotators: Sequence[Any], labels: Sequence[LabelValue | None], place: str) -> Record:
    pairs = zip(annotators, labels, strict=True)
    answers = [validate_answer(annotator, label, place) for annotator, label in pairs if label is not None]
    return record | {"annotations": answers or None}


class _OneAnswer(AnswerColumns):
    """The columns together hold one label, which is that of the row's annotator if it has one."""

    def in_record(self, record: Record, cells: Sequence[Any], place: str) -> Record:
        record = dict(record)
        given = self._own_cells(cells) or [record.pop("label", None)]  # Columns of 0 and 1 have been read by now.
        parts = [part for part in self._read(given, record, place) if part is not None]
        label = parts[0] if parts else None
        if len(parts) > 1:
            label = list(dict.fromkeys(name for part in parts for name in as_list(part)))
        if "annotator" not in record:
            return record | {"label": label}
        annotator = record.pop("annotator")
        return _with_answers(record, [annotator], [label], place)


class _ColumnPerAnnotator(AnswerColumns):
    def __init__(self, positions: list[int], labels: LabelReader, names: Sequence[str]) -> None:
        super().__init__(positions, labels)
        headers = [names[index].strip() for index in positions]
        self._annotators = [
            header if header and headers.count(header) == 1 else f"{header or 'column'}_{index + 1}"
            for index, header in zip(positions, headers, strict=True)
        ]

    def in_record(self, record: Record, cells: Sequence[Any], place: str) -> Record:
        return _with_answers(record, self._annotators, self._read(self._own_cells(cells), record, place), place)


class _ArgillaResponses(AnswerColumns):
    """Argilla's flat export has lists side by side: the responses, their users and perhaps their statuses."""

    def in_record(self, record: Record, cells: Sequence[Any], place: str) -> Record:
        responses, users, *statuses = map(_as_entries, self._own_cells(cells))
        if any(len(own) != len(responses) for own in (users, *statuses)):
            detail = f"{place}: the responses and their users must be lists of one length."
            raise InvalidError("invalid_item", detail, place=place)
        for listed in statuses:
            responses = [
                None if status in NOT_SUBMITTED else own for own, status in zip(responses, listed, strict=True)
            ]
        return _with_answers(record, users, self._read(responses, record, place), place)


def _as_entries(cell: Any) -> list[Any]:
    """A CSV file holds a list as text."""
    if cell is None or cell == "":
        return []
    entries = written_list(cell) if isinstance(cell, str) else cell
    return entries if isinstance(entries, list) else [cell]


def answer_columns(names: Sequence[str], positions: list[int], options: TableOptions) -> AnswerColumns | None:
    """`positions` are those of the label columns. Return None if a row has just one plain label."""
    if len(options.label_column) > 1 and not options.multi_label:
        if options.annotator_column:
            detail = "Several of label_column say that each column is an annotator's, so name no annotator_column."
            raise InvalidError("invalid_request", f"{detail} For several labels a text, set multi_label=true.")
        return _ColumnPerAnnotator(positions, options.labels, names)
    if options.annotator_column or len(positions) > 1:
        return _OneAnswer(positions, options.labels)
    if positions and (name := names[positions[0]]).endswith(".responses") and f"{name}.users" in names:
        beside = [names.index(own) for own in (f"{name}.users", f"{name}.status") if own in names]
        return _ArgillaResponses([*positions, *beside], options.labels)
    return None
