"""Read a label as a file or a labeling tool spells it."""

import ast
import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from entropick.prediction.arrays import PARSING_LITERALS

from ..errors import InvalidError, listed, quoted
from ..items import (
    Annotation,
    Confidence,
    LabelValue,
    OptionalLabel,
    OptionalName,
    SingleLabelAnnotation,
    as_text,
    label_key,
    normalized_label,
)

FLAG_WORDS = dict.fromkeys(("true", "yes", "y", "x"), True) | dict.fromkeys(("false", "no", "n"), False)
QUOTED_NAME = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\s*,?""")


class LabelReader:
    """For a pool with one label for each text."""

    # A file may use these names for something else, which then goes to `meta`.
    shaped_fields: dict[str, TypeAdapter] = {
        "annotations": TypeAdapter(list[SingleLabelAnnotation] | None),
        "suggestion": TypeAdapter(OptionalName),
        "suggestion_confidence": TypeAdapter(Confidence | None),
    }

    def __init__(self, unlabeled: Sequence[str] = ()) -> None:
        self._unlabeled = set(map(normalized_label, unlabeled))

    def _is_unlabeled(self, cell: Any) -> bool:
        return bool(self._unlabeled) and normalized_label(str(as_text(cell)).removesuffix(".0")) in self._unlabeled

    def of_choices(self, choices: Sequence[Any], item: object) -> Any:
        if len(choices) > 1:
            detail = f"Item {quoted(item)} has several labels: {listed(choices)}."
            remedy = "This pool takes one label for each text. Keep one, or create the pool with multi_label=true."
            raise InvalidError("multi_label", f"{detail} {remedy}", item=str(item), label=list(map(str, choices)))
        return as_text(choices[0]) if choices else None

    def of_cell(self, cell: Any, item: object) -> Any:
        if self._is_unlabeled(cell):
            return None
        if isinstance(cell, list) and cell and all(isinstance(entry, dict) and "label" in entry for entry in cell):
            cell = list({repr(entry["label"]): entry["label"] for entry in cell}.values())  # as older doccano's
        if isinstance(cell, dict) and all(_as_flag(flag) is not None for flag in cell.values()):  # as spaCy's cats
            cell = [name for name, flag in cell.items() if _as_flag(flag)]
        return self.of_choices(cell, item) if isinstance(cell, list) else cell

    def key_of(self, cell: Any) -> frozenset[str] | None:
        """Two cells have one key if they spell one label, even one that will be refused."""
        label = self.of_cell(cell, cell)
        if label is None or not str(label).strip():
            return None
        return label_key([str(as_text(name)) for name in (label if isinstance(label, list) else [label])])

    def with_accepted(self, earlier: LabelValue | None, name: str) -> LabelValue:
        """Return the label after someone has said yes to one more class."""
        return name

    def in_record(self, record: dict[str, Any], place: str) -> dict[str, Any]:
        label = record.get("label")
        if label is None or (isinstance(label, str) and not self._unlabeled):
            return record
        return record | {"label": self.of_cell(label, record.get("id") or place)}


class MultiLabelReader(LabelReader):
    """For a multi-label pool. An empty cell is unlabeled, and an empty list says that no class applies."""

    shaped_fields = LabelReader.shaped_fields | {
        "annotations": TypeAdapter(list[Annotation] | None),
        "suggestion": TypeAdapter(OptionalLabel),
    }

    def __init__(self, unlabeled: Sequence[str] = (), separator: str | None = None) -> None:
        super().__init__(unlabeled)
        self._separator = separator

    def of_choices(self, choices: Sequence[Any], item: object) -> list[Any]:
        names = [as_text(choice) for choice in choices]
        if len(names) > 2 and all(name in ("0", "1", "0.0", "1.0") for name in names):
            detail = f"Item {quoted(item)}: the label is a row of zeros and ones, which names no class."
            remedy = "List the classes, or give each a column for label_columns."
            raise InvalidError("invalid_item", f"{detail} {remedy}", item=str(item), option="label_columns")
        return names

    def of_cell(self, cell: Any, item: object) -> Any:
        if not isinstance(cell, str) or not cell.strip() or self._is_unlabeled(cell):
            return super().of_cell(cell, item)
        is_separated = (
            self._separator not in (None, ",") and self._separator in cell and "'" not in cell and '"' not in cell
        )
        if not is_separated and (written := written_list(cell)) is not None:
            return self.of_choices(written, item)
        if cell.lstrip().startswith(("['", '["')):
            detail = f"Item {quoted(item)}: {quoted(cell)} starts like a list, and is not one."
            raise InvalidError("invalid_item", f'{detail} Write it as ["a", "b"].', item=str(item), cell=cell)
        return [name.strip() for name in (cell.split(self._separator) if self._separator else [cell]) if name.strip()]

    def with_accepted(self, earlier: LabelValue | None, name: str) -> list[str]:
        return [*(earlier or []), name]

    def in_record(self, record: dict[str, Any], place: str) -> dict[str, Any]:
        item = record.get("id") or place
        return record | {name: self.of_cell(record[name], item) for name in ("label", "suggestion") if name in record}


def written_list(cell: str) -> list[Any] | None:
    """Read a list as JSON, Python or NumPy writes it, or as a person types it."""
    cell = cell.strip()
    if cell == "()" or (cell[:2] in ("('", '("', "{'") and cell[-1] in ")}"):
        cell = f"[{cell[1:-1]}]"
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    if "'" not in cell and '"' not in cell:
        names = cell[1:-1].split(",")
        names = names[0].split() if len(names) == 1 and names[0].replace(" ", "").isdecimal() else names
        return [name.strip() for name in names if name.strip()]
    # NumPy leaves the commas out, and Python would then join the names.
    for parse, text in ((json.loads, cell), (ast.literal_eval, QUOTED_NAME.sub(r"\1,", cell))):
        try:
            with PARSING_LITERALS:
                return list(parse(text))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def _as_flag(cell: Any) -> bool | None:
    spelled = str(as_text(cell)).strip().casefold()
    try:
        return {0.0: False, 1.0: True}.get(float(spelled))
    except ValueError:
        return FLAG_WORDS.get(spelled)


def label_of_flags(cells: dict[str, Any], place: str) -> list[str] | None:
    """From a cell for each class. People leave the zeros out, so only a row with no cell at all is unlabeled."""
    filled = {name: cell for name, cell in cells.items() if cell is not None and str(cell).strip()}
    for name, cell in filled.items():
        if _as_flag(cell) is None:
            detail = f"{place}: the column {quoted(name)} holds {quoted(cell)}. A class's column must hold 0 or 1."
            raise InvalidError("invalid_item", detail, place=place, column=name, cell=str(cell))
    return [name for name, cell in filled.items() if _as_flag(cell)] if filled else None
