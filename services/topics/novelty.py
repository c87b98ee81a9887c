"""Find a group among added texts that is unlike the earlier ones.

A text of a new kind has other added texts as its nearest neighbours, and so do those. Some have that by chance, so
the same score is worked out for many random choices of which texts count as added, and a group must beat nearly all.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..dataset.snapshot import NO_ROWS
from ..text.corpus import Corpus
from ..text.embeddings import unit_rows
from .clustering import nearest_neighbours
from .space import VectorsOfRows

LEAST_TEXTS = 20  # of each kind
MOST_EARLIER, MOST_ADDED = 7500, 2500
NEIGHBOURS = 15
# A group is judged by its clearest texts, which are this fraction of the added ones, within these limits.
CLEAREST_FRACTION, FEWEST_CLEAREST, MOST_CLEAREST = 0.02, 5, 20
TRIALS, FALSE_ALARMS = 300, 0.01
MEMBER_QUANTILE = 0.98  # A member's score beats that of this fraction of the texts which are added by chance.


def new_group(
    corpus: Corpus, earlier_rows: np.ndarray, added_rows: np.ndarray, vectors_of: VectorsOfRows
) -> tuple[np.ndarray, int]:
    """Return the group's rows, the clearest first, and an estimate of its size. With no such group, there are none."""
    distinct_added = _distinct(corpus, added_rows)
    earlier, added = _distinct(corpus, earlier_rows)[:MOST_EARLIER], distinct_added[:MOST_ADDED]
    if min(len(earlier), len(added)) < LEAST_TEXTS:
        return NO_ROWS, 0
    rows = np.r_[added, earlier]
    vectors = vectors_of(rows)
    graph = nearest_neighbours(unit_rows(vectors - vectors.mean(axis=0)), NEIGHBOURS) / NEIGHBOURS  # (rows, rows)

    is_added = np.arange(len(rows)) < len(added)
    trials = np.random.default_rng(0).permuted(np.tile(is_added, (TRIALS, 1)), axis=1)
    choices = np.r_[[is_added], trials].T.astype(np.float32)  # (rows, 1 + trials)
    added_nearby = graph @ choices
    scores = choices * (added_nearby + graph @ (choices * added_nearby))
    by_score = -np.sort(-scores, axis=0)[: len(added)]  # (added, 1 + trials)
    clearest = by_score[: int(np.clip(CLEAREST_FRACTION * len(added), FEWEST_CLEAREST, MOST_CLEAREST))].mean(axis=0)
    if np.mean(clearest >= clearest[0]) > FALSE_ALARMS:
        return NO_ROWS, 0

    own = scores[:, 0]
    members = np.flatnonzero(is_added & (own >= min(np.quantile(by_score[:, 1:], MEMBER_QUANTILE), own.max())))
    _, groups = connected_components(sparse.csr_array(graph[members][:, members]), directed=False)
    members = members[groups == np.bincount(groups, own[members]).argmax()]
    size = round(len(members) * len(distinct_added) / len(added))
    return rows[members[np.argsort(-own[members], kind="stable")]], size


def _distinct(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """They are in the order of their hashes, so the first ones are a fair sample."""
    return rows[np.unique(corpus.text_hashes[rows], return_index=True)[1]]
