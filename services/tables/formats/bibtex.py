"""BibTeX is refused by name. Its values are LaTeX, and every program that writes it also writes RIS."""

import re

from ...errors import InvalidError
from ..references.reading import PREAMBLE_CHARS, opens_with
from .format import Format, Source, Table

ENTRY = re.compile(r"(?<![^\r\n])@[A-Za-z]+ ?[{(][^,\r\n]{0,200},\s*[\w-]+\s*=")


def _recognises(source: Source) -> bool:
    if source.upload.suffix == ".bib":
        return opens_with(source, ENTRY, preamble_chars=len(source.opening))
    # After a quote, the entry may be a cell of a table.
    before_quotes = source.opening[:PREAMBLE_CHARS].partition('"')[0]
    return opens_with(source, ENTRY, preamble_chars=len(before_quotes))


def _refuse(source: Source) -> Table:
    remedy = "Save the references as RIS, which Zotero, EndNote, JabRef and the databases all offer."
    raise InvalidError("unsupported_format", f"This is BibTeX, which cannot be read. {remedy}", format="BibTeX")


BIBTEX = Format("BibTeX", _recognises, _refuse)
