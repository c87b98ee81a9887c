"""From an item's records to its label and its split. docs/reference/labels.md gives these rules to users."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

from ..items import Split
from .records import Action, LabelRecord

Vote = TypeVar("Vote", bound=Hashable)


def majority(votes: Sequence[Vote]) -> Vote | None:
    """`votes` are in the order in which they were given, and the latest breaks a tie."""
    counts = Counter(reversed(votes))  # Of equal counts, max takes the first.
    return max(counts, key=counts.__getitem__, default=None)


@dataclass(frozen=True)
class Placement:
    """The split that an upload or an edit gave an item. It is kept apart from the labels, and outlasts them."""

    split: Split = Split.TRAIN  # TRAIN is the usual: train with a label, and candidate without.
    version: int = 0  # A candidate hides the answers up to this pool version.


@dataclass(frozen=True)
class ItemLabels:
    records: tuple[LabelRecord, ...] = ()  # the answers, the skips and the suggestion that still stand
    overridden: bool = False  # An entry with no annotator has the say, until the next answer arrives.
    placement: Placement = Placement()

    @classmethod
    def as_uploaded(cls, label: int | None, split: int) -> Self:
        """Return the records that an item's own `label` and `split` stand for."""
        if split == Split.SKIPPED:
            return cls((LabelRecord(Action.SKIP, origin="upload"),))
        if label is None:
            return cls(placement=Placement(Split.VALIDATION if split == Split.VALIDATION else Split.TRAIN))
        return cls((LabelRecord(Action.LABEL, label, origin="upload"),), placement=Placement(Split(split)))

    @cached_property
    def answers(self) -> list[LabelRecord]:
        """Each person's one answer, the latest last. All who gave no name count as one person."""
        in_order = sorted((record for record in self.records if record.is_answer), key=lambda record: record.at or 0)
        latest_first: dict[str | None, LabelRecord] = {}
        for answer in reversed(in_order):
            latest_first.setdefault(answer.annotator, answer)
        return list(latest_first.values())[::-1]

    @cached_property
    def skipped_by(self) -> frozenset[str | None]:
        return frozenset(record.annotator for record in self.records if record.action == Action.SKIP)

    @cached_property
    def suggestion(self) -> int | None:
        return next((record.label for record in self.records if record.source == "model"), None)

    @cached_property
    def suggestion_confidence(self) -> float | None:
        return next((record.confidence for record in self.records if record.source == "model"), None)

    @cached_property
    def label(self) -> int | None:
        if None in self.skipped_by:
            return None
        if self.overridden:
            return next((answer.label for answer in self.answers if answer.annotator is None), None)
        if finals := [answer.label for answer in self.answers if answer.final]:
            return finals[-1]
        return majority([answer.label for answer in self.answers])

    @cached_property
    def split(self) -> Split:
        if self.label is None and self.skipped_by:
            return Split.SKIPPED
        if self.placement.split == Split.VALIDATION:
            return Split.VALIDATION
        has_newer_answer = any(answer.version > self.placement.version for answer in self.answers)
        is_hidden = self.placement.split == Split.CANDIDATE and not has_newer_answer
        return Split.CANDIDATE if self.label is None or is_hidden else Split.TRAIN

    @property
    def settled(self) -> bool:
        return any(answer.final and answer.label == self.label for answer in self.answers)

    @property
    def disputed(self) -> bool:
        return len({answer.label for answer in self.answers}) > 1 and not self.settled

    @property
    def tied(self) -> bool:
        """Whether only the order in which the answers came decides the label."""
        counts = [count for _, count in Counter(answer.label for answer in self.answers).most_common(2)]
        return self.disputed and not self.overridden and self.label is not None and counts[0] == counts[1]

    def says_the_same_as(self, other: "ItemLabels") -> bool:
        aspects = ("answers", "skipped_by", "suggestion", "suggestion_confidence", "overridden", "split")
        return all(getattr(self, aspect) == getattr(other, aspect) for aspect in aspects)

    def after(self, new: LabelRecord) -> Self:
        records = [old for old in self.records if not self._replaces(new, old)]
        if new.action in (Action.LABEL, Action.SKIP):
            records.append(new)

        has_named_answer = any(record.is_answer and record.annotator is not None for record in records)
        return replace(self, records=tuple(records), overridden=has_named_answer and self._is_overridden_after(new))

    def _is_overridden_after(self, new: LabelRecord) -> bool:
        """A label or a withdrawal without a name overrules the named answers, until another answer comes."""
        is_unnamed = new.annotator is None and new.source == "human" and new.origin != "upload"
        if is_unnamed and new.action != Action.UNSKIP:
            return new.action in (Action.LABEL, Action.WITHDRAW)
        return self.overridden and not new.is_answer

    def _replaces(self, new: LabelRecord, old: LabelRecord) -> bool:
        if "model" in (new.source, old.source):
            return new.source == old.source
        is_own = new.annotator == old.annotator
        if old.action == Action.SKIP:
            ends_skip_for_all = old.annotator is None and new.is_answer
            reopens_item = new.action == Action.WITHDRAW or (new.action == Action.UNSKIP and self.label is None)
            return is_own or ends_skip_for_all or (reopens_item and new.annotator is None)
        if new.annotation:
            return old.annotation is not None and old.annotation.id == new.annotation.id
        if new.action == Action.SKIP:
            # Only a skip in place of a nameless label erases that. A move to the split, for one, just hides it.
            return is_own and new.annotator is None and new.origin in ("api", "label-studio")
        return is_own and new.action != Action.UNSKIP
