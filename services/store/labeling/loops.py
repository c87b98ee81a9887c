"""Where a pool's loop stands. Its parts and their guesses are stored as a completion's are."""

from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import BaseModel
from sqlalchemy import Connection, select, update

from ...finishing.forecast import Range
from ...finishing.goal import Goal
from ...finishing.intervals import Interval
from ...finishing.loop import Stage
from ..contents import pools
from ..engine.statements import insert_if_absent
from ..schema import loops

# Each has the pool's version when it was first handed out, and the number of the small class that it looks for.
PICKS = np.dtype([("row", "<i4"), ("version", "<i4"), ("sought", "<i4")])
NOT_SOUGHT = -1


class Outlook(BaseModel):
    """The latest forecast. Only a job can make one, so it is kept for those who just ask how things stand."""

    stage: Stage = "teach"
    answers_left: Range = Range.exactly(0)
    unlabeled: int = 0  # the texts without a person's label then
    accuracy: Interval | None = None
    suggestion_accuracy: Interval | None = None  # on the open texts


class NewTopic(BaseModel):
    """A group among the added texts that is unlike the earlier ones."""

    rows: list[int]  # the clearest, which people read first
    size: int
    words: list[str]
    examples: list[str]
    classes_before: int | None = None  # how many classes the pool had ever had when the topic was noticed


class LoopState(BaseModel):
    is_running: bool = False
    samples: int = 0
    excess: int = 0
    surprise: float = 1
    suggestions_at_draw: int = 0  # how many items had one at the last draw
    draft: str | None = None  # the job that stored the parts
    completion: str | None = None  # the job that ended the last loop
    waived_goal: Goal | None = None  # the one that this job could not reach within its budget
    outlook: Outlook = Outlook()
    first_position: int = 0  # The items before it belong to earlier loops.
    # Items from the first of these positions on count as added. Those before the second were tested for a new topic.
    known_items: int = 0
    tested_items: int = 0
    new_topic: NewTopic | None = None
    asking_until: dict[str, float] = {}  # Who has just asked for a batch, and until when they are expected again.

    def shows_the_same_as(self, other: "LoopState") -> bool:
        """Asking again is no news, or a screen that asks at each revision would cause the next one."""
        return self.model_dump(exclude={"asking_until"}) == other.model_dump(exclude={"asking_until"})


@dataclass(frozen=True)
class LoopRecord:
    revision: int = 0  # It counts the selections that changed the loop.
    state: LoopState = field(default_factory=LoopState)
    picks: np.ndarray = field(default_factory=lambda: np.empty(0, PICKS))


def get(connection: Connection, pool_key: int) -> LoopRecord:
    row = connection.execute(select(loops).filter_by(pool_key=pool_key)).first()
    if row is None:
        return LoopRecord()
    return LoopRecord(row.revision, LoopState.model_validate(row.state), np.frombuffer(row.picks, PICKS))


def save(connection: Connection, pool_key: int, record: LoopRecord, *, replacing: int) -> bool:
    """Tell whether it was saved, which it is only over the revision `replacing`."""
    values = {"revision": record.revision, "state": record.state.model_dump(), "picks": record.picks.tobytes()}
    if insert_if_absent(connection, loops, pool_key=pool_key, **values):
        return True
    same_revision = update(loops).filter_by(pool_key=pool_key, revision=replacing)
    return connection.execute(same_revision.values(values)).rowcount > 0


def save_outlook_before_loop(connection: Connection, pool_key: int, outlook: Outlook) -> None:
    """Until a loop has begun, the forecast comes from the jobs that users drive by hand."""
    stored = get(connection, pool_key)
    if not stored.revision and stored.state.outlook != outlook:
        pools.note_progress(connection, pool_key)  # This comes first, because every writer locks the pool first.
        save(connection, pool_key, LoopRecord(state=LoopState(outlook=outlook)), replacing=0)


def forget_words(connection: Connection, pool_key: int, words: set[str]) -> None:
    """The revision moves on, so that no selection can write back what it read before."""
    while (topic := (record := get(connection, pool_key)).state.new_topic) and words.intersection(topic.words):
        topic.words = [word for word in topic.words if word not in words]
        save(connection, pool_key, replace(record, revision=record.revision + 1), replacing=record.revision)
