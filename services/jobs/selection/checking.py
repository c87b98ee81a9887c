"""Purpose check: draw uniformly from the candidates, and record the draw, on which a guarantee will rest."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import NO_ROWS, Snapshot
from ...errors import Notice
from ...finishing.sample import is_waiting
from ...items import Split
from ...store.contents import pools, snapshots
from ...store.contents.pools import PoolRecord
from ...store.labeling import checks, item_states, reservations
from ...store.work import jobs
from ..context import JobContext
from .request import SelectionOptions
from .result import Pick, SelectionResult

# With this among the seeds, a draw has nothing in common with any other random order of the pool.
CHECK_SALT = 0x636865636B


@dataclass(frozen=True)
class _Taken:
    """The rows that a new draw must leave alone."""

    drawn: np.ndarray
    held: np.ndarray

    @classmethod
    def now(cls, connection: Connection, pool: PoolRecord) -> "_Taken":
        held = [hold.position for hold in reservations.in_force(connection, pool.key)]
        return cls(checks.drawn(connection, pool.key), np.array(held, int))


def select_checks(context: JobContext, request: SelectionOptions, excluded_rows: np.ndarray) -> SelectionResult:
    rows, version = _draw(context, request, excluded_rows)
    ids = context.ids_of(rows)
    warnings = list(context.checkpoint.upload_warnings)
    if len(ids) < request.size:
        detail = f"Only {len(ids)} of the {request.size} items asked for could be drawn."
        cause = "Checks come from the candidates that are not excluded, reserved or drawn already."
        warnings.append(Notice("fewer_than_requested", f"{detail} {cause}"))
    with context.store.read() as connection:
        held_count = len(set(_Taken.now(connection, context.pool).held) & set(context.snapshot.rows(Split.CANDIDATE)))
    if held_count:
        detail = (
            f"{held_count} candidates are reserved, so the sample does not speak for them, and they will stay open."
        )
        warnings.append(Notice("reserved_left_out", detail))
    warnings += [] if request.annotator else waiting_checks(context)
    unscored = {"entropy": None, "predicted_label": None, "confidence": None}
    return SelectionResult(
        ids=ids,
        items=[Pick(id=item_id, rank=rank, **unscored) for rank, item_id in enumerate(ids, 1)],
        strategy="random",
        reason="The picks only measure the model, so they are a uniform draw. A gap in them counts as an error.",
        purpose="check",
        seed=request.seed,
        pool_version=version,
        model=None,
        warnings=warnings,
        timings=context.progress.timings,
        device="cpu",
        reserved_until=None,
        stopping=None,
        profile=None,
    )


def waiting_checks(context: JobContext) -> list[Notice]:
    """Tell of the other selections' checks that have no answer yet."""
    with context.store.read() as connection:
        draws = checks.draws_of(connection, context.pool, len(context.snapshot.labels))
    counts = {draw.job_id: int(is_waiting(context.snapshot, draw.rows).sum()) for draw in draws}
    remedy = f"GET /v1/pools/{context.pool.id}/checks lists them."
    return [
        Notice("checks_waiting", f"{count} earlier checks of {job_id} still need an answer. {remedy}")
        for job_id, count in counts.items()
        if count and job_id != context.job.id
    ]


def _draw(context: JobContext, request: SelectionOptions, excluded_rows: np.ndarray) -> tuple[np.ndarray, int]:
    """Draw with no lock held, and again from the newer pool if someone was quicker with any of the rows."""
    store, job, pool, snapshot = context.store, context.job, context.pool, context.snapshot
    with store.write() as connection:
        if jobs.is_still_leased(connection, job):
            checks.remove(connection, job.key)  # An earlier run may have drawn, and died before anyone saw that.
    while True:
        with store.read_consistently() as connection:
            taken = _Taken.now(connection, pool)
            own = checks.drawn(connection, pool.key, request.annotator) if request.annotator else NO_ROWS
        own = own[own < len(snapshot.labels)]
        kept = own[is_waiting(snapshot, own) & ~np.isin(own, excluded_rows)][: request.size]
        eligible = _eligible(snapshot, np.r_[excluded_rows, taken.drawn, taken.held])
        new = snapshot.shuffled(np.flatnonzero(eligible), request.seed, CHECK_SALT, len(taken.drawn))
        new = new[: request.size - len(kept)]

        with pools.editing(store, pool.id) as edit:
            if not jobs.is_still_leased(edit.connection, job):
                return NO_ROWS, pool.version
            now = _Taken.now(edit.connection, pool)
            changed = item_states.changed_since(edit.connection, pool.key, pool.version)
            is_unchanged = np.array_equal(now.drawn, taken.drawn) and edit.pool.text_revision == pool.text_revision
            if is_unchanged and not np.isin(np.r_[kept, new], [*changed, *now.held]).any():
                checks.add(edit.connection, job.key, pool.version, eligible, new, request.annotator)
                return np.r_[kept, new], pool.version
        with store.read_consistently() as connection:
            pool = pools.get(connection, pool.id)
            snapshot = snapshots.load(connection, pool)


def _eligible(snapshot: Snapshot, ruled_out: np.ndarray) -> np.ndarray:
    eligible = (snapshot.splits == Split.CANDIDATE) & ~snapshot.blank
    eligible[ruled_out[ruled_out < len(eligible)]] = False
    return eligible


def release_checks(connection: Connection, job: jobs.JobRecord) -> None:
    """Take back the end of a draw that nobody has got to. The item that they stopped at stays: it may be a hard one."""
    positions = checks.of_job(connection, job.key)
    states = item_states.states_at(connection, job.pool_key, None, positions)
    is_touched = [position not in states or states[position].split != Split.CANDIDATE for position in positions]
    touched_count = max((rank for rank, touched in enumerate(is_touched, 1) if touched), default=0)
    checks.shorten(connection, job.key, touched_count + 1)
