"""The classes of a multi-label pool. A label is stored as the number of a set of classes, so it is one number too."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..items import LabelValue, as_list
from ..tasks.multi_label import MultiLabel
from .classes import Classes


class LabelSet(NamedTuple):
    members: tuple[int, ...]  # stored class numbers
    items: int = 0  # that have it as their label


@dataclass(frozen=True)
class SetsOfClasses(Classes):
    sets: tuple[LabelSet, ...] = ()  # by number

    task = MultiLabel()

    @cached_property
    def _present_members(self) -> list[frozenset[int]]:
        present = self._present_numbers
        return [frozenset(n for member in each.members if (n := present[member]) is not None) for each in self.sets]

    @cached_property
    def number_of_set(self) -> dict[frozenset[int], int]:
        """Merging classes can make sets equal. The first of those then stands for them all."""
        last_first = reversed(list(enumerate(self._present_members)))
        return {members: number for number, members in last_first if members or not self.sets[number].members}

    def resolve(self, label: int | None) -> int | None:
        """Return None for a set whose classes were all removed. The empty set would say that no class applies."""
        if label is None or (self.sets[label].members and not self._present_members[label]):
            return None
        return self.number_of_set[self._present_members[label]]

    def classes_in(self, label: int) -> frozenset[int]:
        return self._present_members[label]

    @cached_property
    def _columns(self) -> dict[int, int]:
        return {number: column for column, number in enumerate(self.numbers.values())}

    def name_of(self, label: int | None) -> list[str] | None:
        if (label := self.resolve(label)) is None:
            return None
        return [self.entries[number].name for number in sorted(self.classes_in(label), key=self._columns.__getitem__)]

    def present_label(self, label: LabelValue) -> list[str]:
        return [self.present_name(name) for name in as_list(label)]

    def labels_with(self, class_number: int) -> list[int]:
        return [label for label, members in enumerate(self._present_members) if class_number in members]

    def label_counts(self) -> list[int]:
        return [each.items for each in self.sets]

    def class_counts(self) -> Counter[int]:
        counts: Counter[int] = Counter()
        for each, members in zip(self.sets, self._present_members, strict=True):
            counts.update(dict.fromkeys(members, each.items))
        return counts

    def label_table(self) -> tuple[np.ndarray, list[int]]:
        # The order follows from the sets alone, and not from the order in which a file brought them.
        by_columns = {tuple(sorted(map(self._columns.__getitem__, members))): members for members in self.number_of_set}
        table, row_of = np.zeros((len(by_columns), len(self.numbers)), bool), {}
        for row, columns in enumerate(sorted(by_columns)):
            table[row, list(columns)] = True
            row_of[by_columns[columns]] = row
        return table, [-1 if self.resolve(n) is None else row_of[self.classes_in(n)] for n in range(len(self.sets))]
