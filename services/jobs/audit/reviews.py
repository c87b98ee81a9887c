"""What people's later answers say of a label: that it is confirmed, and whether it has been reviewed.

A review tells whether one person's label was right. A second opinion does not: where it differs, either may be wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from sqlalchemy import Connection

from ...labels.records import LabelRecord
from ...labels.rules import ItemLabels
from ...store.contents.pools import PoolRecord
from ...store.labeling import label_records, second_opinions


@dataclass(frozen=True)
class Reviews:
    labels_before: dict[int, int | None]  # by row: the stored label that a reviewer had before them
    confirmed_rows: list[int]  # by a second, named person


def load_reviews(connection: Connection, pool: PoolRecord) -> Reviews:
    asked_blindly = {
        *second_opinions.asked_in(connection, pool, is_random=True),
        *second_opinions.asked_in(connection, pool, is_random=False),
    }
    labels_before, confirmed_rows = {}, []
    for row, history in label_records.answered_again(connection, pool):
        labels = reduce(ItemLabels.after, history, ItemLabels())
        if _is_confirmed(labels):
            confirmed_rows.append(row)
        if row not in asked_blindly and (reviewed := _reviewed_answer(history, labels)):
            labels_before[row] = reviewed.label
    return Reviews(labels_before, confirmed_rows)


def _is_confirmed(labels: ItemLabels) -> bool:
    """A named person has agreed with the first answer, or has corrected a nameless one."""
    if len(labels.answers) < 2:
        return False
    first, *_, last = labels.answers
    is_in_force = last.annotator is not None and last.label == labels.label
    return is_in_force and (first.label == last.label or first.annotator is None)


def _reviewed_answer(history: Sequence[LabelRecord], labels: ItemLabels) -> LabelRecord | None:
    """Return the first person's answer, if what came next was a review, and that has not been taken back.

    So a final label after a second opinion is no review. It is mostly given where people differ, and half of those
    first answers are wrong however good the rest are.
    """
    answers = (record for record in history if record.is_answer)
    for earlier, later in pairwise(answers):
        if earlier.final:
            return None
        if later.final:
            return earlier if labels.settled else None
        if later.annotator != earlier.annotator:
            # A file that has both a label and named answers does not say which of them came first.
            is_review = earlier.annotator is None and later.origin != "upload"
            still_stands = any(answer.annotator == later.annotator for answer in labels.answers)
            return earlier if is_review and still_stands else None
    return None
