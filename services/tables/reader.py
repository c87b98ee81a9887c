"""Open an upload in whichever format it has."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePath
from typing import IO, Any

from entropick.services.errors import InvalidError, Notice
from entropick.services.items import Arrival
from entropick.services.settings import Settings
from entropick.services.tables.decoding import decoded, inflated, starts_with
from entropick.services.tables.delimited import delimited_items
from entropick.services.tables.findings import Findings
from entropick.services.tables.json_items import read_json, record_items
from entropick.services.tables.options import TableOptions
from entropick.services.tables.parquet import PARQUET_MAGIC, parquet_items
from entropick.services.tables.pool_file import POOL_KEY, exported_items, take_pool_fields
from entropick.services.tables.workbook import ZIP_MAGIC, workbook_items

TABLE_TYPES = (".csv", ".tsv", "text/csv", "text/tab-separated-values")
TEXT_TYPES = (".txt", "text/plain")
JSON_OPENING = re.compile(r'\{|\[\s*[\]{"]')
OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Upload:
    file: IO[bytes]
    name: str = ""
    media_type: str = ""

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    def says(self, types: tuple[str, ...]) -> bool:
        return self.suffix in types or self.media_type in types


@dataclass(frozen=True)
class Table:
    fields: dict[str, Any]  # what a JSON body has beside its items
    items: Iterator[tuple[str, Arrival]]  # read lazily, each with its place in the upload
    notices: list[Notice]  # complete once the items are read
    origin: dict[str, Any] = field(default_factory=dict)  # the fields of the pool that it was exported from


@contextmanager
def open_table(
    upload: Upload, options: TableOptions, settings: Settings, findings: Findings | None = None
) -> Iterator[Table]:
    notices = Findings() if findings is None else findings
    with inflated(upload.file, settings) as file:
        if starts_with(file, ZIP_MAGIC):
            yield Table({}, workbook_items(file, options, settings, notices), notices)
        elif starts_with(file, PARQUET_MAGIC):
            yield Table({}, parquet_items(file, options, settings, notices), notices)
        elif starts_with(file, OFFICE_MAGIC):
            detail = "This is an old .xls file, or one with a password. Save it as XLSX without one, or as CSV."
            raise InvalidError("bad_workbook", detail)
        else:
            with decoded(file, options.encoding, notices) as text:
                yield _text_table(upload, text, options, settings, notices)


def _text_table(upload: Upload, text: IO[str], options: TableOptions, settings: Settings, notices: Findings) -> Table:
    opening = text.read(2**16).lstrip()
    text.seek(0)
    if not opening:
        raise InvalidError("empty_upload", 'The upload is empty. Send {"items": [...]}, JSON Lines or CSV.')
    is_table = upload.says(TABLE_TYPES)
    if options.encoding is None and (
        opening[:8].count("\0") > 2 or (opening.count("\0") > max(len(opening) / 1000, 2) and not is_table)
    ):
        remedy = "Send CSV, JSON, XLSX or Parquet, or set encoding, such as utf-16-le."
        raise InvalidError("bad_encoding", f"This does not look like text. {remedy}")
    if is_table:
        return Table({}, delimited_items(text, options, settings, notices, kind="table"), notices)
    is_text = upload.says(TEXT_TYPES)
    looks_like_json = JSON_OPENING.match(opening) if is_text else opening[0] in "{["
    if options.delimiter == "none" or not (looks_like_json or "json" in upload.suffix or "json" in upload.media_type):
        return Table(
            {}, delimited_items(text, options, settings, notices, kind="text" if is_text else "unknown"), notices
        )
    fields, records = read_json(text, settings)
    if not isinstance(records, list):
        first = next(records := iter(records))
        records = chain([first], records)
        if POOL_KEY in first[1]:
            return Table({}, exported_items(records), notices, take_pool_fields(first[1]))
    return Table(fields, record_items(records, options, notices), notices)
