"""Tell a full disk from a database that is away, and keep a disk from filling."""

import errno
import shutil
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import InterfaceError, OperationalError, TimeoutError

from entropick.services.errors import DiskFullError

DATABASE_ERRORS = (OperationalError, InterfaceError, TimeoutError)
# Uploads leave this much, or an eighth of a small disk: labels need room, and so does deleting a pool.
SPARE_BYTES = 256 * 2**20


def is_disk_full(error: BaseException) -> bool:
    cause = getattr(error, "orig", error)
    return (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
        or getattr(cause, "sqlstate", None) == "53100"
    )


def cause_of(error: BaseException) -> str:
    """The driver's first line. The later ones may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def has_room(folder: Path, size: int) -> bool:
    disk = shutil.disk_usage(folder)
    return disk.free - size >= min(SPARE_BYTES, disk.total // 8)


def require_room(connection: Connection, size: int) -> None:
    """SQLite writes everything twice: to its log, and then to the file."""
    if connection.dialect.name == "sqlite" and not has_room(
        Path(connection.engine.url.database or "").parent, 2 * size
    ):
        raise DiskFullError
