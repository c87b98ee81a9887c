"""The formats that the export routes offer. A new one is a function that writes `Contents`, and a line in `FORMATS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from ..items import Name
from .references.ris_writing import as_ris
from .tools import tool_exports
from .writing import Contents, Download, FileOptions, Records, as_jsonl, as_table


@dataclass(frozen=True)
class Format:
    """`write` runs before the answer begins, so it may refuse. The chunks that it returns are read afterwards."""

    write: Callable[[Contents, FileOptions], Download]
    is_table: bool = False  # It needs `columns`.
    only_for_picks: bool = False
    is_for_references: bool = False  # It gets whole records, as a pool's export has them, with today's labels.


def _table(contents: Contents, options: FileOptions) -> Download:
    layout = {"for_excel": contents.for_excel, "is_marked": contents.is_marked, "has_header": contents.has_header}
    return as_table(contents.records, contents.columns, options, **layout)


def _json_lines(contents: Contents, _options: FileOptions) -> Download:
    return as_jsonl(contents.records)


FORMATS = {
    "csv": Format(_table, is_table=True),
    "jsonl": Format(_json_lines),
    "xlsx": Format(_table, is_table=True),
    "ris": Format(as_ris, is_for_references=True),
    "label-studio": Format(tool_exports.label_studio, only_for_picks=True),
    "doccano": Format(tool_exports.doccano, only_for_picks=True),
    "argilla": Format(tool_exports.argilla, only_for_picks=True),
    "prodigy": Format(tool_exports.prodigy, only_for_picks=True),
}

if TYPE_CHECKING:
    JobFormat = str
    PoolFormat = str
else:
    JobFormat = Literal[tuple(FORMATS)]
    PoolFormat = Literal[tuple(name for name, each in FORMATS.items() if not each.only_for_picks)]


class ExportOptions(FileOptions):
    current: bool = False
    label: Name | None = Field(default=None, description="Keep only the items whose label is this class, or holds it.")
    count_escapes: bool = Field(
        default=False,
        description="Write even a CSV of over 4 MB whole before answering, so that the header Entropick-Warnings "
        "counts all the cells that got an apostrophe.",
    )

    @property
    def is_table(self) -> bool:
        return FORMATS[self.format].is_table

    @property
    def is_for_references(self) -> bool:
        return FORMATS[self.format].is_for_references

    @model_validator(mode="after")
    def _has_what_its_format_needs(self) -> Self:
        if self.is_for_references:  # Its file always has both the uploaded fields and today's labels.
            self.original, self.current = False, True
        return self


def write(contents: Contents, options: FileOptions) -> Download:
    return FORMATS[options.format].write(contents, options)


def write_records(records: Records, columns: Sequence[str], options: FileOptions) -> Download:
    return write(Contents(records, columns), options)
