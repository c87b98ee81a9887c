"""How far the people who labeled a pool agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from pydantic import BaseModel, Field

from .records import LabelRecord


class AnnotatorAgreement(BaseModel):
    name: str
    labels: int = Field(description="Their current answers.")
    agreement: float | None = Field(description="The fraction of others' answers to their items that equal theirs.")


class Agreement(BaseModel):
    alpha: float | None = Field(description="Krippendorff's, for nominal data. Null until two classes can be compared.")
    items: int = Field(description="The items with two answers or more.")
    annotators: list[AnnotatorAgreement]


def measure_agreement(answers_by_item: Iterable[Sequence[LabelRecord]]) -> Agreement:
    compared: list[Counter] = []  # the votes of each item that has several
    labels: Counter[str] = Counter()
    matches: dict[str, list[float]] = defaultdict(list)
    for answers in answers_by_item:
        votes = Counter(answer.label for answer in answers)
        if len(answers) > 1:
            compared.append(votes)
        for answer in answers:
            if answer.annotator is None:
                continue
            labels[answer.annotator] += 1
            if len(answers) > 1:
                matches[answer.annotator].append((votes[answer.label] - 1) / (len(answers) - 1))

    means = {name: sum(fractions) / len(fractions) for name, fractions in matches.items()}
    annotators = [
        AnnotatorAgreement(name=name, labels=labels[name], agreement=means.get(name)) for name in sorted(labels)
    ]
    return Agreement(alpha=_alpha(compared), items=len(compared), annotators=annotators)


def _alpha(votes_by_item: list[Counter]) -> float | None:
    """Return Krippendorff's alpha: 1 - (disagreement within items) / (disagreement among all their answers)."""
    all_votes: Counter = Counter()
    for votes in votes_by_item:
        all_votes.update(votes)
    if len(all_votes) < 2:
        return None
    return 1 - sum(map(_disagreement, votes_by_item)) / _disagreement(all_votes)


def _disagreement(votes: Counter) -> float:
    """For each vote, take the fraction of the other votes that differ from it. Return their sum."""
    total = votes.total()
    differing_pairs = total**2 - sum(count**2 for count in votes.values())
    return differing_pairs / (total - 1)
