"""Which texts the LLM is asked about first."""

import numpy as np

from ..context import JobContext


def asking_order(context: JobContext, rows: np.ndarray) -> np.ndarray:
    """Return these rows, the most useful first."""
    return context.snapshot.shuffled(rows, 0)
