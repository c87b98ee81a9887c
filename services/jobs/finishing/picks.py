"""Choose the texts that teach the loop's model, that look for a small class, and that measure people."""

import math
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import NO_ROWS
from ...finishing.model.guessing import Guesser
from ...models.ranking import lowest
from ...picking.options import PickOptions
from ...picking.picker import pick
from ...picking.plan import Aim, make_plan
from ...picking.scoring import CENTRE_SAMPLE, likeness_to_class
from ...store.labeling import label_records
from ...strategies.candidates import Candidates
from ...strategies.diverse import coverage
from ...text.embeddings import unit_rows
from ...text.near_duplicates import find_repeats
from .delivery import check_rows_of
from .pool_loop import PoolLoop
from .small_classes import Search
from .team import doubles_due, doubles_wanted

# With fewer labels, the model's doubt says little, and picks that are spread over the pool teach more.
COVERING_LABELS = 100
NEW_CLASS_CHANCE = 0.005
TRIED_PER_PICK = 3
SEARCHES_PER_BATCH = 3  # Each ranks the whole pool, which a person waits for.
NAMED_PICKS_ONE_IN = 4
MOST_DOUBLES_OF_BATCH = 1 / 3


def teaching_picks(
    guesser: Guesser, least_sure_first: np.ndarray, size: int, is_taken: np.ndarray, aim: Aim, options: PickOptions
) -> np.ndarray:
    """Take the least sure texts, after any that cover the pool. A text that repeats another comes last."""
    if size <= 0 or not len(least_sure_first):
        return NO_ROWS
    covering = _covering_to_teach(guesser, least_sure_first, size, aim, options)
    rows = np.r_[covering, least_sure_first[~np.isin(least_sure_first, covering)]]
    is_new = _is_new(guesser, rows, size, is_taken)
    return np.r_[rows[is_new], rows[~is_new]][:size]


