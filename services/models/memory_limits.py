"""Refuse a request whose scores would not fit in a worker's memory, before there is a job.

The sizes count all copies that are alive at the peak. `benchmarks.limits` checks them against real workers. Each kind
of model checks the size of its own weights.
"""

from ..limits import Limits

# Bytes for each item and class: to rank by the scores, to judge labels by them, or to write them into an answer.
BYTES_TO_RANK, BYTES_TO_JUDGE, BYTES_TO_ANSWER = 20, 100, 300
BYTES_PER_PICK = 2500


def check_score_size(limits: Limits, items: int, classes: int, picks: int = 0, *, bytes_per_score: int) -> None:
    size = items * classes * bytes_per_score + picks * BYTES_PER_PICK
    if size > limits.max_score_bytes:
        what = f"Scoring {items} items in {classes} classes and listing {picks} would take about {size} bytes"
        remedy = "Use fewer items or classes, or a smaller size."
        raise limits.refusal("max_score_bytes", what, remedy, items=items, classes=classes, picks=picks, size=size)
