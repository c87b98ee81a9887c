"""Which class a label names. Spellings that differ only in case, spacing or how accents are encoded are one class."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Self

from ..errors import InvalidError, Notice, listed, quoted
from ..items import LabelValue, as_it_looks, as_list, normalized_label
from ..limits import Limits
from .classes import Classes, PoolClass
from .label_sets import LabelSet, SetsOfClasses

STRAY_MARKS = ".,;:!。 "


class ClassCounter:
    """Keeps a pool's classes and their counts up to date during one write."""

    def __init__(self, classes: Classes, limits: Limits) -> None:
        self._classes = classes
        self._limits = limits
        self._entries = list(classes.entries)
        self._changes: Counter[int] = Counter()  # in the number of items, by label
        self._by_normalized = dict(classes.numbers)
        self._by_spelling: dict[str, int] = {}
        self._uses: Counter[str] = Counter()

    def number_of(self, label: LabelValue, place: str) -> int:
        """Return the number to store a label as. Its class may be a new one."""
        if not isinstance(label, str):
            detail = f"{place}: the label is a list, and this pool takes one label for each text."
            remedy = "Give it one class, or create the pool with multi_label=true."
            raise InvalidError("multi_label", f"{detail} {remedy}", place=place, label=label)
        return self._class_number(label, place)

    def _class_number(self, label: str, place: str) -> int:
        number = self._by_spelling.get(label)
        if number is None:
            number = self._by_spelling[label] = self._find_or_add(label, place)
        self._uses[label] += 1
        return number

    def can_be_suggested(self, label: LabelValue) -> bool:
        """A column of free text may be named `suggestion` too, and must leave room for the classes of real labels."""
        has_room = len(self._by_normalized) < self._limits.max_classes // 2
        is_known = all(normalized_label(name) in self._by_normalized for name in as_list(label))
        return is_known or (has_room and not self._classes.declared)

    def count(self, old: int | None, new: int | None) -> None:
        """Note that one item's label has changed."""
        if old is not None:
            self._changes[old] -= 1
        if new is not None:
            self._changes[new] += 1

    def adopt_counts(self, earlier: Self) -> bool:
        """`earlier` began with older classes. Tell whether its labels keep their numbers."""
        self._changes, self._uses, self._by_spelling = earlier._changes, earlier._uses, earlier._by_spelling
        return all(self._find_or_add(label, "An item") == number for label, number in self._by_spelling.items())

    def _counted(self) -> Classes:
        entries = [replace(entry, count=entry.count + self._changes[n]) for n, entry in enumerate(self._entries)]
        return replace(self._classes, entries=tuple(entries))

    def _find_or_add(self, label: str, place: str) -> int:
        normalized = normalized_label(label)
        if normalized not in self._by_normalized:
            if self._classes.declared:
                raise self._classes.unknown_class_error(label, place)
            if len(self._by_normalized) >= self._limits.max_classes:
                cause = f"{place}: the label {quoted(label)} is one class too many"
                remedy = "Check that the label column holds classes."
                raise self._limits.refusal("max_classes", cause, remedy, place=place, label=label)
            self._by_normalized[normalized] = len(self._entries)
            self._entries.append(PoolClass(label))
        return self._by_normalized[normalized]

    def finish(self) -> tuple[Classes, list[Notice]]:
        """Return the classes, and warnings about merged spellings. A new class takes its commonest spelling."""
        spellings = defaultdict(list)
        for label in sorted(self._uses, key=lambda label: (-self._uses[label], label)):
            spellings[self._by_spelling[label]].append(label)
        counted = self._counted()
        entries = list(counted.entries)
        shown = {entry.name for entry in self._classes.visible()}
        merged = {}
        for number, labels in spellings.items():
            if entries[number].name not in shown:
                entries[number] = replace(entries[number], name=labels[0].strip())
            if others := [label for label in labels if label != entries[number].name]:
                merged[entries[number].name] = others
        notices = _similar_labels_warning(entries)
        if merged:
            merges = [f"{listed(others)} into {quoted(name)}" for name, others in merged.items()]
            detail = f"Labels that differ only in case or spacing were merged: {'; '.join(merges[:20])}."
            notices.append(Notice("labels_merged", detail, spellings=merged))
        return replace(counted, entries=tuple(entries)), notices


class SetCounter(ClassCounter):
    """The same for a multi-label pool, where a class alone stands for the list of just that class."""

    def __init__(self, classes: SetsOfClasses, limits: Limits) -> None:
        super().__init__(classes, limits)
        self._stored = classes
        self._sets = list(classes.sets)
        self._number_of_set = dict(classes.number_of_set)
        self._used_sets: dict[frozenset[int], int] = {}

    def number_of(self, label: LabelValue, place: str) -> int:
        return self._set_number(frozenset(self._class_number(name, place) for name in as_list(label)), place)

    def adopt_counts(self, earlier: Self) -> bool:
        used = earlier._used_sets.items()
        return super().adopt_counts(earlier) and all(self._set_number(each, "An item") == n for each, n in used)

    def _set_number(self, members: frozenset[int], place: str) -> int:
        if members not in self._number_of_set:
            if len(self._sets) >= self._limits.max_label_sets:
                cause = f"{place}: the label is one combination of classes too many"
                remedy = "Spread the classes over several pools."
                raise self._limits.refusal("max_label_sets", cause, remedy, place=place)
            self._number_of_set[members] = len(self._sets)
            self._sets.append(LabelSet(tuple(sorted(members))))
        return self._used_sets.setdefault(members, self._number_of_set[members])

    def _counted(self) -> Classes:
        """Where a merge has made sets equal, their counts go to the one that stands for them."""
        counts = self._changes.copy()
        for number, stored in enumerate(self._stored.sets):
            counts[self._stored.resolve(number) or 0] += stored.items
        sets = tuple(LabelSet(each.members, counts[number]) for number, each in enumerate(self._sets))
        classes = replace(self._stored, entries=tuple(self._entries), sets=sets)
        class_counts = classes.class_counts()
        entries = [replace(entry, count=class_counts[number]) for number, entry in enumerate(self._entries)]
        return replace(classes, entries=tuple(entries))


def counter_for(classes: Classes, limits: Limits) -> ClassCounter:
    return SetCounter(classes, limits) if isinstance(classes, SetsOfClasses) else ClassCounter(classes, limits)


def _similar_labels_warning(entries: list[PoolClass]) -> list[Notice]:
    """Such classes stay apart, but a spreadsheet or a slip may have made the one from the other."""
    by_core = defaultdict(list)
    for name in sorted(entry.name for entry in entries if entry.count):
        core = as_it_looks(name).removesuffix(".0").rstrip(STRAY_MARKS).strip("'\"").replace("_", " ")
        by_core[normalized_label(core)].append(name)
    groups = [names for core, names in by_core.items() if core and len(names) > 1]
    detail = f"These are separate classes: {'; '.join(map(listed, groups[:10]))}."
    remedy = "If they are meant as one, merge them by renaming one to the other."
    return [Notice("similar_labels", f"{detail} {remedy}", groups=groups)] if groups else []
