"""The records of an uploaded item that has more than a plain label."""

import time
from dataclasses import replace

from ..items import Annotation, ExportedItem, Item, LabelValue, Split, label_key
from .counting import ClassCounter
from .records import Action, LabelRecord
from .rules import ItemLabels, Placement, majority


def leading_label(item: Item) -> LabelValue | None:
    """Return the label that an item's own answers give, to show before it is stored."""
    answers = item.annotations or []
    if item.label is not None or not answers:
        return item.label
    votes = [answer for answer in answers if answer.final][-1:] or answers
    spellings = {label_key(vote.label): vote.label for vote in votes}
    winner = majority([label_key(vote.label) for vote in votes])
    return None if winner is None else spellings[winner]


def uploaded_labels(item: Item, place: str, classes: ClassCounter, version: int) -> ItemLabels:
    now = time.time()
    state = item.labeling if isinstance(item, ExportedItem) else None

    def answer(given: Annotation) -> LabelRecord:
        at = now if given.annotator else None  # Nobody knows when a file's own label was given.
        if given.at:
            at = min(given.at.timestamp(), now)
        number = classes.number_of(given.label, place)
        return LabelRecord(
            Action.LABEL, number, given.annotator, final=given.final, origin="upload", at=at, version=version
        )

    def other(action: Action, annotator: str | None = None) -> LabelRecord:
        return LabelRecord(action, annotator=annotator, origin="upload", at=now, version=version)

    answers = list(item.annotations or [])
    # In an export, the label is what the answers gave, and is no further answer.
    if item.label is not None and not (answers and state) and all(given.annotator for given in answers):
        answers.insert(0, Annotation(annotator=None, label=item.label))
    skipped_by = state.skipped_by if state else []
    if item.split == "skipped" and not skipped_by:
        skipped_by = [None]
    records = [*map(answer, answers), *(other(Action.SKIP, annotator) for annotator in skipped_by)]
    if item.suggestion is not None:
        number = classes.number_of(item.suggestion, place)
        suggestion = LabelRecord(Action.LABEL, number, source="model", confidence=item.suggestion_confidence)
        records.append(replace(suggestion, origin="upload", at=now, version=version))

    labels = ItemLabels()
    for record in records:
        labels = labels.after(record)
    if answers and state and item.label is not None:
        exported = ItemLabels(labels.records, state.overridden)
        if classes.number_of(item.label, place) != exported.label:  # Someone has changed it in the file.
            labels = labels.after(answer(Annotation(annotator=None, label=item.label, final=True)))

    split = Split.CANDIDATE if item.split == "candidate" and answers else Split.TRAIN
    if item.split == "validation" or (state and state.validation):
        split = Split.VALIDATION
    return ItemLabels(labels.records, bool(state and state.overridden), Placement(split, version))
