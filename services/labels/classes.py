"""A pool's classes. A label is stored as a number, which outlasts any renaming.

In a single-label pool, that is its class's number. `label_sets.py` has the classes of a multi-label pool.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..errors import InvalidError, listed, quoted
from ..items import LabelValue, normalized_label
from ..tasks.single_label import SINGLE_LABEL
from ..tasks.task import Task

REMOVED = -1
DIGITS = "123456789"
WORD_WITH_FIRST_DIGIT = re.compile(r"(?<![^\W_])[0-9][^\W_]*")


@dataclass(frozen=True)
class PoolClass:
    name: str
    count: int = 0  # the items whose label holds it
    description: str | None = None
    added: bool = False  # Someone added or described it, so it is shown even while it has no labels.
    merged_into: int | None = None  # the number of the class that took its place, or REMOVED
    former_names: list[str] | None = None
    is_target: bool = False  # The pool's goal is to find it.


@dataclass(frozen=True)
class Classes:
    entries: tuple[PoolClass, ...] = ()  # by number
    declared: bool = False  # If so, a label of any other class is refused.

    task: ClassVar[Task] = SINGLE_LABEL

    # By a stored label

    def resolve(self, label: int | None) -> int | None:
        """Follow a stored label through merges to the present one. Return None if its class was removed."""
        return self.resolve_class(label)

    def classes_in(self, label: int) -> frozenset[int]:
        number = self.resolve_class(label)
        return frozenset(() if number is None else [number])

    def name_of(self, label: int | None) -> LabelValue | None:
        return self.class_name(label)

    def present_label(self, label: LabelValue) -> LabelValue:
        return self.present_name(label) if isinstance(label, str) else label

    def labels_with(self, class_number: int) -> list[int]:
        """Return the stored labels that hold a class, or one that was merged into it."""
        return [stored for stored in range(len(self.entries)) if self.resolve_class(stored) == class_number]

    def label_counts(self) -> list[int]:
        return [entry.count for entry in self.entries]

    def label_table(self) -> tuple[np.ndarray, list[int]]:
        """Return the present labels as (labels, present classes) bool, and each stored label's row there, or -1."""
        row_of: dict[int | None, int] = {number: row for row, number in enumerate(self.numbers.values())}
        rows = [row_of.get(self.resolve_class(stored), -1) for stored in range(len(self.entries))]
        return np.eye(len(row_of), dtype=bool), rows

    # By a class's number or name

    def resolve_class(self, number: int | None) -> int | None:
        return None if number is None else self._present_numbers[number]

    @cached_property
    def _present_numbers(self) -> dict[int, int | None]:
        """Where each class's chain of merges ends. A chain can be of any length, so each link is followed only once."""
        ends: dict[int, int | None] = {REMOVED: None}
        for number in range(len(self.entries)):
            chain = [number]
            while number not in ends and (target := self.entries[number].merged_into) is not None:
                number = target
                chain.append(number)
            ends.update(dict.fromkeys(chain, ends.get(number, number)))
        return ends

    def class_name(self, number: int | None) -> str | None:
        number = self.resolve_class(number)
        return None if number is None else self.entries[number].name

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The present classes by normalized name, in an order that does not depend on the order of a file."""
        present = enumerate(self.entries)
        numbers = {normalized_label(entry.name): number for number, entry in present if entry.merged_into is None}
        return numbers if self.declared else dict(sorted(numbers.items()))

    def present_name(self, name: str) -> str:
        """Follow a name through renamings and merges, for a labeling tool that still offers it."""
        if normalized_label(name) in self.numbers:
            return name
        numbers = self.formerly_named(name)
        return self.entries[numbers[0]].name if numbers else name

    def formerly_named(self, name: str) -> list[int]:
        return self._by_former_name.get(normalized_label(name), [])

    @cached_property
    def _by_former_name(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number in self.numbers.values():
            for name in self.entries[number].former_names or []:
                numbers[normalized_label(name)].append(number)
        return numbers

    def require(self, name: str, place: str | None = None) -> int:
        number = self.numbers.get(normalized_label(name))
        if number is None:
            raise self.unknown_class_error(name, place)
        return number

    def unknown_class_error(self, name: str, place: str | None) -> InvalidError:
        """`place` says where a label with this class stands, as in "Line 7"."""
        known = [entry.name for entry in self.visible()]
        subject, where = (f"{place}: the label", {"place": place}) if place else ("The class", {})
        detail = f"{subject} {quoted(name)} is not one of the pool's classes: {listed(known) or 'it has none'}."
        return InvalidError("unknown_class", detail, label=name, classes=known, **where)

    @property
    def target(self) -> str | None:
        return next((entry.name for entry in self.entries if entry.is_target), None)

    def is_user_defined(self, number: int) -> bool:
        """Tell whether a user declared or added this class. Showing such a class gives no hidden label away."""
        return self.declared or self.entries[number].added

    def visible(self) -> list[PoolClass]:
        """A class that only a label introduced is shown while it has labels."""
        present = ((number, self.entries[number]) for number in self.numbers.values())
        return [entry for number, entry in present if self.is_user_defined(number) or entry.count]

    def keyed_order(self) -> list[str | None]:
        """Return the classes in the places that give them their digits. None is a place whose class is gone."""
        shown = {entry.name for entry in self.visible()}
        first = self.entries[: len(DIGITS)]
        order = [entry.name if entry.merged_into is None and entry.name in shown else None for entry in first]
        while order and order[-1] is None:
            order.pop()
        return order

    def number_keys(self) -> dict[str, str]:
        """The keys with which people choose classes are the same for everyone, and stay as classes are added."""
        names = [entry.name for entry in self.visible()]
        numbers = [(name, number) for name in names for number in WORD_WITH_FIRST_DIGIT.findall(name)]
        numbered, typed_digits = {name for name, _ in numbers}, {number[0] for _, number in numbers}
        is_scale = len(numbered) > len(names) / 2  # On a scale, any digit is read as a grade.
        places = [] if is_scale else zip(self.keyed_order(), DIGITS, strict=False)
        by_place = {
            name: digit for name, digit in places if name and name not in numbered and digit not in typed_digits
        }
        return by_place | _keys_from_names(numbers)


def _keys_from_names(numbers: list[tuple[str, str]]) -> dict[str, str]:
    """People type a number to find the class whose name holds it, so a digit must not choose some other class.

    A class that ends in one digit, such as level_4, gets it as its key, unless another number starts with that digit.
    """
    first_digits = Counter(number[0] for _, number in numbers)
    return {name: number for name, number in numbers if first_digits[number] == 1 and name.endswith(number)}
