"""Check the rows of a large file a column at a time, which takes a fraction of the time of one model for each.

Nothing is refused here. A run that holds anything unusual is left to `Columns.item`, which has the rules and the words.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import length_hint
from types import NoneType
from typing import Any, TypeVar

from ..errors import InvalidError
from ..items import MAX_NAME, Arrival, PlainItems
from .columns import Columns
from .originals import pack_columns

Row = TypeVar("Row")

# A small upload gains nothing from runs. A preview must not read ahead, or it would warn of rows that it does not show.
FIRST_ROWS_ALONE = 512
LEAST_RUN_ROWS, MOST_RUN_ROWS, MOST_RUN_CHARS = 8, 1024, 2**19
CONTAINERS = frozenset({dict, list})


def in_runs(
    rows: Iterable[tuple[str, Row]], shape_of: Callable[[Row], Any], cells_of: Callable[[Row], Iterable[Any]]
) -> Iterator[list[tuple[str, Row]]]:
    """Group neighbouring rows of one shape. A row is alone if its shape is None, or if it has a list or an object."""
    rows = iter(rows)
    yield from ([first] for first in islice(rows, FIRST_ROWS_ALONE))
    run: list[tuple[str, Row]] = []
    run_shape, chars = None, 0
    try:
        for placed in rows:
            shape = shape_of(placed[1])
            cells = () if shape is None else cells_of(placed[1])
            if not CONTAINERS.isdisjoint(map(type, cells)):
                shape = None
            if run and (shape is None or shape != run_shape or len(run) == MOST_RUN_ROWS or chars > MOST_RUN_CHARS):
                yield run
                run, chars = [], 0
            run.append(placed)
            run_shape = shape
            chars += sum(map(length_hint, cells))
    except Exception:
        if run:  # A fault in one of the earlier rows is the one to report.
            yield run
        raise
    if run:
        yield run


def row_items(columns: Columns, rows: Iterable[tuple[str, Sequence[Any]]]) -> Iterator[Arrival]:
    """Turn the rows of a table into items. Each row comes after its place."""
    for run in in_runs(rows, shape_of=len, cells_of=lambda cells: cells):
        if plain := plain_items(columns, *zip(*run, strict=True)):
            yield plain
        else:
            yield from ((place, columns.item(cells, place)) for place, cells in run)


def plain_items(columns: Columns, places: Sequence[str], rows: Sequence[Iterable[Any]]) -> PlainItems | None:
    """Return what `columns.item` would make of these rows of one length, or None if only that can tell."""
    if len(rows) < LEAST_RUN_ROWS or not columns.are_plain:
        return None
    cells = list(zip(*rows, strict=True))  # (columns, rows)
    if len(cells) != len(columns.names):
        return None
    nothing = [None] * len(rows)
    ids, labels, splits = (
        cells[columns.roles[role]] if role in columns.roles else nothing for role in ("id", "label", "split")
    )
    texts = cells[columns.text[0]]
    # Other values can be equal and yet be spelled differently, as 1, 1.0 and true are.
    if _types(texts) != {str} or not _types(labels) | _types(splits) <= {str, int, NoneType}:
        return None

    pairs = list(zip(labels, splits, strict=True))
    example_of_pair = dict(zip(pairs, range(len(rows)), strict=True))
    try:
        checked = {pair: columns.item(list(rows[row]), places[row]) for pair, row in example_of_pair.items()}
        examples = [checked[pair] for pair in pairs]
        return PlainItems(
            places=places,
            ids=_plain_ids(ids),
            texts=texts,
            encoded_texts=[text.encode() for text in texts],
            labels=[example.label for example in examples],
            splits=[example.split for example in examples],
            metas=[columns.other_cells(row) or None for row in rows] if columns.others else nothing,
            originals=pack_columns(columns.original_names, cells, columns.text[0]),
        )
    except (InvalidError, ValueError):
        return None


def _types(cells: Iterable[Any]) -> set[type]:
    return set(map(type, cells))


def _plain_ids(cells: Sequence[Any]) -> Sequence[str | None]:
    """Raise a ValueError unless all are missing, or all are plainly names."""
    types = _types(cells)
    if types == {NoneType}:
        return cells
    if types <= {str, int}:
        ids = list(map(str, cells))
        if all(map(str.strip, ids)) and max(map(len, ids)) <= MAX_NAME and b"\0" not in "".join(ids).encode():
            return ids
    raise ValueError("Each id must be checked alone.")
