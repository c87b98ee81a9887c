"""Take the likeliest texts, and explore more the longer they bring nothing."""

import numpy as np

from ..models.ranking import lowest
from ..strategies.candidates import Candidates
from ..strategies.diverse import coverage
from ..strategies.registry import Strategy

# The fraction of a batch that is random, by the fraction of the pool that was read without a find. The more of a long
# stretch is random, the less the stop must trust the ranker.
RANDOM_FRACTIONS = {0.1: 0, 0.3: 1}
# A search that began with no labels, and whose first reads brought nothing, may be misled by the class's name.
FIRST_READS, MISLED_RANDOM_FRACTION = 10, 0.5
# After so many reads without a find, every tenth pick goes to a topic that nobody has read.
DRY_READS, READS_PER_NEW_TOPIC = 20, 10


def likeliest(candidates: Candidates, size: int) -> np.ndarray:
    assert candidates.likeness is not None
    pool_size = len(candidates) + len(candidates.labeled_rows)
    dry_fraction = candidates.reads_since_find / pool_size
    random_fraction = float(np.interp(dry_fraction, list(RANDOM_FRACTIONS), list(RANDOM_FRACTIONS.values())))
    if candidates.reads_since_find >= max(len(candidates.labeled_rows), FIRST_READS):
        random_fraction = max(random_fraction, MISLED_RANDOM_FRACTION)
    random_count = round(size * random_fraction)
    topic_count = _new_topic_count(candidates.reads_since_find, size - random_count)

    best = lowest(-candidates.likeness, size - random_count - topic_count)
    others = np.setdiff1d(np.arange(len(candidates)), best)  # The candidates' own order is random.
    drawn, others = np.split(others, [random_count])
    unscored = candidates.take(others).without_scores().after_labeling(candidates.rows[best])
    return np.r_[best, others[coverage(unscored, topic_count)], drawn]


def _new_topic_count(reads_since_find: int, size: int) -> int:
    """The picks are counted across batches, so that even batches of one text explore."""
    if reads_since_find < DRY_READS:
        return 0
    return (reads_since_find + size) // READS_PER_NEW_TOPIC - reads_since_find // READS_PER_NEW_TOPIC


# This is not among the strategies that a request may name, because it cannot run without a target.
LIKELIEST = Strategy(
    likeliest,
    summary="The likeliest texts of the target, and some others once those bring nothing.",
    source="After continuous active learning, Cormack and Grossman 2014",
    good_for=("find",),
    needs=("vectors",),
    uses_model_if_any=True,
)
