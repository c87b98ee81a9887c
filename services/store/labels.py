"""Write labels. Each write adds to the history, so that older pool versions stay readable."""

from collections.abc import Sequence

from ..errors import InvalidError, listed, quoted
from ..items import Label, Split, normalized_label
from . import items
from .database import insert_rows, limits_of
from .pools import PoolEdit
from .schema import label_changes


def put_labels(edit: PoolEdit, labels: Sequence[Label]) -> None:
    """A write that changes nothing keeps the pool's version."""
    connection, pool = edit.connection, edit.pool
    wanted = _one_label_each(labels)
    positions = items.positions_of(connection, pool.key, list(wanted))
    if unknown := [item_id for item_id in wanted if item_id not in positions]:
        raise InvalidError("unknown_item", f"The pool has no item {listed(unknown)}. No label was stored.")
    states = items.states_at(connection, pool.key, pool.version, list(positions.values()))
    classes = pool.class_counter(limits_of(connection))
    changes = []
    for item_id, entry in wanted.items():
        old_label, old_split = states[positions[item_id]]
        name = entry.label
        if "label" not in entry.model_fields_set and not entry.skip and old_split != Split.SKIPPED:
            continue
        if old_label is not None:
            classes.counts[old_label] -= 1
        label = None if name is None else classes.add(name, f"Item {quoted(item_id)}")
        split = Split.SKIPPED if entry.skip else _split_after(old_split, labeled=label is not None)
        if (label, split) != (old_label, old_split):
            changes.append((pool.key, positions[item_id], pool.version + 1, label, split.value))
    if changes:
        insert_rows(connection, label_changes, changes)
        edit.save(pool.next_version(classes))


def _split_after(split: int, *, labeled: bool) -> Split:
    if split == Split.VALIDATION:
        return Split.VALIDATION
    return Split.TRAIN if labeled else Split.CANDIDATE


def _one_label_each(labels: Sequence[Label]) -> dict[str, Label]:
    wanted: dict[str, Label] = {}
    for entry in labels:
        first = wanted.setdefault(entry.id, entry)
        labels_differ = normalized_label(first.label or "") != normalized_label(entry.label or "")
        if labels_differ or bool(first.skip) != bool(entry.skip):
            both = " and ".join("a skip" if each.skip else quoted(each.label) for each in (first, entry))
            raise InvalidError("conflicting_labels", f"Item {quoted(entry.id)} is given both {both}. Send one of them.")
    return wanted
