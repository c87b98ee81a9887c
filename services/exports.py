"""A job's result as a file."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from entropick.services.errors import ConflictError, InvalidError
from entropick.services.store import items, pools
from entropick.services.store.database import Store, in_batches
from entropick.services.store.jobs import Job
from entropick.services.tools.formats import TOOLS

PICK_COLUMNS = ("rank", "id", "text", "label", "predicted_label", "confidence", "entropy")
AUDIT_COLUMNS = ("rank", "id", "text", "label", "predicted_label", "confidence", "wrong_probability", "suspect")
POINT_COLUMNS = ("strategy", "size", "accuracy", "accuracy_std", "macro_f1", "macro_f1_std")
# Spreadsheets in some languages take the full-width signs too.
FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
SIGNED_NUMBER = re.compile("[+-][0-9]+")  # such as the label -1


def require_result(job: Job) -> None:
    if job.result is None:
        raise ConflictError("no_result", f"The job is {job.describe()['status']}, and has no result.")


def export(store: Store, job: Job, form: str) -> tuple[str, Iterator[str]]:
    """The file's suffix, and its lines."""
    columns, records = _table(store, job, flat=form == "csv")
    if form == "csv":
        return "csv", as_csv(records, columns)
    if form in TOOLS:
        if job.kind == "evaluation":
            raise InvalidError("invalid_request", "An evaluation's points export as csv or jsonl.")
        with store.read() as connection:
            classes = pools.get(connection, job.pool_id).describe()["classes"]
        records = (TOOLS[form](pick, classes) for pick in records)
    if form == "label-studio":
        entries = (("," if number else "") + line for number, line in enumerate(as_jsonl(records)))
        return "json", chain(["[\n"], entries, ["]\n"])
    return "jsonl", as_jsonl(records)


def _table(store: Store, job: Job, *, flat: bool) -> tuple[Sequence[str], Iterable[dict[str, Any]]]:
    """The columns of a CSV, and the records."""
    require_result(job)
    if job.kind == "selection":
        return PICK_COLUMNS, picks(store, job)
    if job.kind == "audit":
        return AUDIT_COLUMNS, picks(store, job, AUDIT_COLUMNS)
    gains = {f"{gain}_{part}": (gain, part) for gain in ("gain", "macro_f1_gain") for part in ("mean", "low", "high")}
    points = job.result["points"]
    if flat:
        points = [point | {name: point[gain][part] for name, (gain, part) in gains.items()} for point in points]
    return (*POINT_COLUMNS, *gains), points


def picks(store: Store, job: Job, columns: Sequence[str] = PICK_COLUMNS) -> Iterator[dict[str, Any]]:
    """A job's items in rank order, with their texts."""
    for batch in in_batches(job.result["items"]):
        with store.read() as connection:
            pool = pools.get(connection, job.pool_id)
            positions = items.positions_of(connection, pool.key, [pick["id"] for pick in batch])
            stored = items.describe(connection, pool, job.pool_version, [positions[pick["id"]] for pick in batch])
        for pick, item in zip(batch, stored, strict=True):
            yield {name: (pick | item)[name] for name in (*columns, "meta")}


def as_jsonl(records: Iterable[dict[str, Any]]) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def as_csv(records: Iterable[dict[str, Any]], columns: Sequence[str]) -> Iterator[str]:
    yield _csv_line(columns)
    for record in records:
        yield _csv_line([record[name] for name in columns])


def _csv_line(cells: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe makes it text."""
    if isinstance(cell, str) and FORMULA_START.match(cell) and not SIGNED_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell
