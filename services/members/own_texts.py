"""Which texts are a member's own, and which they must still answer blind."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection

from ..errors import ForbiddenError, listed
from ..jobs.selection.job import SelectionJob
from ..jobs.selection.result import SelectionResult
from ..store.contents import items, pools, segments
from ..store.contents.members import MemberRecord
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.labeling import draws, label_records, reservations
from ..store.work import jobs


@dataclass(frozen=True)
class Veil:
    """What is kept from a member at this moment."""

    held: dict[str, int]  # by id, the positions of the texts that wait for their answer
    unguessed: set[str]  # the ids of the checks whose guesses and suggestions they may not see
    pool_version: int

    @classmethod
    def over(cls, store: Store, member: MemberRecord) -> Self:
        with store.read_consistently() as connection:
            pool = pools.get(connection, member.pool_id)
            given = _given_to(connection, pool, member)
            held = sorted(given - label_records.touched_by(connection, pool, member.name, given, only_answers=True))
            checks = draws.check_rows(connection, pool.key).tolist()
            # An annotator can still correct a check that they have answered, and a guess would sway that too.
            unguessed = checks if member.role == "annotator" else sorted(set(checks) & set(held))
            ids = items.column_at(connection, pool.key, "id", held)
            unguessed_ids = set(items.column_at(connection, pool.key, "id", unguessed))
            return cls(dict(zip(ids, held, strict=True)), unguessed_ids, pool.version)


def _given_to(connection: Connection, pool: PoolRecord, member: MemberRecord) -> set[int]:
    """A check that was drawn for someone waits for them with no hold."""
    held = {hold.position for hold in reservations.in_force(connection, pool.key) if hold.annotator == member.name}
    return held | set(draws.check_rows(connection, pool.key, member.name).tolist())


def require_own_texts(store: Store, member: MemberRecord, ids: Collection[str]) -> None:
    """An id that does not exist is refused as a colleague's is, so the answer does not tell which ids exist."""
    with store.read_consistently() as connection:
        pool = pools.get(connection, member.pool_id)
        positions = items.positions_of(connection, pool.key, list(ids))
        own = _given_to(connection, pool, member)
        own |= label_records.touched_by(connection, pool, member.name, set(positions.values()) - own)
        others = {item_id: positions.get(item_id) for item_id in ids if positions.get(item_id) not in own}
        foreign = _in_no_batch(connection, pool, member, others) if others else []
    if foreign:
        detail = f"An annotator reads and answers only their own texts. None of their batches had {listed(foreign)}."
        raise ForbiddenError("not_your_text", detail, ids=foreign)


def _in_no_batch(
    connection: Connection, pool: PoolRecord, member: MemberRecord, positions: Mapping[str, int | None]
) -> list[str]:
    """A batch stays its reader's after its hold has ended, so that an answer which arrives late is never lost."""
    left = dict(positions)
    for job in jobs.page(connection, None, None, pool.id, "succeeded", SelectionJob.name, annotator=member.name):
        batch = jobs.read_result(connection, job, SelectionResult)
        if batch is None or not (picked := left.keys() & batch.ids):
            continue
        # A later item may have taken the id of a deleted one.
        first_later = segments.first_position_after(connection, pool.key, batch.pool_version)
        for item_id in picked:
            position = left[item_id]
            if position is None or first_later is None or position < first_later:
                del left[item_id]
        if not left:
            break
    return list(left)
