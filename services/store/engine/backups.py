"""Copy the embedded store to one file, and back. Caches are left out: they are rebuilt."""

import fcntl
import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from sqlalchemy import func, select
from sqlalchemy.exc import DatabaseError

from ...errors import ConflictError, InvalidError
from ...settings import Settings
from ..schema import pools
from .database import sqlite_file
from .outages import cause_of
from .upgrade import read_only, require_known

SQLITE_FILES = ("", "-wal", "-shm")


def mark_in_use(file: Path, *, alone: bool = False) -> IO[str]:
    """Mark a SQLite file as in use while the returned file is open. Many services may, but a restore must be alone.

    A process that dies releases its mark.
    """
    mark = Path(f"{file}.in-use").open("a")  # noqa: SIM115
    try:
        fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
    except BlockingIOError:
        mark.close()
        detail = f"A service or a worker is using {file}. Stop it first, or restore into another --data-dir."
        raise ConflictError("store_in_use", detail, path=file) from None
    return mark


def _require_sqlite_file(settings: Settings) -> Path:
    if (file := sqlite_file(settings)) is None:
        raise InvalidError("not_embedded", "This is for the SQLite store. For PostgreSQL, use pg_dump and pg_restore.")
    return file


def _checked_copy(source: Path, folder: Path) -> tuple[Path, int]:
    """Copy what `source` holds at this moment to a new, private file. Return it and the number of its pools."""
    with NamedTemporaryFile(dir=folder, prefix=".entropick-", delete=False) as empty:
        copy = Path(empty.name)
    try:
        with read_only(source) as connection, closing(sqlite3.connect(copy)) as target:
            if require_known(connection) is None:
                raise sqlite3.DatabaseError("it has none of Entropick's tables")
            connection.connection.driver_connection.backup(target)  # type: ignore[union-attr]
            target.execute("PRAGMA journal_mode=DELETE")
            if (verdict := target.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(f"it is damaged: {verdict}")
        return copy, _count_pools(copy)
    except BaseException as error:
        copy.unlink()
        if isinstance(error, sqlite3.Error | DatabaseError):
            cause = cause_of(error)
            raise InvalidError("not_copied", f"{source} was not copied: {cause}.", path=source, cause=cause) from None
        raise


def _count_pools(file: Path) -> int:
    with read_only(file) as connection:
        return connection.execute(select(func.count()).where(pools.c.version > 0)).scalar_one()


def _move_durably(copy: Path, target: Path) -> None:
    """The file arrives completely or not at all, even if the power fails."""
    copy.replace(target)
    folder = os.open(target.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def back_up(settings: Settings, target: Path, *, replace: bool) -> int:
    """Write a backup, and return the number of its pools. The service may be running."""
    if not (file := _require_sqlite_file(settings)).exists():
        raise InvalidError("no_store", f"There is no store at {file}. Check --data-dir.", path=file)
    if target.resolve() in [Path(f"{file.resolve()}{suffix}") for suffix in SQLITE_FILES]:
        raise InvalidError("not_copied", f"{target} is the store itself. Name another file.", path=target)
    if target.exists() and not replace:
        raise ConflictError("file_exists", f"{target} exists. Name another file, or add --force.", path=target)
    copy, count = _checked_copy(file, target.parent)
    _move_durably(copy, target)
    return count


def restore(settings: Settings, source: Path, *, replace: bool) -> tuple[int, Path | None]:
    """Restore a backup. Return the number of its pools, and the path to which any existing store was moved."""
    file, moved = _require_sqlite_file(settings), None
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with mark_in_use(file, alone=True):
        if file.exists() and not replace and not _is_empty(file):
            detail = f"{file} holds data. Add --force to move it aside and restore."
            raise ConflictError("store_exists", detail, path=file)
        copy, count = _checked_copy(source, file.parent)
        aside = Path(f"{file}.replaced-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
        for suffix in SQLITE_FILES:
            with suppress(FileNotFoundError):
                Path(f"{file}{suffix}").rename(f"{aside}{suffix}")
                moved = aside
        _move_durably(copy, file)
        shutil.rmtree(settings.data_dir / "cache", ignore_errors=True)
    return count, moved


def _is_empty(file: Path) -> bool:
    try:
        return not _count_pools(file)
    except DatabaseError:
        return False
