"""How far the people who labeled a pool agree, by the answers that they gave independently."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pydantic import BaseModel, Field

from .records import LabelRecord
from .rules import ItemLabels


class AnnotatorAgreement(BaseModel):
    name: str
    labels: int = Field(description="Their current answers, final labels included.")
    agreement: float | None = Field(
        description="The fraction of others' independent answers that equal theirs, averaged over their items.",
    )


class Agreement(BaseModel):
    alpha: float | None = Field(
        description="Krippendorff's alpha for nominal data: 1 if all agree, and near 0 if they agree only by chance. "
        "Null until two classes can be compared.",
    )
    items: int = Field(description="The items with two independent answers or more.")
    annotators: list[AnnotatorAgreement]


def independent_answers(history: Iterable[LabelRecord], disagreed_in: int | None = None) -> list[LabelRecord]:
    """Return each person's answer to an item, leaving out those that were given in the light of other answers.

    `history` has people's records in the order of their arrival. `disagreed_in` is the pool version after which
    further people were asked only because of a disagreement.
    """
    labels = ItemLabels()
    answered: set[str | None] = set()
    informed: set[str | None] = set()  # What they said before stands, whatever they say afterwards.
    for record in history:
        person = record.annotator
        is_second_look = disagreed_in is not None and record.version > disagreed_in and person not in answered
        if record.is_answer and (is_second_look or _is_ruling(record, labels)):
            informed.add(person)
        if person in informed:
            continue
        labels = labels.after(record)
        if record.is_answer:
            answered.add(person)
    return labels.answers


def _is_ruling(answer: LabelRecord, before: ItemLabels) -> bool:
    """An entry with no name overrules the named answers. A file's own label, which has no time, does not."""
    is_nameless_entry = answer.annotator is None and answer.at is not None
    return answer.final or (is_nameless_entry and any(other.annotator for other in before.answers))


def measure_agreement(answers_by_item: Iterable[Sequence[LabelRecord]], answer_counts: Mapping[str, int]) -> Agreement:
    """The answers must be independent ones. `answer_counts` has everyone's current answers, of any kind."""
    item_count, within_items = 0, 0.0
    all_votes: Counter = Counter()
    matches: dict[str, list[float]] = defaultdict(list)
    for answers in answers_by_item:
        if len(answers) < 2:
            continue
        votes = Counter(answer.label for answer in answers)
        item_count += 1
        within_items += _disagreement(votes)
        all_votes.update(votes)
        for answer in answers:
            if answer.annotator is not None:
                matches[answer.annotator].append((votes[answer.label] - 1) / (len(answers) - 1))

    means = {name: sum(fractions) / len(fractions) for name, fractions in matches.items()}
    annotators = [
        AnnotatorAgreement(name=name, labels=answer_counts.get(name, 0), agreement=means.get(name))
        for name in sorted({*answer_counts, *means})
    ]
    # Krippendorff's alpha compares the disagreement within items with that among all their answers.
    alpha = 1 - within_items / _disagreement(all_votes) if len(all_votes) > 1 else None
    return Agreement(alpha=alpha, items=item_count, annotators=annotators)


def _disagreement(votes: Counter) -> float:
    """For each vote, take the fraction of the other votes that differ from it. Return their sum."""
    total = votes.total()
    differing_pairs = total**2 - sum(count**2 for count in votes.values())
    return differing_pairs / (total - 1)
