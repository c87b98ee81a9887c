"""Do a job's work: the one service that workers call."""

from collections.abc import Callable
from functools import cache
from typing import Any

from sqlalchemy import Connection

from entropick.services.audit.job import run_audit
from entropick.services.evaluation.job import evaluate_picks, start_evaluation
from entropick.services.evaluation.results import merge_trials
from entropick.services.evaluation.trials import run_trial
from entropick.services.options import SelectionOptions
from entropick.services.progress import Progress
from entropick.services.selection.job import run_selection
from entropick.services.sharing import run_share
from entropick.services.store import parts, pools, snapshots, usage
from entropick.services.store.cache import Arrays
from entropick.services.store.database import Store
from entropick.services.store.jobs import OWN_SHARE, Job
from entropick.services.store.parts import Outcome, Pause
from entropick.services.store.snapshots import Snapshot
from entropick.services.text.corpus import Corpus, Helpers, WorkSplit
from entropick.services.training.workbench import Workbench


def _select(bench: Workbench, snapshot: Snapshot, request: dict[str, Any]) -> Outcome:
    options = SelectionOptions.model_validate(request["options"])
    if not options.evaluate:
        return Outcome(run_selection(bench, snapshot, options, request["warnings"])[0])
    with bench.corpus.progress.stage("selecting", OWN_SHARE):
        result, rows = run_selection(bench, snapshot, options, request["warnings"])
        return evaluate_picks(bench, snapshot, options, result, rows)


HANDLERS = {
    "selection": _select,
    "evaluation": start_evaluation,
    "trial": run_trial,
    "audit": run_audit,
    "share": run_share,
}


def perform(store: Store, job: Job, progress: Progress, other_workers: Callable[[], int]) -> Outcome | Pause:
    """A job that paused starts again from the top, and finds its model and its helpers' arrays stored."""
    earlier = job.request.get("paused", {"timings": {}, "trained": []})
    progress.fraction = job.fraction
    progress.timings |= earlier["timings"]
    whole = job.parent_key or job.key

    def shared(key: str) -> Arrays | None:
        with store.read() as connection:
            return parts.shared(connection, whole, key)

    with progress.stage("reading", 0.02), store.read() as connection:
        pool = pools.get(connection, job.pool_id)
        snapshot = snapshots.load(connection, pool, job.pool_version)
        left = parts.shared_keys(connection, whole) if job.parent_key or "paused" in job.request else frozenset()
    corpus = Corpus.from_pool(store, snapshot, progress)
    corpus.helpers = Helpers((lambda: 0) if job.parent_key else cache(other_workers), shared, left)
    bench = Workbench(store, pool, corpus, job_key=job.key, trained=earlier["trained"])
    try:
        return HANDLERS[job.kind](bench, snapshot, job.request)
    except WorkSplit as split:
        paused = {"timings": progress.timings, "trained": bench.trained}
        return Pause(split.stage, job.request | {"paused": paused}, split.requests)


def record(connection: Connection, job: Job, outcome: Outcome | Pause, progress: Progress) -> list[Job]:
    """Store a turn's outcome, and return the jobs that are now due."""
    if isinstance(outcome, Pause):
        return parts.pause(connection, job, outcome)
    due = (
        parts.finish_share(connection, job)
        if job.kind == "share"
        else parts.finish(connection, job, outcome, merge_trials)
    )
    usage.add_timings(connection, job.kind, progress.timings)
    return due
