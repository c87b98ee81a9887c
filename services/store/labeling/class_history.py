"""What one class was at earlier pool versions: which items had it, and which classes it stood for."""

from bisect import bisect_left

import numpy as np
from sqlalchemy import Connection, select

from ...finding.evidence import Period
from ...items import Split
from ..contents import class_lists
from ..contents.pools import PoolRecord
from ..contents.segments import FACTS
from ..schema import item_states, segments

LABELED_SPLITS = (Split.TRAIN, Split.VALIDATION)  # In the others, a label is hidden.


def periods_in_class(connection: Connection, pool: PoolRecord, class_number: int) -> list[Period]:
    """Return every period in which an item was labeled with the class. A deleted item has left none."""
    labels = pool.classes.labels_with(class_number)
    ongoing: dict[int, Period] = {}  # by position

    uploads = select(*segments.c["start", "version", "facts"]).filter_by(pool_key=pool.key)
    for start, version, packed in connection.execute(uploads.where(segments.c.version <= pool.version)):
        facts = np.frombuffer(packed, FACTS)
        positions = start + np.flatnonzero(np.isin(facts["label"], labels) & np.isin(facts["split"], LABELED_SPLITS))
        ongoing.update({position: Period(position, version, is_first_answer=True) for position in positions.tolist()})

    ended = []
    changes = select(*item_states.c["position", "version", "label", "split"]).filter_by(pool_key=pool.key)
    changes = changes.where(item_states.c.version <= pool.version).order_by(item_states.c.version)
    wanted = set(labels)
    answered: set[int] = set()
    for position, version, label, split in connection.execute(changes):
        if label in wanted and split in LABELED_SPLITS:
            ongoing.setdefault(position, Period(position, version, is_first_answer=position not in answered))
        elif position in ongoing:
            ended.append(ongoing.pop(position)._replace(until=version))
        if split != Split.CANDIDATE:
            answered.add(position)
    return ended + list(ongoing.values())


def last_merge_into(connection: Connection, pool: PoolRecord, class_number: int) -> int:
    """Return the last pool version that merged another class into this one, or 0."""
    numbers = range(len(pool.classes.entries))
    merged = [number for number in numbers if pool.classes.resolve_class(number) == class_number]
    merged.remove(class_number)

    def has_them_all(version: int) -> bool:
        then = class_lists.former(connection, pool.key, version) or pool.classes
        return all(number < len(then.entries) and then.resolve_class(number) == class_number for number in merged)

    return bisect_left(range(pool.version), True, key=has_them_all) if merged else 0
