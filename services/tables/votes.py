"""One label from several annotations."""

from collections import Counter
from collections.abc import Sequence

from ..errors import Notice
from ..items import LabelValue, label_key


def majority(labels: Sequence[LabelValue]) -> LabelValue | None:
    """`labels` are in the order in which they were given, and the latest breaks a tie."""
    counts = Counter(map(label_key, labels))
    return max(reversed(labels), key=lambda label: counts[label_key(label)], default=None)


def disagreement(count: int) -> list[Notice]:
    detail = f"Annotators disagree on {count} task(s). The majority won, and the latest annotation broke ties."
    return [Notice("annotators_disagree", detail)] if count else []
