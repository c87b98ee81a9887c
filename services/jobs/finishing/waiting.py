"""Say why a person gets no texts, though the pool is not done."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection

from ...errors import Notice
from ...store.contents.history_pages import HistoryPage
from ...store.labeling import label_records
from ...store.labeling.reservations import Hold
from .pool_loop import PoolLoop

# Someone who is at work asks for their next batch within this time.
EXPECTED_BACK_SECONDS = 20


def _end_of(holds: Sequence[Hold]) -> tuple[str, str]:
    """Return when the last of these ends, in words and for a program."""
    until = datetime.fromtimestamp(max(hold.until for hold in holds), UTC)
    return f"{until:%H:%M} UTC on {until:%Y-%m-%d}", until.isoformat()


def held_by_others(holds: Sequence[Hold]) -> Notice:
    count, (in_words, until) = len({hold.position for hold in holds}), _end_of(holds)
    detail = (
        f"What is left to read is held by others: {count:,} in all. Ask again once they have answered, or once their "
        f"holds end, at {in_words} at the latest."
    )
    return Notice("held_by_others", detail, count=count, until=until)


def _is_colleague_expected(connection: Connection, loop: PoolLoop) -> bool:
    """Tell whether someone who could settle a doubt has only just asked for a batch, or answered one."""
    now = time.time()
    active = {name for name, until in loop.stored.state.asking_until.items() if until > now}
    for name in loop.team.present - active:
        their_last = HistoryPage(limit=1, before=None, positions=None, annotator=name)
        latest = label_records.history(connection, loop.pool, their_last)
        active |= {name for stored in latest if (stored.record.at or 0) > now - EXPECTED_BACK_SECONDS}
    return any(active - names - {loop.team.asker} for names in loop.team.doubts.values())


def needs_another_person(connection: Connection, loop: PoolLoop) -> Notice:
    team, count = loop.team, len(loop.team.doubts)
    if _is_colleague_expected(connection, loop):
        detail = f"What is left needs another person, and a colleague is about to take it: {count:,} in all."
        return Notice("waiting_for_colleague", detail, count=count)
    colleagues = [hold for hold in team.holds if hold.annotator in team.present - {team.asker}]
    if team.second_looks and colleagues:
        in_words, until = _end_of(colleagues)
        detail = (
            f"What is left needs another person, to take a second look at {len(team.second_looks):,} of the checks. If "
            f"no colleague asks for a batch by {in_words}, or if theirs are released, the loop goes on without that."
        )
        return Notice("needs_another_person", detail, count=count, until=until)
    detail = (
        f"What is left needs another person. The answers to {count:,} of the texts are tied, and someone who has not "
        "answered them, or a reviewer's final label, must settle that."
    )
    return Notice("needs_another_person", detail, count=count)
