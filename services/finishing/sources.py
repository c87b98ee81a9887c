"""Where the labels of a completed pool come from."""

import numpy as np
from pydantic import BaseModel

from ..dataset.snapshot import Snapshot


class SourceCounts(BaseModel):
    """Blank and skipped items are in none of these."""

    human: int
    model: int
    open: int


def count_sources(snapshot: Snapshot, by_model: np.ndarray) -> SourceCounts:
    """`by_model` is a bool for each item that the completion saw. The snapshot may have more by now."""
    is_open = snapshot.is_open
    model_count = int((is_open[: len(by_model)] & by_model).sum())
    human_count = int((snapshot.is_counted & ~is_open).sum())
    return SourceCounts(human=human_count, model=model_count, open=int(is_open.sum()) - model_count)
