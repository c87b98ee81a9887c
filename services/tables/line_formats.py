"""Text files that are neither tables nor plain lines: fastText's and RIS."""

import re
from collections.abc import Iterator
from typing import Any

import rispy

from ..errors import InvalidError
from .originals import ConvertedRecord

FASTTEXT_LABEL = re.compile(r"(?:^|\s+)__label__(\S+)")
RIS_OPENING = re.compile(r"^TY  - ", re.MULTILINE)
RIS_PREAMBLE_CHARS = 1000  # Some databases write a few lines about the export first.


def fasttext_records(lines: Iterator[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            labels = FASTTEXT_LABEL.findall(line)
            yield f"Line {number}", {"text": FASTTEXT_LABEL.sub("", line).strip(), "label": labels or None}


def is_ris(opening: str) -> bool:
    return bool(RIS_OPENING.search(opening, endpos=RIS_PREAMBLE_CHARS))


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
