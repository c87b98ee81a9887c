"""Who answered what on a loop's checks, and on the texts that it gave to a further person."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from sqlalchemy import Connection

from ...store.contents.pools import PoolRecord
from ...store.labeling import label_records, second_opinions


class Opinion(NamedTuple):
    annotator: str | None
    label: int  # as a snapshot numbers it
    version: int
    is_final: bool
    stands: bool


@dataclass(frozen=True)
class Opinions:
    by_row: dict[int, list[Opinion]]  # the oldest first
    doubted_in: dict[int, int]  # the version at which a disagreement sent a row to a further person
    doubled_in: dict[int, int]  # the version at which chance did

    @classmethod
    def load(cls, connection: Connection, pool: PoolRecord, check_rows: Iterable[int]) -> Self:
        doubted, doubled = (second_opinions.asked_in(connection, pool, is_random=flag) for flag in (False, True))
        _, label_of = pool.classes.label_table()
        by_row = defaultdict(list)
        for row in label_records.all_answers(connection, pool, sorted({*check_rows, *doubted, *doubled})):
            label = label_of[json.loads(row.label)[0]]
            by_row[row.position].append(Opinion(row.annotator, label, row.version, row.final, row.is_current))
        return cls(dict(by_row), doubted, doubled)

    def of(self, row: int) -> list[Opinion]:
        return self.by_row.get(row, [])

    def votes(self, row: int) -> dict[str | None, int]:
        """Return each person's present answer, in the order in which they first answered."""
        standing = {opinion.annotator: opinion.label for opinion in self.of(row) if opinion.stands}
        return {
            opinion.annotator: standing[opinion.annotator] for opinion in self.of(row) if opinion.annotator in standing
        }

    def first_two(self, row: int) -> list[int]:
        """Return what the first two people said of a doubted row, before they could learn of each other's answer."""
        said: dict[str | None, int] = {}
        for opinion in self.of(row):
            if opinion.annotator not in said or opinion.version <= self.doubted_in[row]:
                said[opinion.annotator] = opinion.label
        return list(said.values())[:2]

    def first_answers(self, row: int) -> dict[str, int]:
        """Return what each named person said on their own, before any correction or review."""
        firsts: dict[str, int] = {}
        for opinion in self.of(row):
            if opinion.annotator and not opinion.is_final:
                firsts.setdefault(opinion.annotator, opinion.label)
        return firsts

    def is_decreed(self, row: int) -> bool:
        """A final label, or one with no name, has the say over the votes."""
        return any(opinion.stands and (opinion.is_final or opinion.annotator is None) for opinion in self.of(row))

    def without_further_votes(self, row: int) -> list[Opinion]:
        """Leave out the first answer of each person who was asked because others disagreed."""
        earlier: set[str | None] = {None}
        kept = []
        for opinion in self.of(row):
            was_asked = opinion.version > self.doubted_in.get(row, opinion.version)
            if opinion.is_final or opinion.annotator in earlier or not was_asked:
                kept.append(opinion)
            earlier.add(opinion.annotator)
        return kept
