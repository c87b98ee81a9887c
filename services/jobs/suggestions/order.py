"""Which texts the LLM is asked about first.

Its answer helps little where the loop's model is sure already, and not at all where a guess is fixed or a person is
about to read. But the very hardest texts alone are a poor sample: the model also learns from the answers, and people
must read many of those texts anyway. So the order is a random one, in which each text's turn comes sooner the more
errors the model expects of it.
"""

import numpy as np

from ...errors import EntropickError
from ...finishing.model.guessing import Guesser
from ...models.memory_limits import BYTES_TO_JUDGE, check_score_size
from ..context import JobContext
from ..finishing.pool_loop import PoolLoop


def asking_order(context: JobContext, rows: np.ndarray) -> np.ndarray:
    """Return these rows, the most useful first."""
    snapshot = context.snapshot
    with context.store.read_consistently() as connection:
        loop = PoolLoop.load(connection, context.pool, snapshot)
    rows = snapshot.shuffled(rows, 0)
    error_chances = _error_chances(context)[rows]

    # Exponential waits, divided by the weights, sort into a weighted draw. Copies share a request, and each has a wait.
    quantiles = (np.arange(len(rows)) + 0.5) / len(rows)  # The rows are shuffled, so these serve as uniform draws.
    weights = np.maximum(error_chances, np.finfo(np.float32).eps)
    waits = -np.log1p(-quantiles) / weights
    is_undecided = np.isin(rows, np.r_[loop.work.uncovered, loop.work.closing]) & ~loop.state.is_held[rows]
    return rows[np.lexsort((waits, ~is_undecided))]


def _error_chances(context: JobContext) -> np.ndarray:
    """Return, for each item, the chance that the loop's model guesses it wrong."""
    snapshot = context.snapshot
    item_count = len(snapshot.labels)
    try:
        check_score_size(context.settings, item_count, len(snapshot.classes), bytes_per_score=BYTES_TO_JUDGE)
        guesses = Guesser(context.trainer, snapshot, options=None).guess()
    except EntropickError as error:
        is_too_large_for_model = "limit" in error.params  # `Limits.refusal` puts it there.
        if not is_too_large_for_model:
            raise
        return np.ones(item_count)  # The LLM can be asked without a model, and all texts then count the same.
    return guesses.doubts.error_chances
