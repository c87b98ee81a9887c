"""Exports of references that are refused by name. Read as a text a line, each would give items such as `%T A title`."""

import re

from ...errors import InvalidError
from ..references.reading import opens_with
from .format import Format, Source, Table

STARTS = {
    "EndNote's tagged format": re.compile(r"%0\s[A-Z].{0,60}?[\r\n]+%\S\s"),
    "EndNote's XML": re.compile(r"(<\?xml.{0,100}?\?>\s*)?<xml>\s*<records>"),
    "PubMed's XML": re.compile(r"(<\?xml.{0,100}?\?>\s*)?<(!DOCTYPE )?PubmedArticleSet"),
    "RefWorks's tagged format": re.compile(r"RT\s[A-Z].{0,60}?[\r\n]+(SR|ID|A1|T1)\s"),
    "Ovid's tagged format": re.compile(r"<1>\s+(VN|DB|UI|AN)\s+-\s"),
    "Scopus's plain text": re.compile(r"Scopus\s+EXPORT DATE:"),
}


def _name_of(source: Source) -> str | None:
    return next((name for name, start in STARTS.items() if opens_with(source, start, preamble_chars=0)), None)


def _recognises(source: Source) -> bool:
    return _name_of(source) is not None


def _refuse(source: Source) -> Table:
    name = _name_of(source)
    remedy = "Export the references as RIS, or from PubMed in its own format. For a text a line, set delimiter=none."
    raise InvalidError("unsupported_format", f"This is {name}, which cannot be read. {remedy}", format=name)


OTHER_REFERENCES = Format("an export of references", _recognises, _refuse)
