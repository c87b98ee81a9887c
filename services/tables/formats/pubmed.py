"""PubMed's format, also called MEDLINE or NBIB."""

import re

from ..references.fields import Fields, fields_of, take_as_ris
from ..references.reading import opens_with, reference_format
from ..references.tagged_lines import Dialect, Tags
from .format import Source

START = re.compile(r"(?<![^\r\n])PMID[-–]\s*\d+\s*[\r\n][A-Z][A-Z0-9\s]{3}[-–]")
DIALECT = Dialect(
    "PubMed's format",
    tagged_line=re.compile(r"(?=.{4}[-–])([A-Z][A-Z0-9]{1,3})\s*[-–](.*)"),  # A tag is padded to four characters.
    first_tag="PMID",
    last_tag=None,
    seam=re.compile(r"(SO  - .*?)\ufeff?(PMID- *\d+)"),
    foreign_start=re.compile(r"TY\s\s?[-–]\s[A-Z]+$|PT\s[A-Z]$|%0\s[A-Z]|@[A-Za-z]+\{"),
)
# Each of RIS's tags takes the first of these that a reference has.
SOURCES = {
    "TI": ("TI", "BTI", "TT"),
    "AB": ("AB", "OAB"),
    "AU": ("FAU", "AU"),
    "T2": ("JT", "BTI"),
    "J2": ("TA",),
    "DA": ("DP",),
    "VL": ("VI",),
    "IS": ("IP",),
    "SP": ("PG",),
    "SN": ("IS", "ISBN"),
    "AD": ("AD",),
    "LA": ("LA",),
    "PB": ("PB",),
    "AN": ("PMID",),
}
DOI_MARK = " [doi]"


def _recognises(source: Source) -> bool:
    return opens_with(source, START)


def _fields(tags: Tags) -> Fields:
    """The tags that RIS has no place for are kept under `pubmed`."""
    kind = "JOUR" if "BTI" not in tags else "CHAP" if "TI" in tags else "BOOK"
    ris = {"TY": [kind]}
    ris |= take_as_ris(tags, SOURCES)
    ris["PY"] = re.findall(r"\d{4}", " ".join(ris["DA"]))[:1]
    ris["KW"] = tags.pop("MH", []) + tags.pop("OT", [])
    identifiers = tags.get("AID", []) + tags.get("LID", [])
    ris["DO"] = [value.removesuffix(DOI_MARK) for value in identifiers if value.endswith(DOI_MARK)][:1]
    return fields_of(ris) | ({"pubmed": tags} if tags else {})


PUBMED = reference_format(DIALECT, _recognises, _fields)
