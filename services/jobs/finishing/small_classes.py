"""Look for the texts of each small class that the model gave another label, before its labels are delivered.

The bound counts wrong labels, so a model that never predicts a class of 1% meets it with ease. The finder's ranker
therefore hands out the likeliest texts of each small class, until a stretch of them has brought none. Reading more
texts above the cut can only remove errors, so the bound is untouched.
"""

from dataclasses import dataclass

import numpy as np

from ...dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ...finishing.parts import Answers, Part
from ...store.contents.pools import PoolRecord
from ...store.labeling.completions import StoredCompletion
from ...store.labeling.loops import LoopRecord
from .delivery import GuessedClasses

# A class is small if it is under this fraction of the pool, and under this fraction of the average class.
SMALL_OF_POOL, SMALL_OF_AVERAGE = 0.05, 0.5
# The stretch without a find that ends a search, as a fraction of the unread texts. It is shorter for a class that is
# nearly not small, of which the model knows more, and where several searches share the reading.
DRY_FRACTION, SHORTEST_DRY, LONGEST_DRY = 0.05, 5, 300
# A find is worth the less, the larger its class is. So a stretch is no longer than one in which random reading would
# expect so many finds, and it still counts as dry with finds of under this fraction of the class.
RANDOM_FINDS_PER_STRETCH, NEGLIGIBLE_FINDS = 0.6, 0.04
# A search that has run dry leaves about this fraction of its class, and one that has not may leave as many again.
LEFT_BY_SEARCH = 0.08


@dataclass(frozen=True)
class Search:
    name: str
    number: int  # as the store has it
    size: int  # the class's labels and guesses
    rows: np.ndarray  # the unread texts that the model gave another label, in rising order
    tried: np.ndarray  # the search's picks so far
    reads_left: int  # if none of them is a find

    @property
    def expected_misses(self) -> float:
        return 1 + self.size * (1 if self.reads_left else LEFT_BY_SEARCH)


def searches_of(
    pool: PoolRecord,
    snapshot: Snapshot,
    draft: StoredCompletion,
    answers: Answers,
    parts: list[Part],
    record: LoopRecord,
) -> list[Search]:
    """`parts` are cut already."""
    new_parts = [part for part in parts if part.looked_in is not None and not part.is_delivered]
    unread = np.sort(np.concatenate([NO_ROWS, *(part.unread(answers) for part in new_parts)]))
    if not len(unread) or not snapshot.classes:
        return []

    guessed, is_read = GuessedClasses.of(snapshot, draft), answers.is_read
    labeled = snapshot.class_counts(np.flatnonzero(is_read))  # (classes,)
    labeled_before_adding = snapshot.class_counts(np.flatnonzero(is_read[: record.state.known_items]))
    sizes = labeled + sum(guessed.counts(part.unread(answers)) for part in parts)
    item_count = int(answers.is_counted.sum())
    smallness = _smallness(sizes, item_count, is_new=2 * labeled_before_adding <= labeled)
    stretches = _dry_stretches(smallness, sizes, item_count, len(unread))

    picks, numbers = record.picks, list(pool.classes.numbers.values())
    answered = picks[snapshot.labels[picks["row"]] != NO_LABEL]  # A skip or a deletion says nothing.

    def search_for(column: int) -> Search:
        name, number = snapshot.classes[column], numbers[column]
        is_find = snapshot.has_class(name)[answered["row"]]
        dry_reads = _dry_reads(is_find, answered["sought"] == number, sizes[column])
        rows = unread[~guessed.has_class(unread, column)]
        reads_left = int(np.clip(stretches[column] - dry_reads, 0, len(rows)))
        return Search(name, number, int(sizes[column]), rows, picks["row"][picks["sought"] == number], reads_left)

    return [search_for(column) for column in np.flatnonzero(smallness).tolist()]


def _smallness(sizes: np.ndarray, item_count: int, is_new: np.ndarray) -> np.ndarray:
    """Return (classes,), from 0 for a class that needs no search to 1 for one with no texts.

    A class is new if its labels are mostly on added texts. The model has only just met it, so it counts as tiny.
    """
    largest_small = min(SMALL_OF_POOL * item_count, SMALL_OF_AVERAGE * sizes.mean())
    smallness = np.square(np.maximum(1 - sizes / max(largest_small, 1), 0))
    smallness[is_new & (sizes < SMALL_OF_POOL * item_count)] = 1
    return smallness


def _dry_stretches(smallness: np.ndarray, sizes: np.ndarray, item_count: int, unread_count: int) -> np.ndarray:
    """Return (classes,): how many picks in a row must bring no find, for a search to end."""
    stretches = DRY_FRACTION * unread_count * smallness / max(smallness.sum(), 1)
    longest = RANDOM_FINDS_PER_STRETCH * item_count / np.maximum(sizes, 1)
    return np.clip(np.minimum(stretches, longest), SHORTEST_DRY, LONGEST_DRY)


def _dry_reads(is_find: np.ndarray, is_own: np.ndarray, class_size: int) -> int:
    """Count a search's own picks since its last find. Both arrays have a bool for each answered pick of the loop."""
    finds, own_finds = np.flatnonzero(is_find), np.flatnonzero(is_find & is_own)
    telling_finds = own_finds[: max(len(own_finds) - int(NEGLIGIBLE_FINDS * class_size), 0)]
    last_find = telling_finds[-1] if len(telling_finds) else -1
    # What was read while most of the class's labels were unknown was ranked badly, and shows little.
    middle_find = finds[len(finds) // 2] if len(finds) else -1
    return int(is_own[max(last_find, middle_find) + 1 :].sum())
