"""JSON and JSON Lines to items."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

from ..errors import InvalidError, listed, quoted
from ..items import ITEM_FIELDS, PlacedItem
from ..limits import Limits
from .columns import Columns
from .file_summary import FileSummary
from .json_text import parse_json
from .label_studio_exports import FLAT_MARKS
from .options import TableOptions
from .originals import ConvertedRecord, pack_record
from .tool_imports import plain_records
from .tool_rows import Records
from .validation import validate_item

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


def read_json(text: IO[str], limits: Limits) -> tuple[dict[str, Any], Records]:
    """Read JSON or JSON Lines. Return the fields that stand beside `items`, if there are any, and the records."""
    bound = limits.max_json_bytes + 1
    every_line = iter(lambda: require_fits_in_memory(text.readline(bound), limits), "")
    lines = ((number, line) for number, line in enumerate(every_line, 1) if not line.isspace())
    number, line = next(lines)
    try:
        document = _parse(line, number)
    except InvalidError:
        document = _parse(require_fits_in_memory(line + text.read(bound), limits), number)
    following = next(lines, None)
    if isinstance(document, dict) and (following or not isinstance(document.get("items"), list)):
        rest = chain([following] if following else [], lines)
        return {}, chain([(f"Line {number}", document)], ((f"Line {n}", _parse(line, n)) for n, line in rest))
    if following or not isinstance(document, dict | list):
        detail = 'The JSON must be a list of items, one object a line, or {"items": [...]}.'
        raise InvalidError("invalid_json", detail)
    fields, records = (document, document.pop("items")) if isinstance(document, dict) else ({}, document)
    return fields, numbered(records)


def numbered(records: list[Any]) -> Records:
    return [(f"Row {index + 1} (items[{index}])", record) for index, record in enumerate(records)]


def record_items(records: Records, options: TableOptions, summary: FileSummary) -> Iterator[PlacedItem]:
    """Turn records into items. A record's keys are its columns, and may differ from those of the next."""
    flat = isinstance(records, list) and any(
        isinstance(record, dict) and record.keys() >= FLAT_MARKS for _, record in records
    )
    records, options = plain_records(records, options, summary.warnings, flat=flat)
    renamed, labels = options.names_columns, options.labels
    shapes: dict[tuple[str, ...], Columns] = {}
    labeled = False
    for place, record in records:
        if isinstance(record, str):
            record = {"text": record}
        if not isinstance(record, dict):
            detail = f'{place}: an item is an object, such as {{"text": "..."}}.'
            raise InvalidError("invalid_item", detail, place=place)
        summary.columns = summary.columns or list(record)
        if not renamed and "text" in record and record.keys() <= ITEM_FIELDS:
            item = validate_item(record, place, labels)
            item.original = pack_record(record, item.text, has_embedding=bool(item.embedding))
        else:
            names = tuple(record)
            if names not in shapes:
                shapes[names] = Columns(names, options, place)
            if not shapes[names].text:
                raise _without_text(record, shapes[names].missing[0][1], place)
            item = shapes[names].item(list(record.values()), place)
        if isinstance(record, ConvertedRecord):
            item.original = pack_record(record.source, item.text)
        labeled = labeled or item.label is not None
        yield place, item
    if shapes:
        fullest = max(shapes.values(), key=lambda columns: len(columns.roles) + len(columns.flags))
        fullest.missing = [named for named in fullest.missing if all(named in own.missing for own in shapes.values())]
        fullest.check(summary, has_labels=labeled)  # One record may lack a key, but some record must have it.


def _without_text(record: dict[str, Any], wanted: str, place: str) -> InvalidError:
    keys = list(record)
    detail = f"{place}: this record has no {quoted(wanted)}, only {listed(keys, 30) or 'nothing'}."
    detail += " Give it one, or name the texts' key with text_column."
    return InvalidError("column_not_found", detail, place=place, column=wanted, columns=keys, option="text_column")
