"""Write items as RIS, with their decisions."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..writing import Contents, Download, FileOptions
from .decisions import MODEL_KEYWORD, PERSON_KEYWORD, without_decisions, written_decision
from .fields import ABSTRACTS, FIELD_OF_TAG, TITLES, TYPE, UNKNOWN_TAGS, Fields, fields_in_meta, text_of, values_of

TAG_OF_FIELD = {name: tag for tag, name in FIELD_OF_TAG.items()}
TAG = re.compile("[A-Z][A-Z0-9]")
FIRST_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\s*[\r\n]\s*")


def as_ris(contents: Contents, _options: FileOptions) -> Download:
    """The records are those of a pool's export. For an empty pool, that has one without a text."""
    return Download("ris", (_reference(record) for record in contents.records if "text" in record))


def _reference(record: Mapping[str, Any]) -> bytes:
    fields = _fields(record)
    keywords, notes = written_decision(record)
    own_keywords, own_notes = values_of(fields.pop("keywords", None)), values_of(fields.pop("notes", None))
    fields["keywords"] = [word for word in own_keywords if not word.startswith((PERSON_KEYWORD, MODEL_KEYWORD))]
    fields["keywords"] += keywords
    fields["notes"] = [without_decisions(_on_one_line(note)) for note in own_notes] + notes
    kind = next(iter(values_of(fields.pop(TYPE, None))), "GEN")
    lines = [("TY", kind), *_tagged_values(fields), ("ER", "")]
    content = "".join(f"{tag}  - {_on_one_line(value)}\r\n" for tag, value in lines)
    return f"{content}\r\n".encode(errors="backslashreplace")


def _fields(record: Mapping[str, Any]) -> Fields:
    """An item that is no reference gives only its text. One that was edited has lost its original, but has meta."""
    meta = record.get("meta") or {}
    original = (record.get("original") or {}).get("record", {})
    fields = original | fields_in_meta(meta) if TYPE in meta or TYPE in original else {}
    if text_of(fields) == record["text"]:
        return fields
    # Where the title ended is no longer known.
    parts = FIRST_SENTENCE_END.split(record["text"].strip(), maxsplit=1)
    others = {name: value for name, value in fields.items() if name not in TITLES + ABSTRACTS}
    return dict(zip(("title", "abstract"), parts, strict=False)) | others


def _tagged_values(fields: Fields) -> Iterator[tuple[str, str]]:
    for name, field in fields.items():
        if name in TAG_OF_FIELD:
            yield from ((TAG_OF_FIELD[name], value) for value in values_of(field))
        elif name == UNKNOWN_TAGS and isinstance(field, dict):
            for tag, values in field.items():
                if TAG.fullmatch(tag) and tag not in FIELD_OF_TAG and tag != "ER":
                    yield from ((tag, value) for value in values_of(values))


def _on_one_line(value: str) -> str:
    """After a line break, a user's text could pass for a tag."""
    return " ".join(value.splitlines())
