"""Open an upload in whichever format it has."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePath
from typing import IO, Any

from ..errors import InvalidError, validate_request
from ..items import PlacedItem
from ..settings import Settings
from .decoding import decoded, inflated, starts_with
from .delimited import delimited_items
from .findings import Findings
from .json_items import read_json, record_items
from .options import TableOptions
from .parquet import PARQUET_MAGIC, parquet_items
from .pool_file import POOL_KEY, exported_items, take_pool_fields
from .workbook import ZIP_MAGIC, workbook_items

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
    items: Iterator[PlacedItem]  # These are read lazily.
    warnings: Findings  # These are complete once the items have been read.
    body_fields: dict[str, Any] = field(default_factory=dict)  # what a JSON body has beside its items
    exported_fields: dict[str, Any] = field(default_factory=dict)  # those of the pool that it was exported from


@contextmanager
def open_table(
    upload: Upload, options: TableOptions, settings: Settings, findings: Findings | None = None
) -> Iterator[Table]:
    notices = Findings() if findings is None else findings
    with inflated(upload.file, settings) as file:
        if starts_with(file, ZIP_MAGIC):
            yield Table(workbook_items(file, options, settings, notices), notices)
        elif starts_with(file, PARQUET_MAGIC):
            yield Table(parquet_items(file, options, settings, notices), notices)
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
        return Table(delimited_items(text, options, settings, notices, kind="table"), notices)
    is_text = upload.says(TEXT_TYPES)
    looks_like_json = JSON_OPENING.match(opening) if is_text else opening[0] in "{["
    if options.delimiter == "none" or not (looks_like_json or "json" in upload.suffix or "json" in upload.media_type):
        return Table(delimited_items(text, options, settings, notices, kind="text" if is_text else "unknown"), notices)
    fields, records = read_json(text, settings)
    if not isinstance(records, list):
        first = next(records := iter(records))
        records = chain([first], records)
        if POOL_KEY in first[1]:
            exported = take_pool_fields(first[1])
            if exported.get("multi_label"):
                options = options.for_pool(multi_label=True)
            return Table(exported_items(records, options.labels), notices, exported_fields=exported)
    if "multi_label" in fields:
        options = options.for_pool(
            multi_label=validate_request(TableOptions, {"multi_label": fields["multi_label"]}).multi_label or False
        )
    return Table(record_items(records, options, notices), notices, body_fields=fields)