def _covering_to_teach(guesser: Guesser, rows: np.ndarray, size: int, aim: Aim, options: PickOptions) -> np.ndarray:
    """An early batch only covers the pool. Half of a later one does, while new classes keep turning up."""
    snapshot, labeled = guesser.snapshot, guesser.examples.rows
    if len(labeled) >= COVERING_LABELS and snapshot.can_learn_from(labeled):
        return covering_picks(guesser, rows, size // 2) if _has_classes_to_meet(guesser) else NO_ROWS
    if snapshot.named_classes or snapshot.provided.probability_classes:
        plan = make_plan(snapshot, PickOptions(size=size, seed=options.seed), aim, guesser.corpus.settings)
        return pick(guesser.trainer, plan, np.setdiff1d(plan.rows, rows)).rows
    return covering_picks(guesser, rows, size)


def _is_new(guesser: Guesser, rows: np.ndarray, size: int, is_taken: np.ndarray) -> np.ndarray:
    """Tell for each row whether it copies no earlier or taken text. Near-duplicates are sought among the first few."""
    hashes = guesser.snapshot.text_hashes
    _, firsts = np.unique(hashes[rows], return_index=True)
    is_new = np.zeros(len(rows), bool)
    is_new[firsts] = True
    is_new &= ~np.isin(hashes[rows], hashes[is_taken])
    tried = np.flatnonzero(is_new)[: TRIED_PER_PICK * size]
    is_new[tried[find_repeats(guesser.corpus.words, rows[tried])]] = False
    return is_new


def _has_classes_to_meet(guesser: Guesser) -> bool:
    """While people add classes as they read, those that they have met only once foretell more."""
    snapshot, labeled = guesser.snapshot, guesser.examples.rows
    is_named = np.isin(snapshot.classes, list(snapshot.named_classes))
    return (snapshot.class_counts(labeled) == 1).sum() > NEW_CLASS_CHANCE * len(labeled) and not is_named.all()


def covering_picks(guesser: Guesser, rows: np.ndarray, size: int) -> np.ndarray:
    """Take typical texts of the groups that no label has reached. This needs no classes."""
    if not size or not len(rows):
        return NO_ROWS
    snapshot, vectors_of = guesser.snapshot, guesser.vectors_of
    rows = snapshot.shuffled(rows, len(guesser.examples.rows))
    centre = vectors_of(rows[:CENTRE_SAMPLE]).mean(axis=0)
    no_scores = np.empty((len(rows), 0))
    candidates = Candidates(no_scores, rows, lambda own: unit_rows(vectors_of(own) - centre), guesser.examples.rows)
    return rows[coverage(candidates, min(size, len(rows)))]


def search_picks(
    guesser: Guesser, searches: list[Search], is_held: np.ndarray, is_free: np.ndarray, size: int
) -> dict[int, int]:
    """Return the rows to hand out, each with the number of the class that it looks for."""
    picks: dict[int, int] = {}
    wanted = [(search, search.reads_left - int(is_held[search.tried].sum())) for search in searches]
    unfinished = [(search, reads) for search, reads in wanted if reads > 0]
    for search, reads in unfinished[:SEARCHES_PER_BATCH]:
        free_rows = search.rows[is_free[search.rows]]
        rows = np.setdiff1d(free_rows, np.r_[NO_ROWS, list(picks)])
        count = min(reads, size - len(picks), len(rows))
        if count > 0:
            picks |= dict.fromkeys(_likeliest(guesser, search.name, rows, count).tolist(), search.number)
    return picks


def _likeliest(guesser: Guesser, name: str, rows: np.ndarray, count: int) -> np.ndarray:
    snapshot = guesser.snapshot
    if name not in snapshot.classes:  # Only labels that are hidden from every model have it.
        return covering_picks(guesser, rows, count)
    ranked = rows[lowest(-likeness_to_class(guesser.corpus, snapshot, name, rows, guesser.scorer, 0), count)]
    if snapshot.has_class(name).any():
        return ranked
    by_name = ranked[: count // NAMED_PICKS_ONE_IN]  # A name alone often misleads.
    return np.r_[by_name, covering_picks(guesser, np.setdiff1d(rows, by_name), count - len(by_name))]


def random_doubles(
    connection: Connection, loop: PoolLoop, is_free: np.ndarray, size: int, generator: np.random.Generator
) -> np.ndarray:
    """Draw from the loop's texts that one colleague has answered, whatever the answer was."""
    team, picked = loop.team, loop.record.picks["row"]
    if not team.asker:
        return NO_ROWS
    own_answers = label_records.answered_or_skipped_by(connection, loop.pool, team.asker)
    count = _doubles_in_batch(loop, own_answers, size)
    if count <= 0:
        return NO_ROWS
    answered_once = label_records.answered_by_named(connection, loop.pool, just_one=True)
    rows = np.intersect1d(picked, answered_once).astype(int)
    rows = np.setdiff1d(rows, [*own_answers, *check_rows_of(loop.draft), *team.doubts])
    rows = rows[is_free[rows] & loop.draft_answers.is_read[rows] & ~loop.snapshot.settled[rows]]
    return generator.permutation(rows)[:count]


def _doubles_in_batch(loop: PoolLoop, own_answers: Sequence[int], size: int) -> int:
    """Count the texts of this batch that the asker should read after a colleague."""
    team, picked = loop.team, loop.record.picks["row"]
    wanted = doubles_wanted(loop.answers_given, int(loop.draft_answers.is_counted.sum()), loop.goal.max_answers)
    doubled = np.intersect1d(picked, list(team.opinions.doubled_in)).astype(int).tolist()
    under_way = sum(len(team.opinions.first_answers(row)) > 1 or loop.state.is_held[row] for row in doubled)

    own_holds = [hold.position for hold in loop.holds if hold.annotator == team.asker]
    own_picks = np.intersect1d(picked, [*own_answers, *own_holds])
    share_of_answers = (len(own_picks) + size) / max(len(picked) + size, 1)  # with this batch
    due = doubles_due(wanted, under_way, int(np.isin(doubled, own_picks).sum()), share_of_answers)
    return min(due, math.ceil(MOST_DOUBLES_OF_BATCH * size))
