"""A lock between all processes that use one SQLite file. A process that dies releases it."""

import fcntl
from pathlib import Path
from typing import IO

from ...errors import ConflictError


def mark_in_use(file: Path, *, alone: bool = False) -> IO[str]:
    """Mark a SQLite file as in use while the returned file is open. Many services may, but a restore must be alone."""
    mark = Path(f"{file}.in-use").open("a")  # noqa: SIM115
    try:
        fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
    except BlockingIOError:
        mark.close()
        detail = f"A service or a worker is using {file}. Stop it first, or restore into another --data-dir."
        raise ConflictError("store_in_use", detail, path=file) from None
    return mark
