"""Open an upload in whichever format it has."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, Any

from ..errors import InvalidError, validate_request
from ..items import Arrival, PlacedItem, one_by_one
from ..settings import Settings
from . import line_formats
from .decoding import decoded, inflated, starts_with
from .delimited import bounded_lines, delimited_items
from .file_summary import FileSummary
from .json_items import read_json, record_items, require_fits_in_memory
from .options import TableOptions
from .parquet import PARQUET_MAGIC, parquet_items
from .pool_file import POOL_KEY, exported_items, take_pool_fields
from .workbook import ZIP_MAGIC, workbook_items

TABLE_TYPES = (".csv", ".tsv", "text/csv", "text/tab-separated-values")
TEXT_TYPES = (".txt", "text/plain")
JSON_OPENING = re.compile(r'\{|\[\s*[\]{"]')
PLACEHOLDER_OPENING = re.compile(r"\{\{?[\w .-]+\}|\[[^\W\d][\w .-]*\]")  # such as {name} or [sic]
TEXT_OPTIONS = ("delimiter", "quote", "encoding")
OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Upload:
    file: IO[bytes]
    name: str = ""
    media_type: str = ""

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    def has_type(self, types: tuple[str, ...]) -> bool:
        return self.suffix in types or self.media_type in types


@dataclass(frozen=True)
class Table:
    arrivals: Iterator[Arrival]  # These are read lazily.
    summary: FileSummary
    body_fields: dict[str, Any] = field(default_factory=dict)  # what a JSON body has beside its items

    @cached_property
    def items(self) -> Iterator[PlacedItem]:
        return one_by_one(self.arrivals)

    def with_first_item_read(self) -> "Table":
        """Read as far as the first item, by when an exported pool's own fields are known."""
        return replace(self, arrivals=chain(list(islice(self.arrivals, 1)), self.arrivals))


@contextmanager
def open_table(
    upload: Upload, options: TableOptions, settings: Settings, summary: FileSummary | None = None
) -> Iterator[Table]:
    """Pass a `summary` to keep what is learned even if the file is refused."""
    summary = summary or FileSummary()
    with inflated(upload.file, settings) as file:
        if starts_with(file, ZIP_MAGIC):
            summary.warnings.extend(options.warnings_of_unused("a workbook", *TEXT_OPTIONS))
            yield Table(workbook_items(file, options, settings, summary), summary)
        elif starts_with(file, PARQUET_MAGIC):
            summary.warnings.extend(options.warnings_of_unused("Parquet", *TEXT_OPTIONS, "header", "sheet"))
            yield Table(parquet_items(file, options, settings, summary), summary)
        elif starts_with(file, OFFICE_MAGIC):
            detail = "This is an old .xls file, or one with a password. Save it as XLSX without one, or as CSV."
            raise InvalidError("bad_workbook", detail)
        else:
            summary.warnings.extend(options.warnings_of_unused("no workbook", "sheet"))
            with decoded(file, options.encoding, summary.warnings) as text:
                yield _text_table(upload, text, options, settings, summary)


def _text_table(
    upload: Upload, text: IO[str], options: TableOptions, settings: Settings, summary: FileSummary
) -> Table:
    opening = text.read(2**16).lstrip()
    text.seek(0)
    if not opening:
        raise InvalidError("empty_upload", 'The upload is empty. Send {"items": [...]}, JSON Lines or CSV.')
    is_table = upload.has_type(TABLE_TYPES)
    if options.encoding is None and (
        opening[:8].count("\0") > 2 or (opening.count("\0") > max(len(opening) / 1000, 2) and not is_table)
    ):
        remedy = "Send CSV, JSON, XLSX or Parquet, or set encoding, such as utf-16-le."
        raise InvalidError("not_text", f"This is not text. {remedy}")
    if not options.delimiter and line_formats.FASTTEXT_LABEL.match(opening):
        lines = bounded_lines(text, settings)
        return Table(record_items(line_formats.fasttext_records(lines), options, summary), summary)
    if not options.delimiter and not is_table and line_formats.is_ris(opening):
        content = require_fits_in_memory(text.read(settings.max_json_bytes + 1), settings)
        return Table(record_items(line_formats.ris_records(content), options, summary), summary)
    if is_table:
        return Table(delimited_items(text, options, settings, summary, kind="table"), summary)
    is_text = upload.has_type(TEXT_TYPES)
    looks_like_json = JSON_OPENING.match(opening) if is_text else opening[0] in "{["
    looks_like_json = looks_like_json and not PLACEHOLDER_OPENING.match(opening)
    if options.delimiter == "none" or not (looks_like_json or "json" in upload.suffix or "json" in upload.media_type):
        return Table(delimited_items(text, options, settings, summary, kind="text" if is_text else "unknown"), summary)
    summary.warnings.extend(options.warnings_of_unused("JSON", "delimiter", "quote", "header"))
    fields, records = read_json(text, settings)
    if not isinstance(records, list):
        first = next(records := iter(records))
        records = chain([first], records)
        if POOL_KEY in first[1]:
            summary.pool_fields = take_pool_fields(first[1])
            columns = ("text_column", "label_column", "label_columns", "id_column", "ignore_column")
            summary.warnings.extend(options.warnings_of_unused("a pool's export", *columns))
            if summary.pool_fields.get("multi_label"):
                options = options.for_pool(multi_label=True)
            return Table(exported_items(records, options.labels), summary)
    if "multi_label" in fields:
        requested = validate_request(TableOptions, {"multi_label": fields["multi_label"]})
        options = options.for_pool(multi_label=bool(requested.multi_label))
    return Table(record_items(records, options, summary), summary, body_fields=fields)
