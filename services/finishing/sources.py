"""Where the labels of a completed pool come from."""

import numpy as np
from pydantic import BaseModel

from ..dataset.snapshot import NO_LABEL, Snapshot
from ..items import Split


class SourceCounts(BaseModel):
    """Blank and skipped items are in none of these."""

    human: int
    model: int
    open: int


def count_sources(snapshot: Snapshot, by_model: np.ndarray) -> SourceCounts:
    """`by_model` is a bool for each item that the completion saw. The snapshot may have more by now."""
    is_counted = snapshot.has_split(Split.CANDIDATE, Split.TRAIN, Split.VALIDATION)
    is_unlabeled = is_counted & (snapshot.labels == NO_LABEL)
    model_count = int((is_unlabeled[: len(by_model)] & by_model).sum())
    human_count = int((is_counted & ~is_unlabeled).sum())
    return SourceCounts(human=human_count, model=model_count, open=int(is_unlabeled.sum()) - model_count)
