"""Divide any number of inputs into prediction requests that stay within the service's limits."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import starmap
from typing import Any

from .sources import as_cell

MOST_INPUTS = 2000
MOST_SIZE = 2_000_000  # characters, or an embedding's numbers


def prediction_requests(
    texts: Iterable[str] | None, embeddings: Iterable[Sequence[float]] | None
) -> Iterator[dict[str, list[Any]]]:
    if isinstance(texts, str | bytes) or (texts is None) == (embeddings is None):
        raise TypeError("Pass a list of texts, or else embeddings.")
    if hasattr(texts, "columns"):  # Iterating over a frame gives its columns' names.
        raise TypeError("Pass the frame's column of texts, and not the whole frame.")
    inputs: Iterable[str | list[float]]
    if embeddings is None:
        field, inputs = "texts", starmap(_as_text, enumerate(() if texts is None else texts))
    else:
        field, inputs = "embeddings", ([float(number) for number in vector] for vector in embeddings)

    batch: list[Any] = []
    size = 0
    for value in inputs:
        if len(batch) == MOST_INPUTS or size > MOST_SIZE:
            yield {field: batch}
            batch, size = [], 0
        batch.append(value)
        size += len(value)
    yield {field: batch}


def _as_text(position: int, value: Any) -> str:
    """A frame's missing value is a blank text, and a number is its digits, as in an upload."""
    cell = as_cell(value)
    if isinstance(cell, Collection) and not isinstance(cell, str):  # Its spelling, such as b'...', would be predicted.
        remedy = "Decode it." if isinstance(cell, bytes | bytearray) else "Pass only the text."
        raise TypeError(f"texts[{position}] is of type {type(cell).__name__}, and must be a string. {remedy}")
    text = "" if cell is None else str(cell)
    try:
        text.encode()
    except UnicodeEncodeError as error:
        remedy = 'Replace it, as with text.encode(errors="replace").decode().'
        error.reason = f"texts[{position}] holds a lone surrogate, which is not text. {remedy}"
        raise
    return text
