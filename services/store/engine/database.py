"""Connections and transactions, alike on SQLite and PostgreSQL."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    create_engine,
    event,
    make_url,
    select,
)
from sqlalchemy.exc import OperationalError

from ...errors import InvalidError, UnavailableError
from ...limits import Limits
from ...runtime.cache import Cache
from ...settings import Settings

# Work that would be lost waits this long for another writer. A request waits for `write_wait_seconds`.
LONG_WAIT_SECONDS = 120

# A transaction may pause while a file is parsed, which a server's own shorter limit would end.
ALLOW_PAUSES = "SET LOCAL idle_in_transaction_session_timeout = '10min'"
LOCK_NOT_AVAILABLE = "55P03"  # PostgreSQL's code


class WriteRefusedError(OperationalError):
    """A worker treats this like any failure of the database, and the API gives its `answer`."""

    def __init__(self, code: str, detail: str, **params: object) -> None:
        self.answer = UnavailableError(code, detail, **params)
        super().__init__(None, None, self.answer)


class StoreBusyError(WriteRefusedError):
    def __init__(self, seconds: float) -> None:
        detail = (
            f"Another write has held the database for over {seconds:g} s, so nothing of this was stored. Deleting from "
            "a large pool can take that long, so try again. If it lasts, a worker is frozen, and must be restarted."
        )
        super().__init__("database_busy", detail, seconds=seconds)


class Store:
    def __init__(self, settings: Settings, *, long_wait: bool = False) -> None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.engine = _engine(settings)
        self.cache_folder = settings.data_dir / "cache"
        self._file = sqlite_file(settings)
        self._file_number: int | None = None  # its inode, once it exists
        self._waits_long = long_wait
        # SQLite's waiting writers sleep and try again. This process's own threads do better in a queue.
        self._sqlite_writer = threading.Lock()
        self._last_write_at = 0.0

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            if connection.dialect.name == "postgresql":  # A reader that computes would otherwise idle in a transaction.
                connection.execution_options(isolation_level="AUTOCOMMIT")
            yield connection

    @contextmanager
    def read_consistently(self) -> Iterator[Connection]:
        """Open a connection whose queries all see one moment. It keeps SQLite's log from being emptied, so be brief."""
        with self.engine.connect() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
                connection.exec_driver_sql(ALLOW_PAUSES)
            yield connection

    @contextmanager
    def write(self, *, long_wait: bool = False) -> Iterator[Connection]:
        """Open a transaction, of which all is stored or none."""
        self._require_file()
        seconds = max(self.settings.write_wait_seconds, LONG_WAIT_SECONDS if long_wait or self._waits_long else 0)
        try:
            with (self._write_to_sqlite if self._file else self._write_to_postgresql)(seconds) as connection:
                yield connection
        except OperationalError as error:
            cause = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None)
            if cause in ("SQLITE_BUSY", LOCK_NOT_AVAILABLE):
                raise StoreBusyError(seconds) from None
            raise
        self._require_file()

    @contextmanager
    def _write_to_sqlite(self, seconds: float) -> Iterator[Connection]:
        asked_at = time.monotonic()

        def seconds_left() -> float:
            """A queue that moves is only load. The limit is on the time in which no write has ended."""
            return max(asked_at, self._last_write_at) + seconds - time.monotonic()

        while not self._sqlite_writer.acquire(timeout=max(seconds_left(), 0)):
            if seconds_left() <= 0:
                raise StoreBusyError(seconds)
        try:
            with self.engine.begin() as connection:
                _begin_immediate(connection, seconds_left())
                try:
                    yield connection
                finally:
                    self._last_write_at = time.monotonic()
        finally:
            self._sqlite_writer.release()

    @contextmanager
    def _write_to_postgresql(self, seconds: float) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            connection.exec_driver_sql(f"{ALLOW_PAUSES}; SET LOCAL lock_timeout = {int(1000 * seconds)}")
            yield connection

    def _require_file(self) -> None:
        """SQLite goes on writing to a file that has been removed, and all of that is lost when the service stops."""
        try:
            number = self._file.stat().st_ino if self._file else None
        except OSError:
            number = None
        if self._file_number not in (None, number):
            detail = "The database's file was removed or replaced, so nothing can be saved."
            raise WriteRefusedError("database_removed", f"{detail} Export the pools, and restart.")
        self._file_number = number

    def cache(self, pool_id: str) -> Cache:
        return Cache(self.cache_folder / pool_id)

    def ping(self) -> None:
        self._require_file()
        with self.read() as connection:
            connection.execute(select(1))


def _begin_immediate(connection: Connection, seconds: float) -> None:
    """Without IMMEDIATE, a SQLite transaction that reads first fails when another writer got in between."""
    driver: Any = connection.connection.driver_connection
    driver.execute(f"PRAGMA busy_timeout = {int(1000 * max(seconds, 0.1))}")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    finally:
        driver.execute(f"PRAGMA busy_timeout = {1000 * LONG_WAIT_SECONDS}")


def limits_of(connection: Connection) -> Limits:
    """The operator's limits travel with the connection, so that no way of writing to a pool can leave them out."""
    return connection.get_execution_options()["limits"]


def sqlite_file(settings: Settings) -> Path | None:
    """Return the database's file, or None if it is PostgreSQL."""
    url = _url(settings)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def _url(settings: Settings) -> URL:
    url = make_url(settings.database_url or URL.create("sqlite", database=str(settings.data_dir / "entropick.db")))
    if "@" in (url.host or ""):
        detail = "ENTROPICK_DATABASE_URL has an @ in its password. Write it as %40, or give the password in PGPASSWORD."
        raise InvalidError("bad_setting", detail, setting="ENTROPICK_DATABASE_URL")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        detail = "ENTROPICK_DATABASE_URL must be postgresql://... or sqlite:///FILE."
        raise InvalidError("bad_setting", detail, setting="ENTROPICK_DATABASE_URL")
    return url


def _engine(settings: Settings) -> Engine:
    url = _url(settings)
    common: dict[str, Any] = {"hide_parameters": True, "pool_size": 10, "max_overflow": 40}
    common["execution_options"] = {"limits": settings}
    if url.get_backend_name() == "postgresql":
        # A server that vanishes without a word is given up on after about fifteen seconds.
        timeouts = {"connect_timeout": 5, "keepalives_idle": 5, "keepalives_interval": 3, "tcp_user_timeout": 15_000}
        # Behind PgBouncer, the next transaction may get a connection that does not know a prepared statement.
        return create_engine(url, pool_pre_ping=True, connect_args=timeouts | {"prepare_threshold": None}, **common)
    engine = create_engine(url, connect_args={"timeout": LONG_WAIT_SECONDS, "isolation_level": None}, **common)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: Any, _record: Any) -> None:
    if not connection.execute("PRAGMA page_count").fetchone()[0]:
        # Only a new file takes these settings. With auto_vacuum, deleting a pool shrinks the file.
        connection.executescript("PRAGMA page_size=16384; PRAGMA auto_vacuum=FULL")
    for pragma in ("journal_mode=WAL", "journal_size_limit=67108864", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
