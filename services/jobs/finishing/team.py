"""Who is at work in a loop, and which answered texts need one more person."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import Snapshot
from ...finishing.intervals import Interval
from ...finishing.people import one_persons_error
from ...store.contents.pools import PoolRecord
from ...store.labeling import draws, item_states, label_records
from ...store.labeling.reservations import Hold
from .opinions import Opinions

# So many of a loop's texts go to two people at random: some soon, because the model needs to know how far to trust its
# labels, and then a few more in every batch.
FIRST_DOUBLES, DOUBLED_FRACTION, MOST_DOUBLED_FRACTION = 30, 0.04, 0.2
MOST_DOUBLES, MOST_DOUBLES_OF_POOL, DOUBLES_IN_SMALL_POOL, DOUBLES_OF_BUDGET = 400, 0.02, 20, 0.05
# A pair has two people, so an even share would be twice one's share of the answers. This leaves some slack.
LEAST_SHARE_FACTOR = 1.5

Names = set[str | None]


@dataclass(frozen=True)
class Team:
    opinions: Opinions
    holds: list[Hold]  # all that are in force, also those that have been answered
    asker: str | None
    ties: dict[int, Names]  # who has answered or skipped each of these rows
    failed_checks: dict[int, Names]  # likewise, for checks with one answer that differs from the guess
    readers: dict[int, Names]  # likewise, for all of those, and for the answered rows that someone holds
    label_count: int
    named_count: int  # the items that named people have answered, once there are doubles

    @cached_property
    def present(self) -> set[str]:
        """A person counts as present until the hold on their last batch ends, so nobody is waited for any longer."""
        names = [hold.annotator for hold in self.holds if hold.purpose == draws.FINISH]
        return set(filter(None, [self.asker, *names]))

    @cached_property
    def second_looks(self) -> dict[int, Names]:
        return {row: names for row, names in self.failed_checks.items() if self.present - names}

    @cached_property
    def doubts(self) -> dict[int, Names]:
        return self.second_looks | self.ties

    def doubts_for(self, annotator: str | None) -> np.ndarray:
        """Someone with no name cannot be a second person, but their answer has the say over a tie."""
        if not annotator:
            return np.array(list(self.ties), int)
        return np.array([row for row, names in self.doubts.items() if annotator not in names], int)

    def awaits(self, hold: Hold) -> bool:
        """Tell whether a hold on a text that has an answer still waits for its holder's."""
        row = hold.position
        is_double = row in self.opinions.doubled_in and len(self.opinions.votes(row)) == 1
        is_wanted = hold.is_overlap and hold.purpose == draws.FINISH and (row in self.doubts or is_double)
        return is_wanted and hold.annotator not in self.readers.get(row, ())

    @cached_property
    def pairs(self) -> list[list[tuple[str, int]]]:
        """The two names and answers of each text that chance gave to two people."""
        firsts = (list(self.opinions.first_answers(row).items())[:2] for row in self.opinions.doubled_in)
        return [pair for pair in firsts if len(pair) == 2]

    @cached_property
    def people_error(self) -> Interval | None:
        differs = np.array([first != second for (_, first), (_, second) in self.pairs], bool)
        return one_persons_error(differs, self.label_count) if len(differs) else None

    @property
    def slip(self) -> float:
        """The chance of a wrong answer that second looks will catch. Someone who works alone is right by definition."""
        return (self.people_error.estimate or 0) if self.people_error and len(self.present) > 1 else 0


def doubles_wanted(answers: int, items: int, max_answers: int | None) -> int:
    for_answers = min(FIRST_DOUBLES + DOUBLED_FRACTION * answers, MOST_DOUBLED_FRACTION * answers)
    for_pool = min(max(MOST_DOUBLES_OF_POOL * items, DOUBLES_IN_SMALL_POOL), MOST_DOUBLES)
    return int(min(for_answers, for_pool, DOUBLES_OF_BUDGET * (max_answers or math.inf)))


def doubles_due(wanted: int, under_way: int, own_doubles: int, share_of_answers: float) -> int:
    """Whoever gives many of the answers must be in many of the pairs, though others have filled the number wanted."""
    own_wanted = int(wanted * min(LEAST_SHARE_FACTOR * share_of_answers, 1))
    return max(wanted - under_way, min(own_wanted - own_doubles, 2 * wanted - under_way))


def load_team(
    connection: Connection,
    pool: PoolRecord,
    snapshot: Snapshot,
    opinions: Opinions,
    holds: list[Hold],
    differing_checks: Iterable[int],
    asker: str | None,
) -> Team:
    disputed = item_states.ever_disputed(connection, pool.key) if pool.disputed_count else []
    failed = [row for row in differing_checks if len(opinions.votes(row)) == 1 and not opinions.is_decreed(row)]
    held = [hold.position for hold in holds if hold.is_overlap]
    rows = sorted(row for row in {*disputed, *failed, *held} if not snapshot.blank[row])
    labels = item_states.current_labels(connection, pool, rows)
    names = {row: {answer.annotator for answer in own.answers} | own.skipped_by for row, own in labels.items()}
    return Team(
        opinions=opinions,
        holds=holds,
        asker=asker,
        ties={row: names[row] for row, own in labels.items() if own.tied},
        failed_checks={row: names[row] for row in failed if row in names},
        readers=names,
        label_count=len(snapshot.label_sets),
        named_count=len(label_records.answered_by_named(connection, pool)) if opinions.doubled_in else 0,
    )
