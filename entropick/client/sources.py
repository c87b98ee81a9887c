"""What a client can upload."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# A file's path; texts or items; a pandas DataFrame; or a Hugging Face Dataset. Neither library is imported.
Source = str | os.PathLike[str] | Iterable[Any]


@contextmanager
def as_upload(source: Source) -> Iterator[dict[str, Any]]:
    """Yield the arguments of an HTTP request that carries `source` as its body."""
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            yield {"files": {"file": (Path(source).name, file)}}
        return
    if isinstance(source, Mapping):
        raise TypeError("Pass a list of items, or one split of a DatasetDict, and not a mapping.")
    if hasattr(source, "convert_dtypes"):
        # Without converting, integers with a gap among them are floats, and the label 1 would become 1.0.
        body = source.convert_dtypes().to_json(orient="records", date_format="iso", double_precision=15)
    else:
        body = json.dumps(
            [_with_class_names(row, getattr(source, "features", None)) for row in source], default=_as_json_value
        )
    yield {"content": body.encode(), "headers": {"Content-Type": "application/json"}}


def as_cell(value: Any) -> Any:
    """Convert an id or a label as the upload of a frame does: a missing value is None, and NumPy's 2.0 is 2."""
    if not isinstance(value, str) and str(value) in ("nan", "<NA>"):
        return None
    if not hasattr(value, "item"):
        return value
    plain = value.item()
    return int(plain) if isinstance(plain, float) and plain.is_integer() else plain


def as_label(value: Any) -> Any:
    """Several classes may come as a list, a tuple, a set or an array."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return [as_cell(name) for name in value]
    return as_cell(value)


def _with_class_names(row: Any, features: Mapping[str, Any] | None) -> Any:
    """A Dataset keeps a ClassLabel as a number, with -1 for none."""
    for column, feature in (features or {}).items():
        if hasattr(feature, "int2str"):
            row[column] = None if row[column] in (None, -1) else feature.int2str(row[column])
        elif hasattr(getattr(feature, "feature", None), "int2str") and row[column] is not None:
            row[column] = feature.feature.int2str(row[column])  # a list of them
    return row


def _as_json_value(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)
