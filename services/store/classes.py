"""Which class a label names. Spellings that differ only in case, spacing or Unicode form are one class."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..errors import InvalidError, Notice, listed, quoted
from ..items import normalized_label
from ..limits import Limits


class ClassCounter:
    """Keeps a pool's classes and their counts up to date during one write."""

    def __init__(self, names: Sequence[str], counts: Sequence[int], declared: bool, limits: Limits) -> None:
        self._limits = limits
        self.counts = list(counts)
        self._names = list(names)
        self._declared = declared
        self._keeping_their_names = {index for index, count in enumerate(counts) if declared or count}
        self._by_normalized = {normalized_label(name): index for index, name in enumerate(names)}
        self._by_spelling: dict[str, int] = {}
        self._uses: Counter[str] = Counter()

    def add(self, label: str, place: str) -> int:
        """Count one more item with this label, and return its class."""
        index = self._by_spelling.get(label)
        if index is None:
            index = self._by_spelling[label] = self._find(label, place)
        self._uses[label] += 1
        self.counts[index] += 1
        return index

    def _find(self, label: str, place: str) -> int:
        normalized = normalized_label(label)
        if normalized not in self._by_normalized:
            if self._declared:
                raise InvalidError(
                    "unknown_class",
                    f"{place}: the label {quoted(label)} is not one of the pool's classes: {listed(self._names)}.",
                )
            if len(self._names) >= self._limits.max_classes:
                what = f"{place}: the label {quoted(label)} is one class too many"
                raise self._limits.refusal("max_classes", what, "Check that the label column holds classes.")
            self._by_normalized[normalized] = len(self._names)
            self._names.append(label)
            self.counts.append(0)
        return self._by_normalized[normalized]

    def finish(self) -> tuple[list[str], list[Notice]]:
        """Give the classes' names, and warnings about merged spellings. A new class takes its commonest spelling."""
        spellings = defaultdict(list)
        for label in sorted(self._uses, key=lambda label: (-self._uses[label], label)):
            spellings[self._by_spelling[label]].append(label)
        merges = []
        for index, labels in spellings.items():
            if index not in self._keeping_their_names:
                self._names[index] = labels[0].strip()
            if others := [label for label in labels if label != self._names[index]]:
                merges.append(f"{listed(others)} into {quoted(self._names[index])}")
        notices = self._lookalikes()
        if merges:
            detail = f"Labels that differ only in case or spacing were merged: {'; '.join(merges[:20])}."
            notices.append(Notice("labels_merged", detail))
        return self._names, notices

    def _lookalikes(self) -> list[Notice]:
        """1 and 1.0 stay two classes, but a spreadsheet may have made the one from the other."""
        used = {name for name, count in zip(self._names, self.counts, strict=True) if count}
        twins = [name for name in sorted(used) if name.endswith(".0") and name[:-2] in used]
        detail = f"{listed(twins)} and the same without '.0' are separate classes. Relabel if they are meant as one."
        return [Notice("similar_labels", detail)] if twins else []
