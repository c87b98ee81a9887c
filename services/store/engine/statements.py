"""Inserts, batches and pages that work alike on SQLite and PostgreSQL."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, LargeBinary, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError

Entry = TypeVar("Entry")

# This is below both databases' limits on the values in one statement.
VALUES_PER_QUERY = 10_000


def insert_rows(connection: Connection, table: Table, rows: Sequence[tuple]) -> None:
    """Insert tuples in the table's column order."""
    if rows:
        insert_columns(connection, table, dict(zip(table.columns.keys(), zip(*rows, strict=True), strict=True)))


def insert_columns(connection: Connection, table: Table, columns: Mapping[str, Sequence]) -> None:
    """Insert columns of one length, by the driver's fastest route."""
    filled = {name: values for name, values in columns.items() if values.count(None) < len(values)}
    names = ", ".join(f'"{name}"' for name in filled)
    if connection.dialect.name == "postgresql":
        driver: Any = connection.connection.driver_connection
        try:
            with driver.cursor() as cursor, cursor.copy(f"COPY {table.name} ({names}) FROM STDIN") as copy:
                for row in zip(*filled.values(), strict=True):
                    copy.write_row(row)
        except driver.OperationalError as error:  # as SQLAlchemy would raise it
            raise OperationalError("COPY", None, error) from None
        return

    width = len(filled)
    row_by_row: list[Any] = [None] * sum(map(len, filled.values()))
    for number, (name, values) in enumerate(filled.items()):
        if isinstance(table.c[name].type, LargeBinary):  # The driver searches for an adapter for each `bytes`.
            values = [None if value is None else bytearray(value) for value in values]
        row_by_row[number::width] = values
    # Statements with many rows each take half the time of executemany.
    marks = f"({','.join('?' * width)})"
    for batch in in_batches(row_by_row, VALUES_PER_QUERY // width * width):
        statement = f"INSERT INTO {table.name} ({names}) VALUES {','.join([marks] * (len(batch) // width))}"
        connection.exec_driver_sql(statement, tuple(batch))


def insert_for(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """Start an insert that can say what to do on a conflict."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)


def insert_if_absent(connection: Connection, table: Table, **values: Any) -> bool:
    statement = insert_for(connection, table).values(**values).on_conflict_do_nothing().returning(*table.primary_key)
    return connection.execute(statement).first() is not None


def is_among(column: ColumnElement[int], numbers: Sequence[int]) -> ColumnElement[bool]:
    """A page or an export asks for an unbroken run, which needs no parameter for each number."""
    if len(numbers) > 1 and list(numbers) == list(range(numbers[0], numbers[0] + len(numbers))):
        return column.between(numbers[0], numbers[-1])
    return column.in_(numbers)


def in_batches(values: Sequence, size: int = VALUES_PER_QUERY) -> Iterator[Sequence]:
    for start in range(0, len(values), size):
        yield values[start : start + size]


def split_page(
    entries: Sequence[Entry], limit: int, cursor_after: Callable[[Entry], int]
) -> tuple[Sequence[Entry], str | None]:
    """Return one page and its `next_cursor`. Read one entry more than `limit`, to see whether a page follows."""
    next_cursor = str(cursor_after(entries[limit - 1])) if len(entries) > limit else None
    return entries[:limit], next_cursor
