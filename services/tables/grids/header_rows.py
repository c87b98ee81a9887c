"""Recognize the rows of a table that are no items: a preamble, further header rows, and headings further down."""

from collections.abc import Sequence

from ...errors import InvalidError, Notice, counted

Cells = Sequence[str]

EMBASE_QUERY, EMBASE_RULE = "search query", "-----"
ABSTRACKR_SECTION = "citations that are not yet labeled by anyone"
QUALTRICS_IDS = '{"ImportId"'
SURVEYMONKEY_ID, SURVEYMONKEY_FREE_TEXT = "respondentid", "Open-Ended Response"
# The first cell of a joined file may still have its byte-order mark, and after that a quote is not read as one.
AROUND_A_NAME = '\ufeff" \t\xa0'
LONGEST_HEADING_START = 300


def _plain(cell: str) -> str:
    return cell.strip(AROUND_A_NAME).casefold()


def _plain_row(cells: Cells) -> tuple[str, ...]:
    names = list(map(_plain, cells))
    while names and not names[-1]:
        names.pop()
    return tuple(names)


def _run_together(name: str) -> str:
    return _plain(name).replace(" ", "").replace("_", "")


def preamble_rows(rows: Sequence[Cells]) -> int:
    """Embase starts with the search query and a line of dashes."""
    if len(rows) > 2 and _plain_row(rows[0])[:1] == (EMBASE_QUERY,) and "".join(rows[1]).startswith(EMBASE_RULE):
        return 2
    return 0


def further_header_rows(names: Cells, rows: Sequence[Cells]) -> int:
    """Count the rows below the names that a survey tool wrote. Each sign is one that no respondent's row has."""
    for count, cells in enumerate(rows[:2], 1):
        if cells[0].startswith(QUALTRICS_IDS):  # Its CSV has the questions, and then a row of ids.
            return count
    if not rows:
        return 0
    second, *later = rows
    # Its workbooks have only the questions, with "Start Date" under "StartDate".
    pairs = zip(names, second, strict=False)
    spelled_out = sum(" " in cell.strip() and _run_together(cell) == _plain(name) for name, cell in pairs)
    # SurveyMonkey has each question's kind or choices, and nothing under the respondent's id.
    lacks_id = _run_together(names[0]) == SURVEYMONKEY_ID and not second[0].strip()
    ids_follow = all(cells[0].strip() for cells in later)
    has_kinds = SURVEYMONKEY_FREE_TEXT in second and not any(SURVEYMONKEY_FREE_TEXT in cells for cells in later)
    return int(spelled_out > 1 or (lacks_id and ids_follow) or has_kinds)


class Headings:
    """Finds the rows that head a part of a table. Joined files repeat all that stands above their first item."""

    def __init__(self, names: Cells, top_rows: Sequence[Cells]) -> None:
        self.places: list[str] = []
        self._names = sorted(filter(None, _plain_row(names)))
        self._rows = {*map(_plain_row, top_rows), (ABSTRACKR_SECTION,)} - {()}
        self._is_from_embase = bool(preamble_rows(top_rows))
        self._starts = {*self._names, *(row[0] for row in self._rows)}

    def take(self, place: str, cells: Cells) -> bool:
        """Tell whether the row is a heading, and note its place if so."""
        if len(cells[0]) > LONGEST_HEADING_START or _plain(cells[0]) not in self._starts:
            return False
        row = _plain_row(cells)
        if row in self._rows or (self._is_from_embase and len(row) == 2 and row[0] == EMBASE_QUERY):
            self.places.append(place)
            return True
        if len(self._names) > 1 and sorted(filter(None, row)) == self._names:
            detail = f"{place} is the header again, with its columns in another order."
            remedy = "Upload the joined files one by one, or give them the same order."
            raise InvalidError("header_changed", f"{detail} {remedy}", place=place)
        return False

    def warnings(self) -> list[Notice]:
        if not self.places:
            return []
        first, count = self.places[0], len(self.places)
        rows_were = counted(count, "row was", "rows were")
        detail = f"From {first.lower()} on, {rows_were} left out as a repeated header or a heading."
        return [Notice("headings_skipped", detail, place=first, count=count)]
