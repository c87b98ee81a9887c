"""Open an upload in whichever format it has."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any

from entropick.services.errors import InvalidError, Notice
from entropick.services.items import Arrival
from entropick.services.settings import Settings
from entropick.services.tables.decoding import decoded, inflated
from entropick.services.tables.delimited import delimited_items
from entropick.services.tables.findings import Findings
from entropick.services.tables.json_items import read_json, record_items
from entropick.services.tables.options import TableOptions


@dataclass(frozen=True)
class Upload:
    file: IO[bytes]
    name: str = ""
    media_type: str = ""

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix


@dataclass(frozen=True)
class Table:
    fields: dict[str, Any]  # what a JSON body has beside its items
    items: Iterator[tuple[str, Arrival]]  # read lazily, each with its place in the upload
    notices: list[Notice]  # complete once the items are read


@contextmanager
def open_table(
    upload: Upload, options: TableOptions, settings: Settings, findings: Findings | None = None
) -> Iterator[Table]:
    notices = Findings() if findings is None else findings
    with inflated(upload.file, settings.max_body_bytes) as file, decoded(file, options.encoding, notices) as text:
        opening = text.read(2**16).lstrip()[:1]
        text.seek(0)
        if not opening:
            raise InvalidError("empty_upload", 'The upload is empty. Send {"items": [...]}, JSON Lines or CSV.')
        if _is_json(upload, opening):
            fields, records = read_json(text)
            yield Table(fields, record_items(records, options, notices), notices)
        else:
            yield Table({}, delimited_items(text, options, notices), notices)


def _is_json(upload: Upload, opening: str) -> bool:
    if upload.suffix in (".csv", ".tsv") or upload.media_type in ("text/csv", "text/tab-separated-values"):
        return False
    return opening in "{[" or "json" in upload.suffix or "json" in upload.media_type
