"""Write records as the lines of a file."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

# Spreadsheets in some languages take the full-width signs too.
FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
SIGNED_NUMBER = re.compile("[+-][0-9]+")  # such as the label -1

Records = Iterable[Mapping[str, Any]]


@dataclass(frozen=True)
class Download:
    suffix: str
    lines: Iterator[str]
    stem: str = "download"

    def named(self, stem: str) -> Self:
        return replace(self, stem=stem)


def as_jsonl(records: Records) -> Download:
    return Download("jsonl", (json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def as_json_list(records: Records) -> Download:
    entries = (("," if number else "") + line for number, line in enumerate(as_jsonl(records).lines))
    return Download("json", chain(["[\n"], entries, ["]\n"]))


def as_csv(records: Records, columns: Sequence[str], *, byte_order_mark: bool = False) -> Download:
    """Write CSV. Excel needs the byte-order mark to read it as UTF-8."""
    header = ("\ufeff" if byte_order_mark else "") + _csv_line(columns)
    rows = (_csv_line([_as_cell(record[name]) for name in columns]) for record in records)
    return Download("csv", chain([header], rows))


def as_csv_with_meta(
    records: Records, columns: Sequence[str], meta_keys: Sequence[str], *, byte_order_mark: bool
) -> Download:
    """Give each key of the records' `meta` a column too. One that is named like ours gets `meta_` in front."""
    column_of_key: dict[str, str] = {}
    for key in meta_keys:
        name = key
        while name.strip().casefold() in columns or (name != key and name in (*meta_keys, *column_of_key.values())):
            name = f"meta_{name}"
        column_of_key[key] = name

    def flattened(record: Mapping[str, Any]) -> dict[str, Any]:
        meta = record["meta"] or {}
        return {**record, **{name: _as_json(meta.get(key)) for key, name in column_of_key.items()}}

    return as_csv(map(flattened, records), [*columns, *column_of_key.values()], byte_order_mark=byte_order_mark)


def _as_cell(value: Any) -> Any:
    return _as_json(value) if isinstance(value, list) else value


def _as_json(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | bool) else value


def _csv_line(cells: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_never_a_formula, cells))
    return line.getvalue()


def _never_a_formula(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe in front makes it text."""
    if isinstance(cell, str) and FORMULA_START.match(cell) and not SIGNED_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell
