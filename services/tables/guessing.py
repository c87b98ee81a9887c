"""Guess where a table has its texts, if no column is named for them. Only a preview guesses, so a person can object."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from .chats import conversation_as_text
from .file_summary import FileSummary

JUDGED_CHARS = 500
SENTENCE_WORDS = 4
HEADING_OF = {"abstract": "title", "body": "subject"}


class Guess(BaseModel):
    text_columns: list[int] = Field(description="Their numbers, from 1. Several are to be joined.")
    first_row_is_data: bool


def guess_layout(summary: FileSummary) -> Guess | None:
    columns = [[row[index] for row in summary.first_rows if index < len(row)] for index in range(len(summary.columns))]
    amounts = [_amount_of_prose(cells) for cells in columns]
    if not any(amounts):
        return None
    wordiest = amounts.index(max(amounts))
    names = [name.strip().casefold() for name in summary.columns]
    heading = HEADING_OF.get(names[wordiest])
    chosen = [names.index(heading), wordiest] if heading in names else [wordiest]
    return Guess(
        text_columns=[index + 1 for index in chosen],
        first_row_is_data=summary.header_is_assumed and _is_data(summary.columns, columns),
    )


def _amount_of_prose(cells: Sequence[Any]) -> int:
    """Count letters. A cell that repeats counts once, because a text rarely does."""
    texts = {text[:JUDGED_CHARS] for text in map(conversation_as_text, cells) if isinstance(text, str)}
    words = [word for text in texts for word in text.split() if not _is_code(word)]
    return sum(character.isalpha() for word in words for character in word)


def _is_code(word: str) -> bool:
    """Tell whether this is an address, a path, an id or a piece of JSON."""
    return word.isascii() and any(character.isdigit() or character in '/\\@_{}"' for character in word.strip('"'))


def _is_data(first_row: Sequence[str], columns: Sequence[Sequence[Any]]) -> bool:
    """A long name alone proves nothing beside other columns, because a survey's names are its questions."""
    if len(first_row) == 1:
        return len(first_row[0].split()) >= SENTENCE_WORDS
    filled = [(cell, below) for cell, below in zip(first_row, columns, strict=True) if cell.strip()]
    return any(cell.strip().isdecimal() or cell in below for cell, below in filled)
