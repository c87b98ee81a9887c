"""The plain text export of Web of Science."""

import re

from rispy.config import WOK_LIST_TYPE_TAGS, WOK_TAG_KEY_MAPPING

from ..references.fields import Fields, fields_of, take_as_ris
from ..references.reading import opens_with, reference_format
from ..references.tagged_lines import Dialect, Tags
from .format import Source

START = re.compile(r"(?<![^\r\n])(FN\s.{0,200}?[\r\n]\s*VR\s\d|PT\s[A-Z] *[\r\n]+[A-Z][A-Z0-9]\s)")
DIALECT = Dialect(
    "Web of Science's format",
    tagged_line=re.compile(r"([A-Z][A-Z0-9])(?:\s(.*))?"),
    first_tag="PT",
    last_tag="ER",
    listing_tags=(*WOK_LIST_TYPE_TAGS, "BE", "C1"),
    filler=re.compile(r"FN\s|VR\s|EF"),
)
TYPES = {"J": "JOUR", "B": "BOOK", "S": "SER", "C": "CPAPER", "P": "PAT"}
# Each of RIS's tags takes the first of these that a reference has.
SOURCES = {
    "TI": ("TI",),
    "AB": ("AB",),
    "AU": ("AF", "AU"),
    "T2": ("SO",),
    "J2": ("JI",),
    "PY": ("PY",),
    "VL": ("VL",),
    "IS": ("IS",),
    "SP": ("BP",),
    "EP": ("EP",),
    "SN": ("SN", "EI", "BN"),
    "AD": ("C1",),
    "LA": ("LA",),
    "PB": ("PU",),
    "DO": ("DI",),
    "AN": ("UT",),
}


def _recognises(source: Source) -> bool:
    return opens_with(source, START)


def _fields(tags: Tags) -> Fields:
    """The tags that RIS has no place for are kept under `web_of_science`, by rispy's names."""
    ris = {"TY": [TYPES.get("".join(tags.get("PT", [])), "GEN")]}
    ris |= take_as_ris(tags, SOURCES)
    ris["KW"] = [keyword for line in tags.pop("DE", []) for keyword in line.split("; ")]
    others = {WOK_TAG_KEY_MAPPING.get(tag, tag): values for tag, values in tags.items()}
    return fields_of(ris) | ({"web_of_science": others} if others else {})


WEB_OF_SCIENCE = reference_format(DIALECT, _recognises, _fields)
