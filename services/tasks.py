"""Do a job's work: the one service that workers call."""

from typing import Any

from entropick.services.audit.job import run_audit
from entropick.services.evaluation.job import evaluate_picks, start_evaluation
from entropick.services.evaluation.trials import run_trial
from entropick.services.options import SelectionOptions
from entropick.services.progress import Progress
from entropick.services.selection.job import run_selection
from entropick.services.store import pools, snapshots
from entropick.services.store.database import Store
from entropick.services.store.jobs import OWN_SHARE, Job
from entropick.services.store.parts import Outcome
from entropick.services.store.snapshots import Snapshot
from entropick.services.text.corpus import Corpus
from entropick.services.training.workbench import Workbench


def _select(bench: Workbench, snapshot: Snapshot, request: dict[str, Any]) -> Outcome:
    options = SelectionOptions.model_validate(request["options"])
    if not options.evaluate:
        return Outcome(run_selection(bench, snapshot, options, request["warnings"])[0])
    with bench.corpus.progress.stage("selecting", OWN_SHARE):
        result, rows = run_selection(bench, snapshot, options, request["warnings"])
        return evaluate_picks(bench, snapshot, options, result, rows)


HANDLERS = {"selection": _select, "evaluation": start_evaluation, "trial": run_trial, "audit": run_audit}


def perform(store: Store, job: Job, progress: Progress) -> Outcome:
    with progress.stage("reading", 0.02), store.read() as connection:
        pool = pools.get(connection, job.pool_id)
        snapshot = snapshots.load(connection, pool, job.pool_version)
    bench = Workbench(store, pool, Corpus.from_pool(store, snapshot, progress))
    return HANDLERS[job.kind](bench, snapshot, job.request)
