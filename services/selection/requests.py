"""Accept a selection request, or refuse it at once."""

from collections.abc import Sequence

from sqlalchemy import Connection

from entropick.services.options import SelectionOptions
from entropick.services.selection.plan import make_plan
from entropick.services.store import jobs, snapshots
from entropick.services.store.pools import Pool


def request_selection(
    connection: Connection, pool: Pool, options: SelectionOptions, warnings: Sequence[dict[str, str]] = ()
) -> str:
    """The id of a job on the pool's current version. Its result will repeat `warnings`."""
    make_plan(snapshots.load(connection, pool, pool.version), options)
    request = {"options": options.model_dump(include=set(SelectionOptions.model_fields)), "warnings": list(warnings)}
    return jobs.create(connection, pool, "selection", request)
