"""JSON and JSON Lines to items."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import IO, Any

from ..errors import InvalidError, listed, quoted
from ..items import ITEM_FIELDS, Arrival, Item, PlainItems
from ..limits import Limits
from .columns import Columns
from .file_summary import FIRST_ROWS, FileSummary
from .json_text import parse_json, parse_line
from .options import TableOptions
from .originals import ConvertedRecord, join_rows, pack_record
from .runs import LEAST_RUN_ROWS, in_runs, plain_items
from .tools.label_studio_exports import FLAT_MARKS
from .tools.tool_imports import plain_records
from .tools.tool_rows import Records
from .validation import validate_item

MOST_KEYS_NOTED = 100

_parse = partial(parse_json, nan_is_null=True)


def require_fits_in_memory(text: str, limits: Limits) -> str:
    """Return `text` if it may be parsed. Read it with a bound of one character more than the limit."""
    remedy = "Upload the items as a pool in JSON Lines or CSV, which are read as a stream."
    if len(text) > limits.max_json_bytes:
        raise limits.refusal("max_json_bytes", "This JSON is too large to hold in memory", remedy)
    # Parsed, a small number takes thirty times its bytes.
    if len(text) > limits.max_json_values and text.count(",") >= limits.max_json_values:
        raise limits.refusal("max_json_values", "By its commas, this JSON has too many values for memory", remedy)
    return text


def _filled_lines(text: IO[str], limits: Limits) -> Iterator[tuple[int, str]]:
    surely_fits = min(limits.max_json_bytes, limits.max_json_values)
    for number, line in enumerate(iter(partial(text.readline, limits.max_json_bytes + 1), ""), 1):
        if len(line) > surely_fits:
            require_fits_in_memory(line, limits)
        if not line.isspace():
            yield number, line


def read_json(text: IO[str], limits: Limits) -> tuple[dict[str, Any], Records]:
    """Read JSON or JSON Lines. Return the fields that stand beside `items`, if there are any, and the records."""
    bound = limits.max_json_bytes + 1
    lines = _filled_lines(text, limits)
    number, line = next(lines)
    try:
        document = _parse(line, number)
    except InvalidError:
        document = _parse(require_fits_in_memory(line + text.read(bound), limits), number)
    following = next(lines, None)
    if isinstance(document, dict) and (following or not isinstance(document.get("items"), list)):
        rest = chain([following] if following else [], lines)
        return {}, chain([(f"Line {number}", document)], ((f"Line {n}", parse_line(line, n)) for n, line in rest))
    if following or not isinstance(document, dict | list):
        detail = 'The JSON must be a list of items, one object a line, or {"items": [...]}.'
        raise InvalidError("invalid_json", detail)
    fields, records = (document, document.pop("items")) if isinstance(document, dict) else ({}, document)
    return fields, numbered(records)


def numbered(records: list[Any]) -> Records:
    return [(f"Row {index + 1} (items[{index}])", record) for index, record in enumerate(records)]


def record_items(records: Records, options: TableOptions, summary: FileSummary) -> Iterator[Arrival]:
    """Turn records into items. A record's keys are its columns, and may differ from those of the next."""
    flat = isinstance(records, list) and any(
        isinstance(record, dict) and record.keys() >= FLAT_MARKS for _, record in records
    )
    records, options = plain_records(records, options, summary.warnings, flat=flat)
    reader = _RecordReader(options, summary)
    runs = in_runs(records, shape_of=_keys, cells_of=dict.values)
    for run in runs:
        try:
            if plain := reader.plain_items(run):
                yield plain
            else:
                yield from ((place, reader.item(record, place)) for place, record in run)
        except InvalidError as refusal:
            if refusal.code == "column_not_found":
                summary.first_rows = _first_rows(chain(run, chain.from_iterable(runs)), summary.columns)
            raise
    reader.check_columns()


def _first_rows(records: Records, names: Sequence[str]) -> list[list[Any]]:
    rows = []
    with suppress(InvalidError):  # The missing column is the fault to report.
        for _, record in islice(records, FIRST_ROWS):
            if isinstance(record, dict):
                rows.append([record.get(name) for name in names])
    return rows


def _keys(record: Any) -> tuple[str, ...] | None:
    return tuple(record) if type(record) is dict else None


class _RecordReader:
    def __init__(self, options: TableOptions, summary: FileSummary) -> None:
        self._options, self._summary = options, summary
        self._is_renamed, self._labels = options.names_columns, options.labels
        self._shapes: dict[tuple[str, ...], Columns] = {}  # of the records that are not spelled as items
        self._has_labels = False
        self._keys: dict[str, None] = {}

    def item(self, record: Any, place: str) -> Item:
        if isinstance(record, str):
            record = {"text": record}
        if not isinstance(record, dict):
            detail = f'{place}: an item is an object, such as {{"text": "..."}}.'
            raise InvalidError("invalid_item", detail, place=place)
        self._note_keys(record)
        if self._is_spelled_as_item(record):
            item = validate_item(record, place, self._labels)
            item.original = pack_record(record, item.text, has_embedding=bool(item.embedding))
        else:
            item = self._columns_of(record, place).item(list(record.values()), place)
        if isinstance(record, ConvertedRecord):
            item.original = join_rows(pack_record(source, item.text) for source in record.sources)
        self._has_labels = self._has_labels or item.label is not None or bool(item.annotations)
        return item

    def plain_items(self, run: list[tuple[str, Any]]) -> PlainItems | None:
        if len(run) < LEAST_RUN_ROWS:
            return None
        places, records = zip(*run, strict=True)
        plain = plain_items(self._columns_of(records[0], places[0]), places, list(map(dict.values, records)))
        if plain and not self._has_labels:
            self._has_labels = any(label is not None for label in plain.labels)
        return plain

    def check_columns(self) -> None:
        """One record may lack a key, but some record must have it."""
        if shapes := self._shapes.values():
            fullest = max(shapes, key=lambda columns: len(columns.roles) + len(columns.flags))
            fullest.missing = [named for named in fullest.missing if all(named in own.missing for own in shapes)]
            fullest.check(self._summary, has_labels=self._has_labels)

    def _note_keys(self, record: dict[str, Any]) -> None:
        """The first record may lack a key that others have, such as the label's."""
        if len(self._keys) < MOST_KEYS_NOTED and not record.keys() <= self._keys.keys():
            self._keys |= dict.fromkeys(record)
            self._summary.columns = list(self._keys)

    def _is_spelled_as_item(self, record: dict[str, Any]) -> bool:
        return not self._is_renamed and "text" in record and record.keys() <= ITEM_FIELDS

    def _columns_of(self, record: dict[str, Any], place: str) -> Columns:
        names = tuple(record)
        columns = self._shapes.get(names) or Columns(names, self._options, place)
        if not columns.text:
            raise _without_text(record, columns.missing[0][1], place)
        if not self._is_spelled_as_item(record):
            self._shapes[names] = columns
        return columns


def _without_text(record: dict[str, Any], wanted: str, place: str) -> InvalidError:
    keys = list(record)
    detail = f"{place}: this record has no {quoted(wanted)}, only {listed(keys, 30) or 'nothing'}."
    detail += " Give it one, or name the texts' key with text_column."
    return InvalidError("column_not_found", detail, place=place, column=wanted, columns=keys, option="text_column")
