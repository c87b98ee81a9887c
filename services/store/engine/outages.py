"""Tell a full disk from a database that is away."""

import errno
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import InterfaceError, OperationalError, TimeoutError

from ...errors import DiskFullError
from ...runtime.disk import has_room

DATABASE_ERRORS = (OperationalError, InterfaceError, TimeoutError)


def is_disk_full(error: BaseException) -> bool:
    cause = getattr(error, "orig", error)
    return (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
        or getattr(cause, "sqlstate", None) == "53100"
    )


def cause_of(error: BaseException) -> str:
    """Return the first line of the driver's message. The later ones may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def require_room(connection: Connection, size: int) -> None:
    if connection.dialect.name != "sqlite":
        return
    folder = Path(connection.engine.url.database or "").parent
    if not has_room(folder, 2 * size):  # SQLite writes everything twice: to its log, and then to the file.
        raise DiskFullError
