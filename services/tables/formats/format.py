"""What a format is given, and what it gives back."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, Any

from ...errors import InvalidError
from ...items import Arrival, PlacedItem, one_by_one
from ...limits import Limits
from ..decoding import decoded
from ..file_summary import FileSummary
from ..options import TableOptions

TABLE_TYPES = (".csv", ".tsv", "text/csv", "text/tab-separated-values")
TEXT_TYPES = (".txt", "text/plain")
TEXT_OPTIONS = ("delimiter", "quote", "encoding")
OPENING_CHARS = 2**16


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


@dataclass(frozen=True)
class Source:
    """An upload that is being read. Its bytes are decoded when a format first asks for `text` or `opening`."""

    upload: Upload
    options: TableOptions
    limits: Limits
    summary: FileSummary
    exits: ExitStack  # What is entered here stays open until the table is closed.
    formats: tuple["Format", ...]  # that it may have

    def read(self) -> Table:
        found = next(candidate for candidate in self.formats if candidate.recognises(self))
        self.summary.warnings.extend(self.options.warnings_of_unused(found.name, *found.unused_options))
        return found.read(self)

    @property
    def file(self) -> IO[bytes]:
        return self.upload.file

    @cached_property
    def text(self) -> IO[str]:
        self.summary.warnings.extend(self.options.warnings_of_unused("no workbook", "sheet"))
        return self.exits.enter_context(decoded(self.file, self.options.encoding, self.summary.warnings))

    @cached_property
    def opening(self) -> str:
        """The start of the text, which is never blank."""
        opening = self.text.read(OPENING_CHARS).lstrip()
        self.text.seek(0)
        if not opening:
            raise InvalidError("empty_upload", 'The upload is empty. Send {"items": [...]}, JSON Lines or CSV.')
        starts_with_nuls = opening[:8].count("\0") > 2
        has_many_nuls = opening.count("\0") > max(len(opening) / 1000, 2) and not self.upload.has_type(TABLE_TYPES)
        if self.options.encoding is None and (starts_with_nuls or has_many_nuls):
            remedy = "Send CSV, JSON, XLSX or Parquet, or set encoding, such as utf-16-le."
            raise InvalidError("not_text", f"This is not text. {remedy}")
        return opening


@dataclass(frozen=True)
class Format:
    name: str  # as it stands in "This is ..."
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Table]
    unused_options: tuple[str, ...] = ()  # A request that gives one of these gets a warning.
