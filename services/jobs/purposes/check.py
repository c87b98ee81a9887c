"""Purpose check: draw uniformly from the candidates, and record the draw, on which a guarantee will rest."""

from typing import Self

import numpy as np
from pydantic import model_validator
from sqlalchemy import Connection

from ...dataset.snapshot import NO_ROWS
from ...errors import Notice, counted
from ...finishing.sample import is_waiting
from ...items import Split
from ...store.contents import pools, snapshots
from ...store.labeling import draws, item_states, reservations
from ...store.work import jobs
from ..finishing.by_hand.checks import waiting_checks
from .purpose import BatchOptions, BatchResult, Purpose

# With this among the seeds, a draw has nothing in common with any other random order of the pool.
CHECK_SALT = 0x636865636B
REASON = "The picks only measure the model, so they are a uniform draw. A gap in them counts as an error."


class CheckOptions(BatchOptions):
    @model_validator(mode="after")
    def _a_check_is_uniform(self) -> Self:
        if self.purpose == Check.name and self.strategy not in ("auto", "random"):
            raise ValueError(f"purpose check {Check.summary}, so leave strategy out")
        return self


class Check(Purpose[CheckOptions]):
    name = draws.CHECK
    summary = "is a uniform draw from all candidates that measures the model"
    options_type = CheckOptions
    unfit_options = ("balance", "prune", "overlap", "evaluate")

    def select(self) -> BatchResult:
        context, size = self.context, self.request.size
        rows, version = self._draw()
        result = self.unscored_result(rows, "random", REASON)
        result.pool_version = version
        if len(rows) < size:
            detail = (
                f"Only {len(rows)} of the {counted(size, 'text')} asked for could be drawn. "
                "Checks come from the unlabeled texts that are not excluded, held or drawn already."
            )
            result.warnings.append(Notice("fewer_than_requested", detail, count=len(rows), size=size))
        with context.store.read() as connection:
            _, held_rows = self._taken(connection)
        if held := len(np.intersect1d(held_rows, context.snapshot.rows(Split.CANDIDATE))):
            detail = f"The sample does not speak for {counted(held, 'held text')}, which will stay open."
            result.warnings.append(Notice("reserved_left_out", detail, count=held))
        if not self.request.annotator:
            result.warnings += waiting_checks(context)
        return result

    def _taken(self, connection: Connection) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows that a new draw must leave alone: those drawn before, and those that are held."""
        pool_key = self.context.pool.key
        held = [hold.position for hold in reservations.in_force(connection, pool_key)]
        return draws.check_rows(connection, pool_key), np.array(held, int)

    def _draw(self) -> tuple[np.ndarray, int]:
        """Draw with no lock held, and again from the newer pool if someone was quicker with any of the rows."""
        context, request = self.context, self.request
        store, job, pool, snapshot = context.store, context.job, context.pool, context.snapshot
        with store.write() as connection:
            if jobs.is_still_leased(connection, job):
                draws.remove(connection, job.key)  # An earlier run may have drawn, and died before anyone saw that.
        while True:
            with store.read_consistently() as connection:
                drawn, held = self._taken(connection)
                own = draws.check_rows(connection, pool.key, request.annotator) if request.annotator else NO_ROWS
            own = own[own < len(snapshot.labels)]
            kept = own[is_waiting(snapshot, own) & ~np.isin(own, self.excluded_rows)][: request.size]
            eligible = snapshot.has_split(Split.CANDIDATE)
            ruled_out = np.r_[self.excluded_rows, drawn, held]
            eligible[ruled_out[ruled_out < len(eligible)]] = False
            new = snapshot.shuffled(np.flatnonzero(eligible), request.seed, CHECK_SALT, len(drawn))
            new = new[: request.size - len(kept)]

            with pools.editing(store, pool.id) as edit:
                if not jobs.is_still_leased(edit.connection, job):
                    return NO_ROWS, pool.version
                drawn_now, held_now = self._taken(edit.connection)
                changed = item_states.changed_since(edit.connection, pool.key, pool.version)
                is_unchanged = np.array_equal(drawn_now, drawn) and edit.pool.text_revision == pool.text_revision
                if is_unchanged and not np.isin(np.r_[kept, new], [*changed, *held_now]).any():
                    details = {"pool_version": pool.version, "annotator": request.annotator}
                    draws.save(edit.connection, job, self.name, new, eligible, **details)
                    return np.r_[kept, new], pool.version
            with store.read_consistently() as connection:
                pool = pools.get(connection, pool.id)
                snapshot = snapshots.load(connection, pool)

    @classmethod
    def release(cls, connection: Connection, job: jobs.JobRecord) -> None:
        """Take back the end that nobody got to. The item that they stopped at stays, because it may be a hard one."""
        rows = draws.rows_of_job(connection, job.key).tolist()
        states = item_states.states_at(connection, job.pool_key, None, rows)
        is_touched = [row not in states or states[row].split != Split.CANDIDATE for row in rows]
        touched_count = max((rank for rank, touched in enumerate(is_touched, 1) if touched), default=0)
        draws.shorten(connection, job.key, touched_count + 1)
