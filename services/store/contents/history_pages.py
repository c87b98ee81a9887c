"""Which rows of a pool's history are wanted. Label records and text changes are numbered as one sequence."""

from dataclasses import dataclass

from sqlalchemy import Select, Table


@dataclass(frozen=True)
class HistoryPage:
    limit: int
    before: int | None  # Only rows with a lower number are wanted.
    positions: list[int] | None
    annotator: str | None

    def narrow(self, query: Select, table: Table) -> Select:
        """Keep this page's rows of the table, the newest first."""
        if self.before is not None:
            query = query.where(table.c.number < self.before)
        if self.positions is not None:
            query = query.where(table.c.position.in_(self.positions))
        if self.annotator is not None:
            query = query.where(table.c.annotator == self.annotator)
        return query.order_by(table.c.number.desc()).limit(self.limit)
