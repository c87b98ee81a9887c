"""JSON text to values. A number keeps its spelling wherever it may be an id, a label or a text."""

import json
import math
from contextlib import suppress
from typing import Any

from entropick.services.errors import InvalidError
from entropick.services.items import VECTOR_TYPES, SpelledFloat

_VECTORS = (*VECTOR_TYPES, "embeddings")
_SPELLING_DECODER = json.JSONDecoder(parse_float=SpelledFloat, parse_constant=SpelledFloat)


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return _with_plain_embeddings(text) or _SPELLING_DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + min(error.lineno - 1, text.rstrip().count("\n"))
        detail = f"Line {line}, column {error.colno}: this is not valid JSON ({error.msg})."
    except ValueError as error:
        detail = f"The JSON that starts on line {first_line} has a number that cannot be stored: {error}."
    except RecursionError:
        detail = f"The JSON that starts on line {first_line} is nested too deeply."
    raise InvalidError("invalid_json", detail)


def _with_plain_embeddings(text: str) -> Any:
    """None unless vectors hold every float. An embedding has hundreds, and spelling triples the time."""
    if '"embedding' not in text:
        return None
    document = json.loads(text)
    return None if _has_other_floats(document, in_vector=False) else document


def _has_other_floats(value: Any, in_vector: bool) -> bool:
    """One that is not finite counts anywhere, so that it is refused."""
    if isinstance(value, dict):
        return any(_has_other_floats(each, key in _VECTORS and type(each) is list) for key, each in value.items())
    if not isinstance(value, list):
        return isinstance(value, float) and not (in_vector and math.isfinite(value))
    if in_vector:
        with suppress(TypeError, OverflowError):  # not a flat list of numbers
            return not math.isfinite(sum(value))
    return any(_has_other_floats(each, in_vector) for each in value)
