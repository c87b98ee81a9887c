"""A pool's classes as they are stored, now and before each renaming."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from sqlalchemy import Connection, select

from ...labels.classes import Classes, PoolClass
from ...labels.label_sets import LabelSet, SetsOfClasses
from ..engine.statements import insert_if_absent
from ..schema import former_classes

DETAILS = ("description", "added", "merged_into", "former_names", "is_target")


def as_columns(classes: Classes) -> dict[str, Any]:
    def details(entry: PoolClass) -> dict[str, Any]:
        return {name: value for name in DETAILS if (value := getattr(entry, name)) is not getattr(PoolClass, name)}

    return {
        "classes": [entry.name for entry in classes.entries],
        "class_counts": [entry.count for entry in classes.entries],
        "class_details": [details(entry) for entry in classes.entries],
        "classes_declared": classes.declared,
        "label_sets": classes.sets if isinstance(classes, SetsOfClasses) else None,
    }


def from_columns(columns: Mapping[str, Any]) -> Classes:
    stored = zip_longest(columns["classes"], columns["class_counts"], columns["class_details"])
    entries = tuple(PoolClass(name, count, **details or {}) for name, count, details in stored)
    if columns.get("label_sets") is None:
        return Classes(entries, columns["classes_declared"])
    sets = tuple(LabelSet(tuple(members), items) for members, items in columns["label_sets"])
    return SetsOfClasses(entries, columns["classes_declared"], sets)


def keep_former(connection: Connection, pool_key: int, version: int, old: Classes, new: Classes) -> None:
    """Keep the classes of the versions before this one, unless the new ones would read those just the same."""

    def meaning(classes: Classes) -> list[tuple]:
        entries = enumerate(classes.entries)
        known = [entry for number, entry in entries if number < len(old.entries) or classes.is_user_defined(number)]
        return [(entry.name, *(getattr(entry, name) for name in DETAILS)) for entry in known]

    if meaning(old) != meaning(new):
        insert_if_absent(connection, former_classes, pool_key=pool_key, until_version=version, classes=as_columns(old))


def former(connection: Connection, pool_key: int, version: int) -> Classes | None:
    """Return the classes of an earlier version, or None if the present ones will do."""
    later = select(former_classes.c.classes).where(
        former_classes.c.pool_key == pool_key, former_classes.c.until_version > version
    )
    columns = connection.execute(later.order_by(former_classes.c.until_version).limit(1)).scalar()
    return None if columns is None else from_columns(columns)
