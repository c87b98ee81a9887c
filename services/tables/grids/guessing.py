"""Guess where a table has its texts, if no column is named for them. Only a preview guesses, so a person can object."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from ..chats import conversation_as_text
from ..file_summary import FileSummary
from .header import numbered_names

JUDGED_CHARS = 500
SENTENCE_WORDS = 4
HEADING_OF = {"abstract": "title", "body": "subject"}

Row = Sequence[Any]


class Guess(BaseModel):
    """An upload never guesses, so pass these on to it as `text_column` and `header`."""

    columns: list[str] = Field(description="Their names, which may stand below a title.")
    text_columns: list[int] = Field(description="Their numbers, from 1. Several are to be joined.")
    first_row_is_data: bool


def guess_layout(summary: FileSummary) -> Guess | None:
    names, rows = summary.columns, summary.first_rows
    if summary.header_is_assumed:
        names, rows = _without_title(names, rows)
    amounts = [_amount_of_prose(_column(rows, index)) for index in range(len(names))]
    if not any(amounts):
        return None
    wordiest = amounts.index(max(amounts))
    folded = [name.strip().casefold() for name in names]
    heading = HEADING_OF.get(folded[wordiest])
    chosen = [folded.index(heading), wordiest] if heading in folded else [wordiest]
    is_data = summary.header_is_assumed and _is_data(names, rows)
    return Guess(
        columns=numbered_names(len(names)) if is_data else list(map(sendable, names)),
        text_columns=[index + 1 for index in chosen],
        first_row_is_data=is_data,
    )


def sendable(name: str) -> str:
    """Some encodings give lone surrogates, which JSON cannot carry."""
    return name.encode(errors="replace").decode()


def _column(rows: Sequence[Row], index: int) -> list[Any]:
    return [row[index] for row in rows if index < len(row)]


def _without_title(first_row: Row, rows: Sequence[Row]) -> tuple[Row, Sequence[Row]]:
    """A title fills only its first cell. The header is then the first wider row, if that holds nothing but names."""
    everything = [first_row, *rows]
    start = next((index for index, row in enumerate(everything) if any(map(str.strip, row[1:]))), 0)
    header, below = everything[start], everything[start + 1 :]
    # A space in front is a sign of prose that was cut at its commas.
    are_names = all(len(cell.split()) < SENTENCE_WORDS and not cell.startswith(" ") for cell in header)
    return (header, below) if are_names and below and not _is_data(header, below) else (first_row, rows)


def _amount_of_prose(cells: Sequence[Any]) -> int:
    """Count letters. A cell that repeats counts once, because a text rarely does."""
    texts = {text[:JUDGED_CHARS] for text in map(conversation_as_text, cells) if isinstance(text, str)}
    words = [word for text in texts for word in text.split() if not _is_code(word)]
    return sum(character.isalpha() for word in words for character in word)


def _is_code(word: str) -> bool:
    """Tell whether this is an address, a path, an id or a piece of JSON."""
    return word.isascii() and any(character.isdigit() or character in '/\\@_{}"' for character in word.strip('"'))


def _is_data(first_row: Row, rows: Sequence[Row]) -> bool:
    """A long name alone proves nothing beside other columns, because a survey's names are its questions."""
    if len(first_row) == 1:
        return len(first_row[0].split()) >= SENTENCE_WORDS
    filled = [(index, cell) for index, cell in enumerate(first_row) if cell.strip()]
    return any(cell.strip().isdecimal() or cell in _column(rows, index) for index, cell in filled)
