"""A pool's export as a table that uploads as the same pool.

A last column marks the file as ours. It holds, as JSON, what the plain columns cannot: the pool's own fields in the
first row, and an item's answers and vectors.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import InvalidError
from ..json_text import parse_json
from ..label_cells import LabelReader
from .pool_file import POOL_KEY, take_pool_fields

ESCAPED_MARK, EXACT_MARK = POOL_KEY, f"{POOL_KEY}_exact"
LABEL_FIELDS = ("annotations", "labeling", "suggestion", "suggestion_confidence")
STATE_FIELDS = (*LABEL_FIELDS, "embedding", "probabilities", "original")


def with_state(
    records: Iterable[Mapping[str, Any]], mark: str, pool_fields: dict[str, Any], state_fields: Sequence[str]
) -> Iterator[dict[str, Any]]:
    for number, record in enumerate(records):
        state = {name: record[name] for name in state_fields if record.get(name) is not None}
        if "embedding" in state:  # With only the digits that are stored, it fits a workbook's cell.
            state["embedding"] = np.array(state["embedding"], np.float32).astype(str).astype(float).tolist()
        if "annotations" in state or (record["split"] == "candidate" and record["label"] is not None):
            state["label"] = record["label"]  # to notice if someone changes the label's cell
        yield {**record, mark: (state if number else state | pool_fields) or None}


def state_column(names: Sequence[str]) -> int | None:
    return next((index for index, name in enumerate(names) if name in (ESCAPED_MARK, EXACT_MARK)), None)


def read_state(cell: str, place: str) -> dict[str, Any]:
    try:
        state = parse_json(cell) if cell.strip() else {}
    except InvalidError:
        state = None
    if not isinstance(state, dict):
        detail = f"{place}: the cell of {POOL_KEY} was changed. Empty it, or export again."
        raise InvalidError("invalid_item", detail, place=place, column=POOL_KEY)
    return state


def pool_fields_in(rows: Iterable[tuple[str, list[str]]], mark: int) -> dict[str, Any]:
    states = (read_state(cells[mark], place) for place, cells in rows if mark < len(cells))
    return next((take_pool_fields(state) for state in states if POOL_KEY in state), {})


def with_stored_state(record: dict[str, Any], cell: str, labels: LabelReader, place: str) -> dict[str, Any]:
    """A label that was changed in a spreadsheet replaces the answers that gave the old one, and moves its item."""
    state = read_state(cell, place)
    typed, split = labels.key_of(record.get("label")), record.get("split")
    if typed != labels.key_of(state.get("label")):
        state.pop("annotations", None)
        state.pop("labeling", None)
        split = "train" if typed is not None and split in ("candidate", "skipped") else split
    split = "candidate" if typed is None and split == "train" else split
    return {name: state[name] for name in STATE_FIELDS if name in state} | record | {"split": split}


def read_meta(cell: Any) -> Any:
    try:
        return json.loads(cell) if isinstance(cell, str) and cell.startswith("{") else cell
    except (ValueError, RecursionError):
        return cell
