"""Which items need a suggestion, and which of them share a text."""

from dataclasses import dataclass

import numpy as np

from ...dataset.snapshot import NO_LABEL, Snapshot
from ...items import Split
from ...store.labeling.item_states import ItemState


@dataclass(frozen=True)
class Copies:
    """Items with one text, for which one request is enough."""

    text_hash: int
    rows: list[int]


def lacking_rows(snapshot: Snapshot) -> np.ndarray:
    """Return the items with neither a suggestion nor a label. A candidate's label is hidden, and does not count."""
    unanswered_checks = snapshot.has_split(Split.VALIDATION) & (snapshot.labels == NO_LABEL)
    is_open = snapshot.has_split(Split.CANDIDATE) | unanswered_checks
    return np.flatnonzero(is_open & (snapshot.suggestions == NO_LABEL))


def is_open(state: ItemState) -> bool:
    return state.split == Split.CANDIDATE or state.is_open


def suggested_copies(snapshot: Snapshot, rows: np.ndarray, text_versions: np.ndarray) -> dict[int, int]:
    """For those of `rows` that have one, give an item with the same text and a suggestion."""
    # An edited item's suggestion may be about its former text.
    sources = np.flatnonzero((snapshot.suggestions != NO_LABEL) & (text_versions == 0))
    hashes = snapshot.text_hashes
    source_of = dict(zip(hashes[sources].tolist(), sources.tolist(), strict=True))
    return {row: source_of[int(hashes[row])] for row in rows[np.isin(hashes[rows], hashes[sources])].tolist()}


class Backlog:
    """The texts that are yet to be asked about. Each has the place of its first item in `rows`."""

    def __init__(self, rows: np.ndarray, text_hashes: np.ndarray) -> None:
        by_hash = np.argsort(text_hashes[rows], kind="stable")
        self._rows = rows[by_hash]
        self._hashes, self._starts, sizes = np.unique(text_hashes[self._rows], return_index=True, return_counts=True)
        self._ends = self._starts + sizes
        self._order = np.argsort(by_hash[self._starts])  # (texts,) positions in `_hashes`
        self.first_rows = self._rows[self._starts[self._order]]  # (texts,) in their order
        self.sizes = sizes[self._order]  # (texts,) how many items have each
        self._taken = 0

    def take(self, count: int) -> list[Copies]:
        texts = self._order[self._taken : self._taken + count]
        self._taken += len(texts)
        return [
            Copies(int(self._hashes[text]), self._rows[self._starts[text] : self._ends[text]].tolist())
            for text in texts
        ]
