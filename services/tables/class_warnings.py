"""Warn of the classes of an upload that are probably none, such as `-1` or `billing;shipping`."""

import re
from collections import Counter
from collections.abc import Sequence

from ..errors import Notice, listed
from ..items import as_it_looks, normalized_label
from .label_cells import written_list

SEPARATORS = "#|;,"
# What data sets, R, Excel, pandas, databases and people write for a missing value, as `normalized_label` spells it.
UNLABELED_MARKERS = re.compile(r"-1|-100|unlabell?ed|#?n/?a|n\.a\.|<na>|nan|none|null|nil|undefined|\\n|\?+|[-—]{1,3}")
CLASS_NUMBER = re.compile(r"-?\d+(\.0)?")


def unlabeled_markers(names: Sequence[str]) -> list[Notice]:
    """Warn of a class whose name usually says that a text has no label."""
    detail = "The label {0} is kept as a class, but it usually means unlabeled. If so, upload with unlabeled={0}."
    spellings = [name.removesuffix(".0") for name in names]
    markers = [name for name in spellings if UNLABELED_MARKERS.fullmatch(normalized_label(as_it_looks(name)))]
    return [Notice("unlabeled_marker", detail.format(marker), label=marker) for marker in markers]


def numbers_beside_names(new_names: Sequence[str], earlier: Sequence[str]) -> list[Notice]:
    """Warn if one upload numbers its classes and another names them, as a data set's CSV and its Parquet file do."""
    new_kinds, earlier_kinds = _kinds(new_names), _kinds(earlier)
    if len(earlier) < 2 or len(new_kinds) != 1 or len(earlier_kinds) != 1 or new_kinds == earlier_kinds:
        return []
    detail = f"The new classes {listed(new_names)} stand beside {listed(earlier)}."
    remedy = "If the numbers and the names mean the same classes, merge them by renaming."
    return [Notice("numbers_beside_names", f"{detail} {remedy}", classes=list(new_names))]


def _kinds(names: Sequence[str]) -> set[str]:
    classes = (name for name in names if not UNLABELED_MARKERS.fullmatch(normalized_label(name)))
    return {"number" if CLASS_NUMBER.fullmatch(name) else "name" for name in classes}


def joined_labels(names: Sequence[str], all_names: Sequence[str]) -> list[Notice]:
    """Warn of classes that look like several others, joined."""
    present, remedy = {name.strip() for name in all_names}, "If a text may have several, upload with multi_label=true"
    lists = [name for name in names if written_list(name) is not None and ("," in name or name.strip()[1] in "'\"]")]
    if lists:
        detail = f"Classes such as {listed(lists, 3)} look like lists."
        return [Notice("joined_labels", f"{detail} {remedy}.", classes=lists)]
    for separator in SEPARATORS:
        parts = {name: sorted(map(str.strip, name.split(separator))) for name in names if separator in name}
        uses = Counter(part for own in parts.values() for part in own)
        if joined := [name for name, own in parts.items() if all(part in present or uses[part] > 1 for part in own)]:
            detail = f"Classes such as {listed(joined, 3)} look like several, joined."
            remedy += f" and label_separator={separator}"
            return [Notice("joined_labels", f"{detail} {remedy}.", classes=joined, separator=separator)]
    return []
