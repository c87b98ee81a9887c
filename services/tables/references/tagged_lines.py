"""Cut a file of tagged lines, such as `TI  - A title`, into references.

rispy's own parser keeps only the first of a repeated tag, drops a reference that has a byte-order mark before it or
no end, and does not know PubMed's lines. It reports none of that.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from ...errors import InvalidError, counted
from ...limits import Limits
from ..file_summary import FileSummary
from ..grids.delimited import longest_row

Tags = dict[str, list[str]]  # each tag's values, in the file's order
BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class Dialect:
    name: str
    tagged_line: re.Pattern[str]  # Its groups are the tag and the value.
    first_tag: str
    last_tag: str | None  # With None, a reference runs until the next begins.
    error_code: str = "bad_references"
    listing_tags: Collection[str] = ()  # Under these, a line without a tag is a further value, and no continuation.
    filler: re.Pattern[str] | None = None  # what its programs write between references
    seam: re.Pattern[str] | None = None  # one export's last line, and the next one's first with no line break between
    foreign_start: re.Pattern[str] | None = None  # Without a last tag, another format's lines would join a reference.


def tagged_references(lines: Iterable[str], dialect: Dialect, limits: Limits, summary: FileSummary) -> Iterator[Tags]:
    most_chars = longest_row(limits)
    reference: list[tuple[str | None, str]] = []  # the open reference's lines
    first_line = chars = 0
    strays = _StrayLines()
    for number, line in _filled_lines(lines, dialect):
        if reference:
            _require_own_format(line, number, dialect)
        match = dialect.tagged_line.fullmatch(line)
        tag, value = (match[1], match[2] or "") if match else (None, line)
        if tag == dialect.first_tag:
            if reference:
                _require_no_last_tag(dialect, first_line)
                yield _by_tag(reference, dialect)
            reference, first_line, chars = [], number, 0
        elif not reference:
            is_preamble = not first_line and tag is None
            if not is_preamble and not (dialect.filler and dialect.filler.match(line)):
                strays.add(number)
            continue
        if tag is not None and tag == dialect.last_tag:
            yield _by_tag(reference, dialect)
            reference = []
            continue
        reference.append((tag, value.strip()))
        if (chars := chars + len(line)) > most_chars:
            cause = f"The reference from line {first_line} on has over {most_chars} characters"
            raise limits.refusal("max_text_chars", cause, "Cut it.", line=first_line, count=most_chars)
    if reference:
        _require_no_last_tag(dialect, first_line)
        yield _by_tag(reference, dialect)
    strays.warn(dialect, summary)


def _filled_lines(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, str]]:
    """Exports are often joined into one file, and each may bring its own byte-order mark."""
    for number, line in enumerate(lines, 1):
        line = line.lstrip(BYTE_ORDER_MARK).rstrip()
        seam = dialect.seam and dialect.seam.fullmatch(line)
        for part in seam.groups() if seam else [line]:
            if part:
                yield number, part


def _require_own_format(line: str, number: int, dialect: Dialect) -> None:
    if dialect.foreign_start and dialect.foreign_start.match(line):
        detail = f"The file begins in {dialect.name}, and line {number} starts a reference in another format."
        remedy = "Upload one export, and then add the other to its pool."
        raise InvalidError(dialect.error_code, f"{detail} {remedy}", line=number)


def _require_no_last_tag(dialect: Dialect, first_line: int) -> None:
    if dialect.last_tag:
        detail = f"This looks like {dialect.name}, and the reference from line {first_line} on has no line "
        detail += f"'{dialect.last_tag}' to end it. Export it again, or set delimiter=none for a text a line."
        raise InvalidError(dialect.error_code, detail, line=first_line)


def _by_tag(lines: list[tuple[str | None, str]], dialect: Dialect) -> Tags:
    values: list[tuple[str, list[str]]] = []  # each value's tag, and the lines that it runs over
    for tag, line in lines:
        if tag is not None:
            values.append((tag, [line]))
        elif values[-1][0] in dialect.listing_tags:
            values.append((values[-1][0], [line]))
        else:
            values[-1][1].append(line)
    tags: Tags = {}
    for tag, parts in values:
        if value := " ".join(parts).strip():
            tags.setdefault(tag, []).append(value)
    return tags


@dataclass
class _StrayLines:
    count: int = 0
    first: int = 0

    def add(self, number: int) -> None:
        self.count += 1
        self.first = self.first or number

    def warn(self, dialect: Dialect, summary: FileSummary) -> None:
        if self.count:
            lines_were = counted(self.count, "line was", "lines were")
            detail = f"From line {self.first} on, {lines_were} left out, as part of no reference."
            remedy = f"In {dialect.name}, a reference starts with the tag {dialect.first_tag}."
            summary.warn("lines_skipped", f"{detail} {remedy}", count=self.count, line=self.first)
