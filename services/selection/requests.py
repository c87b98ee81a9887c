"""Accept a selection request, or refuse it at once."""

from collections.abc import Sequence

from sqlalchemy import Connection

from entropick.services.evaluation.made_picks import check_picks_can_be_evaluated
from entropick.services.evaluation.requests import check_trials
from entropick.services.options import SelectionOptions
from entropick.services.selection.plan import make_plan
from entropick.services.settings import Settings
from entropick.services.store import jobs, snapshots
from entropick.services.store.pools import Pool


def request_selection(
    connection: Connection,
    settings: Settings,
    pool: Pool,
    options: SelectionOptions,
    warnings: Sequence[dict[str, str]] = (),
) -> str:
    """The id of a job on the pool's current version. Its result will repeat `warnings`."""
    snapshot = snapshots.load(connection, pool, pool.version)
    plan = make_plan(snapshot, options, settings)
    if options.evaluate:
        check_picks_can_be_evaluated(snapshot, plan, options)
        check_trials(settings, options, 2, len(snapshot.classes))
    request = {"options": options.model_dump(include=set(SelectionOptions.model_fields)), "warnings": list(warnings)}
    return jobs.create(connection, pool, "selection", request)
