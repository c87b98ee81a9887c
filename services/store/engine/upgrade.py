"""Bring a database to the current format."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool, create_engine, func, select

from ...errors import ConflictError, quoted
from .database import Store, sqlite_file

MIGRATIONS = Path(__file__).parent.with_name("migrations")
MIGRATION_LOCK = 0x656E7472


def require_known(connection: Connection) -> str | None:
    """Return the database's format, or None if it is empty. A format that this version does not know is refused."""
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision not in (None, *(script.revision for script in ScriptDirectory(MIGRATIONS).walk_revisions())):
        detail = f"The database has format {quoted(revision)}, from a newer Entropick than this one."
        remedy = "Upgrade Entropick, or restore a backup."
        raise ConflictError("newer_database", f"{detail} It was not changed. {remedy}", format=revision)
    return revision


@contextmanager
def read_only(file: Path) -> Iterator[Connection]:
    """Open a SQLite file without changing it, as the settings of a store's own connection would."""
    uri = f"{file.resolve().as_uri()}?mode=ro"
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(uri, uri=True), poolclass=NullPool)
    with engine.connect() as connection:
        yield connection


def upgrade(store: Store) -> None:
    """Run the migrations that are due. Processes that start at once take turns."""
    if (file := sqlite_file(store.settings)) and file.exists():
        with read_only(file) as connection:
            require_known(connection)
    with store.write(long_wait=True) as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")  # Another process's migration may take long.
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        require_known(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
