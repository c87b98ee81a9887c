"""Which class a label names. Spellings that differ only in case, spacing or Unicode form are one class."""

from collections import Counter, defaultdict
from dataclasses import replace

from ..errors import Notice, listed, quoted
from ..items import normalized_label
from ..limits import Limits
from .classes import Classes, PoolClass


class ClassCounter:
    """Keeps a pool's classes and their counts up to date during one write."""

    def __init__(self, classes: Classes, limits: Limits) -> None:
        self._classes = classes
        self._limits = limits
        self._entries = list(classes.entries)
        self._counts = [entry.count for entry in classes.entries]
        self._by_normalized = dict(classes.numbers)
        self._by_spelling: dict[str, int] = {}
        self._uses: Counter[str] = Counter()

    def number_of(self, label: str, place: str) -> int:
        """Give the label's class, which may be a new one."""
        number = self._by_spelling.get(label)
        if number is None:
            number = self._by_spelling[label] = self._find(label, place)
        self._uses[label] += 1
        return number

    def can_be_suggested(self, label: str) -> bool:
        """A column of free text may be named `suggestion` too, and must leave room for the classes of real labels."""
        has_room = len(self._by_normalized) < self._limits.max_classes // 2
        return normalized_label(label) in self._by_normalized or (has_room and not self._classes.declared)

    def count(self, old: int | None, new: int | None) -> None:
        """Note that one item's label has changed."""
        if old is not None:
            self._counts[old] -= 1
        if new is not None:
            self._counts[new] += 1

    def _find(self, label: str, place: str) -> int:
        normalized = normalized_label(label)
        if normalized not in self._by_normalized:
            if self._classes.declared:
                raise self._classes.unknown(label, f"{place}: the label")
            if len(self._by_normalized) >= self._limits.max_classes:
                what = f"{place}: the label {quoted(label)} is one class too many"
                raise self._limits.refusal("max_classes", what, "Check that the label column holds classes.")
            self._by_normalized[normalized] = len(self._entries)
            self._entries.append(PoolClass(label))
            self._counts.append(0)
        return self._by_normalized[normalized]

    def finish(self) -> tuple[Classes, list[Notice]]:
        """Give the classes, and warnings about merged spellings. A class not yet shown takes its commonest spelling."""
        spellings = defaultdict(list)
        for label in sorted(self._uses, key=lambda label: (-self._uses[label], label)):
            spellings[self._by_spelling[label]].append(label)
        entries = [replace(entry, count=count) for entry, count in zip(self._entries, self._counts, strict=True)]
        shown = {entry.name for entry in self._classes.visible()}
        merges = []
        for number, labels in spellings.items():
            if entries[number].name not in shown:
                entries[number] = replace(entries[number], name=labels[0].strip())
            if others := [label for label in labels if label != entries[number].name]:
                merges.append(f"{listed(others)} into {quoted(entries[number].name)}")
        notices = _lookalikes(entries)
        if merges:
            detail = f"Labels that differ only in case or spacing were merged: {'; '.join(merges[:20])}."
            notices.append(Notice("labels_merged", detail))
        return replace(self._classes, entries=tuple(entries)), notices


def _lookalikes(entries: list[PoolClass]) -> list[Notice]:
    """1 and 1.0 stay two classes, but a spreadsheet may have made the one from the other."""
    used = {entry.name for entry in entries if entry.count}
    twins = [name for name in sorted(used) if name.endswith(".0") and name[:-2] in used]
    detail = f"{listed(twins)} and the same without '.0' are separate classes. Merge them if they are meant as one."
    return [Notice("similar_labels", detail)] if twins else []
