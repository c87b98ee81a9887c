"""Choose the texts that teach the loop's model, and those that measure its people."""

import math

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import NO_ROWS
from ...picking.options import PickOptions
from ...picking.picker import pick
from ...picking.plan import Aim, make_plan
from ...store.labeling import label_records
from ...text.near_duplicates import find_repeats
from .delivery import check_rows_of
from .guessing import Guesser
from .pool_loop import PoolLoop
from .team import doubles_wanted

# With fewer labels, the model's doubt says little, and picks that are spread over the pool teach more.
COVERING_LABELS = 100
TRIED_PER_PICK = 3
MOST_DOUBLES_OF_BATCH = 1 / 3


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


def random_doubles(connection: Connection, loop: PoolLoop, is_free: np.ndarray, size: int) -> np.ndarray:
    """Draw from the loop's texts that one colleague has answered, whatever the answer was."""
    team, picked = loop.team, loop.record.picks["row"]
    if not team.asker:
        return NO_ROWS
    doubled = np.intersect1d(picked, list(team.opinions.doubled_in)).astype(int).tolist()
    under_way = sum(len(team.opinions.first_answers(row)) > 1 or loop.state.is_held[row] for row in doubled)
    wanted = doubles_wanted(loop.answers_given, int(loop.draft_answers.is_counted.sum()), loop.goal.max_answers)
    count = min(wanted - under_way, math.ceil(MOST_DOUBLES_OF_BATCH * size))
    if count <= 0:
        return NO_ROWS
    rows = np.intersect1d(picked, label_records.answered_by_named(connection, loop.pool, just_one=True)).astype(int)
    own = label_records.answered_or_skipped_by(connection, loop.pool, team.asker)
    rows = np.setdiff1d(rows, [*own, *check_rows_of(loop.draft), *team.doubts])
    has_label = loop.draft_answers.is_counted & ~loop.draft_answers.is_open
    rows = rows[is_free[rows] & has_label[rows] & ~loop.snapshot.settled[rows]]
    return np.random.default_rng().permutation(rows)[:count]
