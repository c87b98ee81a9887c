"""RIS, which reference managers and most databases of papers write."""

import re
from dataclasses import replace

from ..references.fields import Fields, fields_of
from ..references.reading import PREAMBLE_CHARS, opens_with, reference_format
from ..references.tagged_lines import Dialect, Tags
from .format import OPENING_CHARS, Source

START = re.compile(r"(?<![^\r\n\ufeff])TY\s\s[-–]\s")
BETWEEN_ADDRESSES = re.compile(r";\s+|;(?=\w+://)|;$")  # An address may hold a semicolon of its own.
DIALECT = Dialect(
    "RIS",
    tagged_line=re.compile(r"\s*([A-Z][A-Z0-9])\s\s[-–](.*)"),  # Word processors change spaces and dashes.
    first_tag="TY",
    last_tag="ER",
    error_code="bad_ris",
    listing_tags=("A1", "A2", "A3", "A4", "AU", "KW", "UR"),
    filler=re.compile(r"\d+\.?$|Record #\d|Link to |(Provider|Database|Content|Tagformat):"),
    seam=re.compile(r"(ER  -)[ \ufeff]*(.+)"),
)
# Copied from a web page, RIS has one space before each dash. In any other RIS, such a line continues an abstract.
SINGLE_SPACED_START = re.compile(r"TY\s[-–]\s[A-Z]+\s*[\r\n][A-Z][A-Z0-9]\s[-–]\s")
SINGLE_SPACED = replace(DIALECT, tagged_line=re.compile(r"\s*([A-Z][A-Z0-9])\s{1,2}[-–](\s.*)?"))


def _recognises(source: Source) -> bool:
    return opens_with(source, START, preamble_chars=OPENING_CHARS if source.upload.suffix == ".ris" else PREAMBLE_CHARS)


def _recognises_single_spaces(source: Source) -> bool:
    return opens_with(source, SINGLE_SPACED_START, preamble_chars=0)


def _fields(tags: Tags) -> Fields:
    if "UR" in tags:
        tags["UR"] = [address for line in tags["UR"] for address in BETWEEN_ADDRESSES.split(line) if address]
    return fields_of(tags)


RIS = reference_format(DIALECT, _recognises, _fields)
RIS_WITH_SINGLE_SPACES = reference_format(SINGLE_SPACED, _recognises_single_spaces, _fields)
