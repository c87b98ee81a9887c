"""Write records as a file."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, Self

import orjson
from pydantic import BaseModel, Field

from ..errors import InvalidError, quoted
from .grids.formulas import FormulaGuard

DATA_SUFFIX = re.compile(r"\.(csv|tsv|txt|jsonl?|ndjson|xlsx|parquet|ris|nbib|zip)(\.gz)?$", re.IGNORECASE)
STEM_BYTES, ENDING_BYTES = 150, 60  # File systems take 255 bytes in a name.
WORKBOOK_BLOCK = 2**14
Records = Iterable[Mapping[str, Any]]
_JSON_ENCODER = json.JSONEncoder(ensure_ascii=False)


class FileOptions(BaseModel):
    format: str
    original: bool = Field(default=False, description="Each record as it was uploaded, with all its columns or keys.")
    exact: bool = Field(
        default=False,
        description="Write a CSV for a program, with no byte-order mark and no apostrophe before a cell that looks "
        "like a formula. Do not open it in a spreadsheet.",
    )

    @property
    def escapes(self) -> bool:
        return self.format == "csv" and not self.exact


@dataclass(frozen=True)
class Contents:
    """What a file is to hold, in any format. The records can be read once."""

    records: Records
    columns: Sequence[str] = ()
    classes: Sequence[str] = ()
    # These are as in `as_table`.
    for_excel: bool = False
    is_marked: bool = False
    has_header: bool = True


@dataclass(frozen=True)
class Download:
    suffix: str
    chunks: Iterator[bytes]
    stem: str = "download"
    guard: FormulaGuard | None = None  # It has counted the cells that it changed once the chunks are read.

    def named(self, name: str, *endings: str | None) -> Self:
        """A long name is cut before the endings join it, because those tell the download from the upload."""
        parts = [file_stem(name) or "download", *(_harmless(ending, ENDING_BYTES) for ending in endings if ending)]
        return replace(self, stem="-".join(filter(None, parts)))


def file_stem(name: str) -> str:
    return _harmless(DATA_SUFFIX.sub("", name), STEM_BYTES)


def _harmless(name: str, most_bytes: int) -> str:
    """Keep only what is safe in a header and in a file's name: letters with their marks, digits and a few signs."""
    composed = unicodedata.normalize("NFC", name)
    kept = "".join(char if char in "_.()-" or unicodedata.category(char)[0] in "LMN" else " " for char in composed)
    words = " ".join(kept.split()).lstrip(" .-")
    return words.encode()[:most_bytes].decode(errors="ignore").rstrip(" .")


def _encoded(line: str) -> bytes:
    return line.encode(errors="backslashreplace")  # That spells a lone surrogate as JSON does.


def as_jsonl(records: Records) -> Download:
    return Download("jsonl", map(_json_line, records))


def _json_line(record: Mapping[str, Any]) -> bytes:
    """orjson is several times as quick. Its indented form of a flat record, on one line, has the usual spaces."""
    try:
        fields = orjson.dumps(record, option=orjson.OPT_INDENT_2)[4:-2].replace(b",\n ", b",")
        if b"\n" not in fields:
            return b"{%b}\n" % fields
    except orjson.JSONEncodeError:  # It takes no huge integers and no lone surrogates.
        pass
    return _encoded(_JSON_ENCODER.encode(record) + "\n")


def as_json_list(records: Records) -> Download:
    entries = ((b"," if number else b"") + line for number, line in enumerate(as_jsonl(records).chunks))
    return Download("json", chain([b"[\n"], entries, [b"]\n"]))


def as_table(
    records: Records,
    columns: Sequence[str],
    options: FileOptions,
    *,
    for_excel: bool = False,
    is_marked: bool = False,
    has_header: bool = True,
) -> Download:
    """Excel needs a byte-order mark to read CSV as UTF-8. A marked file is unescaped when it is uploaded."""
    body = ([_as_cell(record.get(name)) for name in columns] for record in records)
    rows: Iterable[Sequence[Any]] = chain([columns] * has_header, body)
    if options.format == "xlsx":
        return _as_workbook(rows)
    guard = None if options.exact else FormulaGuard(is_marked=is_marked)
    if guard:
        rows = (list(map(guard.escaped, row)) for row in rows)
    line_of = csv.writer(SimpleNamespace(write=str)).writerow  # It returns what `write` returns.
    lines = chain(["\ufeff"] * (for_excel and not options.exact), map(line_of, rows))
    return Download("csv", map(_encoded, lines), guard=guard)


def with_meta_columns(
    records: Records, columns: Sequence[str], meta_keys: Sequence[str]
) -> tuple[Iterator[dict[str, Any]], list[str]]:
    """Add a column for each key of the records' `meta`. One that is named like ours gets `meta_` in front."""
    column_of_key: dict[str, str] = {}
    for key in meta_keys:
        name = key
        while name.strip().casefold() in columns or (name != key and name in (*meta_keys, *column_of_key.values())):
            name = f"meta_{name}"
        column_of_key[key] = name

    def flattened(record: Mapping[str, Any]) -> dict[str, Any]:
        meta = record["meta"] or {}
        return {**record, **{name: _as_json(meta.get(key)) for key, name in column_of_key.items()}}

    return map(flattened, records), [*columns, *column_of_key.values()]


def _as_cell(value: Any) -> Any:
    return _as_json(value) if isinstance(value, list | dict) else value


def _as_json(value: Any) -> Any:
    return _JSON_ENCODER.encode(value) if isinstance(value, dict | list | bool) else value


def _as_workbook(rows: Iterable[Sequence[Any]]) -> Download:
    """The file is written now, so that a refusal comes before the answer has begun."""
    from xlsxwriter import Workbook

    with TemporaryDirectory() as folder:
        path = Path(folder, "table.xlsx")
        with Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as workbook:
            sheet, as_text = workbook.add_worksheet(), workbook.add_format({"num_format": "@"})
            for number, row in enumerate(rows):
                for index, cell in enumerate(row):
                    if cell not in (None, "") and sheet.write_string(number, index, str(cell), as_text):
                        detail = f"Row {number + 1}, column {index + 1}, {quoted(cell)}, does not fit a workbook."
                        limits = "That holds 1,048,576 rows, and 32,767 characters in a cell."
                        params = {"row": number + 1, "column": index + 1, "cell": cell}
                        raise InvalidError("too_large_for_xlsx", f"{detail} {limits} Export csv or jsonl.", **params)
        file = path.open("rb")  # An open file outlasts its folder.

    def blocks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(WORKBOOK_BLOCK), b"")

    return Download("xlsx", blocks())
