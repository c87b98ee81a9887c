"""Take the likeliest texts, and explore more the longer they bring nothing."""

import numpy as np

from ..models.ranking import lowest
from ..strategies.candidates import Candidates
from ..strategies.diverse import coverage
from ..strategies.registry import Strategy

# A batch is wholly random once this fraction of the pool has been read without a find. The stop then needs no faith
# in the ranker.
DRY_FRACTION = 0.25
# After so many reads without a find, this fraction of a batch goes to the topics that nobody has read.
DRY_READS, NEW_TOPICS_FRACTION = 20, 0.2


def likeliest(candidates: Candidates, size: int) -> np.ndarray:
    assert candidates.likeness is not None
    pool_size = len(candidates) + len(candidates.labeled_rows)
    random_count = round(size * min(candidates.dry_run / (DRY_FRACTION * pool_size), 1))
    topic_count = round((size - random_count) * NEW_TOPICS_FRACTION) if candidates.dry_run >= DRY_READS else 0

    best = lowest(-candidates.likeness, size - random_count - topic_count)
    others = np.setdiff1d(np.arange(len(candidates)), best)  # The candidates' own order is random.
    drawn, others = np.split(others, [random_count])
    unscored = candidates.take(others).without_scores().after_labeling(candidates.rows[best])
    return np.r_[best, others[coverage(unscored, topic_count)], drawn]


# This is not among the strategies that a request may name, because it cannot run without a target.
LIKELIEST = Strategy(
    likeliest,
    summary="The likeliest texts of the target, and some others once those bring nothing.",
    source="After continuous active learning, Cormack and Grossman 2014",
    good_for=("find",),
    needs=("vectors",),
    uses_model_if_any=True,
)
