"""Choose the texts that teach the loop's model."""

import numpy as np

from ...dataset.snapshot import NO_ROWS
from ...picking.options import PickOptions
from ...picking.picker import pick
from ...picking.plan import Aim, make_plan
from ...text.near_duplicates import find_repeats
from .guessing import Guesser

# With fewer labels, the model's doubt says little, and picks that are spread over the pool teach more.
COVERING_LABELS = 100
TRIED_PER_PICK = 3


def teaching_picks(
    guesser: Guesser, least_sure_first: np.ndarray, size: int, is_taken: np.ndarray, aim: Aim, options: PickOptions
) -> np.ndarray:
    """Take the least sure texts, but one that repeats another only where nothing else is left."""
    if size <= 0 or not len(least_sure_first):
        return NO_ROWS
    snapshot, corpus, labeled = guesser.snapshot, guesser.corpus, guesser.examples.rows
    rows = least_sure_first
    if len(labeled) < COVERING_LABELS or not snapshot.can_learn_from(labeled):
        plan = make_plan(snapshot, PickOptions(size=size, seed=options.seed), aim, corpus.settings)
        covering = pick(guesser.trainer, plan, np.setdiff1d(plan.rows, rows)).rows
        rows = np.r_[covering, rows[~np.isin(rows, covering)]]

    hashes = snapshot.text_hashes
    is_new = np.zeros(len(rows), bool)
    is_new[np.unique(hashes[rows], return_index=True)[1]] = True
    is_new &= ~np.isin(hashes[rows], hashes[is_taken])
    tried = np.flatnonzero(is_new)[: TRIED_PER_PICK * size]
    is_new[tried[find_repeats(corpus.words, rows[tried])]] = False
    return np.r_[rows[is_new], rows[~is_new]][:size]
