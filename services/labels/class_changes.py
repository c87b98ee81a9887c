"""Declare, add, describe, rename, merge and remove classes. Each function returns the classes after the change."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..errors import InvalidError, listed
from ..items import NewClass, normalized_label
from ..limits import Limits
from .classes import REMOVED, Classes, PoolClass
from .label_sets import SetsOfClasses


def declared(new_classes: Sequence[NewClass], limits: Limits, *, multi_label: bool = False) -> Classes:
    names = [_not_blank(new.name) for new in new_classes]
    if len({normalized_label(name) for name in names}) < len(names):
        detail = f"Classes must differ in more than case or spacing: {listed(names)}."
        raise InvalidError("bad_classes", detail, classes=names)
    return with_added((SetsOfClasses if multi_label else Classes)(declared=bool(names)), new_classes, limits)


def with_added(classes: Classes, new_classes: Sequence[NewClass], limits: Limits) -> Classes:
    """Adding a class that exists only gives it its description."""
    entries, numbers = list(classes.entries), dict(classes.numbers)
    shown = {entry.name for entry in classes.visible()}
    for new in new_classes:
        number = numbers.setdefault(normalized_label(_not_blank(new.name)), len(entries))
        if number == len(entries):
            entries.append(PoolClass(new.name))
        old = entries[number]
        name = old.name if old.name in shown else new.name.strip()
        entries[number] = replace(old, name=name, description=new.description or old.description, added=True)
    if new_classes and len(numbers) > limits.max_classes:
        raise limits.refusal("max_classes", f"{len(numbers)} classes are too many", "Merge some.", count=len(numbers))
    return replace(classes, entries=tuple(entries))


def with_order(classes: Classes, order: Sequence[str | None]) -> Classes:
    """Put a new pool's classes in the places of `Classes.keyed_order`. No label may have been numbered yet."""
    unplaced = {normalized_label(entry.name): entry for entry in classes.entries}
    if not classes.declared:  # The labels will bring these.
        unplaced |= {key: PoolClass(name) for name in order if name and (key := normalized_label(name)) not in unplaced}
    gone = PoolClass("", added=True, merged_into=REMOVED)
    placed = [unplaced.pop(normalized_label(name), gone) if name else gone for name in order]
    return replace(classes, entries=(*placed, *unplaced.values()))


def with_descriptions(classes: Classes, descriptions: Mapping[str, str | None]) -> Classes:
    entries = list(classes.entries)
    for name, description in descriptions.items():
        number = classes.require(name)
        entries[number] = replace(entries[number], description=description, added=True)
    return replace(classes, entries=tuple(entries))


def with_target(classes: Classes, name: str | None) -> Classes:
    entries = [replace(entry, is_target=False) for entry in classes.entries]
    if name is not None:
        number = classes.require(name)
        entries[number] = replace(entries[number], is_target=True, added=True)
    return replace(classes, entries=tuple(entries))


def with_renamed(classes: Classes, new_names: Mapping[str, str]) -> Classes:
    """All are renamed at once, so two classes can swap names. Those that end with one name are merged."""
    renamed = {classes.require(old): _not_blank(new).strip() for old, new in new_names.items()}
    shown = {entry.name for entry in classes.visible()}
    entries = list(classes.entries)
    by_name = defaultdict(list)
    for number in classes.numbers.values():
        by_name[normalized_label(renamed.get(number, entries[number].name))].append(number)

    def is_established(number: int) -> bool:
        return number not in renamed and entries[number].name in shown

    for numbers in by_name.values():
        kept, *others = sorted(numbers, key=lambda number: (not is_established(number), number not in renamed))
        merged = [entries[number] for number in (kept, *others)]
        name = renamed.get(kept, entries[kept].name)
        all_names = {old for entry in merged for old in (entry.name, *(entry.former_names or []))}
        entries[kept] = PoolClass(
            name=name,
            former_names=sorted(all_names - {name}) or None,
            count=sum(entry.count for entry in merged),
            description=next((entry.description for entry in merged if entry.description), None),
            added=any(entry.added for entry in merged),
            is_target=any(entry.is_target for entry in merged),
        )
        for number in others:
            entries[number] = PoolClass(entries[number].name, merged_into=kept)
    return replace(classes, entries=tuple(entries))


def with_removed(classes: Classes, numbers: Sequence[int]) -> Classes:
    entries = list(classes.entries)
    for number in numbers:
        entries[number] = PoolClass(entries[number].name, merged_into=REMOVED)
    has_any = any(entry.merged_into is None for entry in entries)
    is_declared = classes.declared and has_any  # Or else it would refuse every label.
    return replace(classes, entries=tuple(entries), declared=is_declared)


def _not_blank(name: str) -> str:
    if not name.strip():
        raise InvalidError("bad_classes", "A class needs a name that is more than spaces.")
    return name
