"""Find a group among added texts that is unlike the earlier ones.

A text of a new kind has other added texts as its nearest neighbours, and so do those. Some have that by chance, so
the same score is worked out for many random choices of which texts count as added, and a group must beat nearly all.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..dataset.snapshot import NO_ROWS
from ..text.corpus import Corpus
from ..text.embeddings import VectorsOfRows, unit_rows
from .clustering import nearest_neighbours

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
    distinct_added = corpus.distinct(added_rows)
    earlier, added = corpus.distinct(earlier_rows)[:MOST_EARLIER], distinct_added[:MOST_ADDED]
    if min(len(earlier), len(added)) < LEAST_TEXTS:
        return NO_ROWS, 0
    rows = np.r_[added, earlier]
    vectors = vectors_of(rows)
    graph = nearest_neighbours(unit_rows(vectors - vectors.mean(axis=0)), NEIGHBOURS) / NEIGHBOURS  # (rows, rows)

    is_added = np.arange(len(rows)) < len(added)
    scores = _novelty_scores(graph, is_added)
    by_score = -np.sort(-scores, axis=0)[: len(added)]  # (added, 1 + trials)
    clearest_count = int(np.clip(CLEAREST_FRACTION * len(added), FEWEST_CLEAREST, MOST_CLEAREST))
    clearest = by_score[:clearest_count].mean(axis=0)  # (1 + trials,)
    if np.mean(clearest >= clearest[0]) > FALSE_ALARMS:
        return NO_ROWS, 0

    own = scores[:, 0]
    least_score = min(np.quantile(by_score[:, 1:], MEMBER_QUANTILE), own.max())
    members = np.flatnonzero(is_added & (own >= least_score))
    # Of the groups that neighbours link, the one with the highest sum of scores is kept.
    _, groups = connected_components(sparse.csr_array(graph[members][:, members]), directed=False)
    members = members[groups == np.bincount(groups, own[members]).argmax()]
    size = round(len(members) * len(distinct_added) / len(added))
    return rows[members[np.argsort(-own[members], kind="stable")]], size


def _novelty_scores(graph: sparse.csr_array, is_added: np.ndarray) -> np.ndarray:
    """Return (rows, 1 + trials). The first column is for the texts that were added, and the others for random choices.

    A text scores by the fraction of its neighbours that count as added, and by those neighbours' own fractions.
    """
    trials = np.random.default_rng(0).permuted(np.tile(is_added, (TRIALS, 1)), axis=1)
    choices = np.r_[[is_added], trials].T.astype(np.float32)  # (rows, 1 + trials)
    added_nearby = graph @ choices
    return choices * (added_nearby + graph @ (choices * added_nearby))
