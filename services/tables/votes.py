"""One label from several annotations."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..errors import InvalidError, Notice, listed, quoted
from ..items import as_text


def single_label(choices: Sequence[Any], item: object) -> Any:
    if len(choices) > 1:
        raise InvalidError(
            "multi_label",
            f"Item {quoted(item)} has several labels in one annotation: {listed(choices)}. Entropick takes one label "
            "for each text. Keep one, or make a pool for each label.",
        )
    return as_text(choices[0]) if choices else None


def majority(labels: Sequence[str]) -> str | None:
    """`labels` are in the order in which they were given, and the latest breaks a tie."""
    counts = Counter(labels)
    return max(reversed(labels), key=counts.__getitem__, default=None)


def disagreement(count: int) -> list[Notice]:
    detail = f"Annotators disagree on {count} task(s). The majority won, and the latest annotation broke ties."
    return [Notice("annotators_disagree", detail)] if count else []
