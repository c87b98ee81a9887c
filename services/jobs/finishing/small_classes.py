"""Look for the texts of each small class that the model would give another label.

The bound counts wrong labels, so a model that never predicts a class of 1% meets it with ease. The finder's ranker
therefore hands out the likeliest texts of each small class, until a stretch of them has brought none.
"""

from dataclasses import dataclass

import numpy as np

from ...dataset.snapshot import NO_LABEL, NO_ROWS
from ...models.ranking import lowest
from ...picking.scoring import likeness_to_class
from .guessing import Guesser, Guesses
from .pool_loop import PoolLoop

# A class is small if it is under this fraction of the pool, and under this fraction of the average class.
SMALL_OF_POOL, SMALL_OF_AVERAGE = 0.05, 0.5
# The stretch without a find that ends a search, as a fraction of the unread texts. It is shorter for a class that is
# nearly not small, of which the model knows more, and where several searches share the reading.
DRY_FRACTION, SHORTEST_DRY, LONGEST_DRY = 0.07, 5, 300
SEARCHES_PER_BATCH = 3  # Each ranks the whole pool, which a person waits for.
# A search that has run dry leaves about this fraction of its class, and one that has not may leave as many again.
LEFT_BY_SEARCH = 0.08


@dataclass(frozen=True)
class Search:
    name: str
    number: int  # as the store has it
    size: int  # the class's labels and guesses
    rows: np.ndarray  # the unread texts that the model gives another label, in rising order
    reads_left: int  # if none of them is a find
    held: int  # of those


def searches_of(loop: PoolLoop, guesser: Guesser, guesses: Guesses) -> list[Search]:
    snapshot, rest, picks = guesser.snapshot, loop.work.uncovered, loop.record.picks
    sizes = snapshot.class_counts(guesser.examples.rows) + guesses.class_counts(guesser.open_rows)  # (classes,)
    largest = min(
        SMALL_OF_POOL * loop.draft_answers.is_counted.sum(), SMALL_OF_AVERAGE * sizes.sum() / max(len(sizes), 1)
    )
    numbers = list(loop.pool.classes.numbers.values())
    positions = loop.snapshot.positions_of_classes(
        snapshot.classes
    )  # A class of the items' probabilities may have none.
    small = np.flatnonzero((sizes < largest) & (positions != NO_LABEL))
    smallness = np.square(np.maximum(1 - sizes / max(largest, 1), 0))  # (classes,) from 0 to 1
    stretches = DRY_FRACTION * len(rest) * smallness / max(smallness.sum(), 1)
    stretches = np.clip(stretches, SHORTEST_DRY, LONGEST_DRY).astype(int)

    def search_for(column: int) -> Search:
        name, number = snapshot.classes[column], numbers[positions[column]]
        tried = picks["row"][picks["sought"] == number]
        read = tried[loop.snapshot.labels[tried] != NO_LABEL]  # A skip or a deletion says nothing.
        since_find = (
            len(read) - 1 - np.flatnonzero(loop.snapshot.memberships(read)[:, positions[column]]).max(initial=-1)
        )
        rows = rest[~guesses.memberships(rest)[:, column]]
        reads_left = int(np.clip(stretches[column] - since_find, 0, len(rows)))
        return Search(name, number, int(sizes[column]), rows, reads_left, int(loop.state.is_held[tried].sum()))

    return [search_for(column) for column in small.tolist()]


def search_picks(guesser: Guesser, searches: list[Search], is_free: np.ndarray, size: int, seed: int) -> dict[int, int]:
    """Return the rows to hand out, each with the number of the class that it looks for."""
    picks: dict[int, int] = {}
    for search in [search for search in searches if search.reads_left > search.held][:SEARCHES_PER_BATCH]:
        rows = np.setdiff1d(search.rows[is_free[search.rows]], np.r_[NO_ROWS, list(picks)])
        count = min(search.reads_left - search.held, size - len(picks))
        if count > 0 and len(rows):
            likeness = likeness_to_class(guesser.corpus, guesser.snapshot, search.name, rows, guesser.scorer, seed)
            picks |= dict.fromkeys(rows[lowest(-likeness, count)].tolist(), search.number)
    return picks


def expected_misses(
    loop: PoolLoop, guesser: Guesser, guesses: Guesses, rows: np.ndarray, budget: int
) -> dict[str, float]:
    """Return, by class number, the texts among these rows that are likely to get another label."""
    positions = loop.snapshot.positions_of_classes(guesser.snapshot.classes)
    numbers = list(loop.pool.classes.numbers.values())
    # The least sure texts will lie below the cut.
    kept = rows[np.cumsum(guesses.doubts.error_chances[rows]) <= budget]
    misses = {
        numbers[own]: float(count) for own, count in zip(positions, guesses.misses(kept), strict=True) if own >= 0
    }
    for search in searches_of(loop, guesser, guesses):  # The model knows too little of these classes to say.
        misses[search.number] = 1 + search.size * (1 if search.reads_left else LEFT_BY_SEARCH)
    return {str(number): round(count, 2) for number, count in misses.items()}
