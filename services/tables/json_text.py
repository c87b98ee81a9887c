"""From JSON text to values. A number keeps its spelling, because it may be an id, a label or a text."""

import json
from types import NoneType
from typing import Any

import orjson

from ..errors import InvalidError
from ..items import FloatWithText

_DECODER = json.JSONDecoder(parse_float=FloatWithText, parse_constant=FloatWithText)
# pandas writes a missing value as NaN. In a request, that would take a label back, so only a file may have it.
_FILE_DECODER = json.JSONDecoder(
    parse_float=FloatWithText, parse_constant=lambda name: None if name == "NaN" else FloatWithText(name)
)
_EXACT_TYPES = frozenset({str, int, bool, NoneType})


def parse_line(line: str, number: int) -> Any:
    """Parse a line of a file. The quicker parser forgets a fraction's spelling, so only flat objects are left to it."""
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        record = None
    if type(record) is dict and _EXACT_TYPES.issuperset(map(type, record.values())):
        return record
    return parse_json(line, number, nan_is_null=True)


def parse_json(text: str, first_line: int = 1, *, nan_is_null: bool = False) -> Any:
    try:
        return (_FILE_DECODER if nan_is_null else _DECODER).decode(text)
    except json.JSONDecodeError as error:
        line = first_line + min(error.lineno - 1, text.rstrip().count("\n"))
        detail = f"Line {line}, column {error.colno}: this is not valid JSON ({error.msg})."
        raise InvalidError("invalid_json", detail, line=line, column=error.colno, reason=error.msg) from None
    except ValueError as error:
        detail = f"The JSON that starts on line {first_line} has a number that cannot be stored: {error}."
        raise InvalidError("invalid_json", detail, line=first_line, reason=error) from None
    except RecursionError:
        detail = f"The JSON that starts on line {first_line} is nested too deeply."
        raise InvalidError("invalid_json", detail, line=first_line) from None
