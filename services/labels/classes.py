"""A pool's classes. A label is stored as its class's number, which outlasts any renaming."""

from dataclasses import dataclass
from functools import cached_property

from ..errors import InvalidError, listed, quoted
from ..items import normalized_label

REMOVED = -1


@dataclass(frozen=True)
class PoolClass:
    name: str
    count: int = 0  # the items that have it as their label
    description: str | None = None
    added: bool = False  # Someone added or described it, so it is shown even while it has no labels.
    merged_into: int | None = None  # the number of the class that took its place, or REMOVED
    former_names: list[str] | None = None


@dataclass(frozen=True)
class Classes:
    entries: tuple[PoolClass, ...] = ()  # by number
    declared: bool = False  # If so, a label of any other class is refused.

    def resolve(self, number: int | None) -> int | None:
        """Follow a stored number to the class that it stands for now. A removed class gives None."""
        if number is None or (target := self.entries[number].merged_into) is None:
            return number
        return None if target == REMOVED else self.resolve(target)

    def name_of(self, number: int | None) -> str | None:
        number = self.resolve(number)
        return None if number is None else self.entries[number].name

    def stored_numbers(self, number: int) -> list[int]:
        """Give the number of a class, and those of the classes that were merged into it."""
        return [stored for stored in range(len(self.entries)) if self.resolve(stored) == number]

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
        return next(
            (self.entries[number].name for number in self.numbers.values() if self.was_named(number, name)), name
        )

    def was_named(self, number: int, name: str) -> bool:
        present = self.resolve(number)
        former_names = [] if present is None else self.entries[present].former_names or []
        return normalized_label(name) in map(normalized_label, former_names)

    def require(self, name: str, place: str) -> int:
        number = self.numbers.get(normalized_label(name))
        if number is None:
            raise self.unknown(name, place)
        return number

    def unknown(self, name: str, place: str) -> InvalidError:
        known = listed([entry.name for entry in self.visible()]) or "it has none"
        return InvalidError("unknown_class", f"{place} {quoted(name)} is not one of the pool's classes: {known}.")

    def is_named(self, number: int) -> bool:
        """Tell whether a user asked for this class, so that it is no secret of a hidden label."""
        return self.declared or self.entries[number].added

    def visible(self) -> list[PoolClass]:
        """A class that only a label introduced is shown while it has labels."""
        numbers = self.numbers.values()
        return [self.entries[number] for number in numbers if self.is_named(number) or self.entries[number].count]
