"""RIS, which reference managers and most databases of papers write."""

import re
from typing import Any

import rispy

from ...errors import InvalidError
from ..json_items import record_items, require_fits_in_memory
from ..originals import ConvertedRecord
from .format import TABLE_TYPES, Format, Source, Table

RIS_OPENING = re.compile(r"^TY  - ", re.MULTILINE)
RIS_PREAMBLE_CHARS = 1000  # Some databases write a few lines about the export first.


def _recognises(source: Source) -> bool:
    is_table = source.options.delimiter or source.upload.has_type(TABLE_TYPES)
    return bool(RIS_OPENING.search(source.opening, endpos=RIS_PREAMBLE_CHARS)) and not is_table


def _read(source: Source) -> Table:
    content = require_fits_in_memory(source.text.read(source.limits.max_json_bytes + 1), source.limits)
    return Table(record_items(ris_records(content), source.options, source.summary), source.summary)


def ris_records(content: str) -> list[tuple[str, dict[str, Any]]]:
    """A text is a reference's title and abstract. Its `id` often repeats, so that goes to meta as `ris_id`."""
    content = content.replace("\r\n", "\n").replace("\r", "\n")
    try:
        references = rispy.loads(content)
    except (rispy.parser.ParseError, OSError, KeyError):
        references = []
    if len(references) != len(RIS_OPENING.findall(content)):
        detail = "This looks like RIS, and not every reference runs from a line 'TY  - ' to a line 'ER  - '."
        raise InvalidError("bad_ris", f"{detail} Export it again, or set delimiter=none for a text a line.")

    def record_of(reference: dict[str, Any]) -> ConvertedRecord:
        title = reference.get("title") or reference.get("primary_title")
        abstract = reference.get("abstract") or reference.get("notes_abstract")
        fields = {f"ris_{name}" if name in ("id", "label") else name: value for name, value in reference.items()}
        meta = {name: value for name, value in fields.items() if value not in (title, abstract)}
        return ConvertedRecord({"text": " ".join(filter(None, (title, abstract))), "meta": meta}, source=reference)

    return [(f"Reference {number}", record_of(reference)) for number, reference in enumerate(references, 1)]


RIS = Format("RIS", _recognises, _read)
