"""What the bound does not say of the delivered labels: people's errors, and each class's misses."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from pydantic import BaseModel, Field

from ...dataset.snapshot import NO_LABEL
from ...errors import Notice, listed, quoted
from ...finishing import people
from ...finishing.forecast import Range
from ...finishing.intervals import Interval, exact_interval
from ...finishing.missed import missed_in
from ...finishing.parts import Part
from ...items import Split
from .delivery import GuessedClasses, check_rows_of, guessed_labels
from .pool_loop import PoolLoop

LARGE_PART_OF_CLASS = 0.2
LEAST_DISAGREEMENTS = 3


class ClassProgress(BaseModel):
    name: str
    human: int
    model: int
    missed: Range = Field(
        description="The texts of this class that the model gave another label. The range rests on the checks alone, "
        "so it is wide for a small class. An estimate over a fifth of the class brings the warning `class_missed`.",
    )


@dataclass(frozen=True)
class Quality:
    loop: PoolLoop

    @cached_property
    def _parts(self) -> tuple[Part, ...]:
        return self.loop.delivery.stored.parts or ()

    @cached_property
    def classes(self) -> list[ClassProgress]:
        snapshot, answers = self.loop.snapshot, self.loop.delivery.answers
        guessed = GuessedClasses.of(snapshot, self.loop.delivery.stored)
        by_model, missed = np.zeros(len(snapshot.classes), int), np.zeros((len(snapshot.classes), 3))

        def count_misses(rows: np.ndarray) -> np.ndarray:
            return (snapshot.memberships(rows) & ~guessed.memberships(rows)).sum(axis=0)

        for part in self._parts:
            unread, failed = part.unread(answers), part.order[part.is_error(answers)]
            read = part.order[~part.is_check & (answers.is_guessed & ~answers.is_open)[part.order]]
            by_model += guessed.counts(unread)
            found, mended = count_misses(failed), count_misses(read)
            missed += missed_in(part, found, mended, self._expected_misses(part), len(unread))
        by_people = snapshot.class_counts(np.flatnonzero(answers.is_read))
        ranges = [Range(estimate=estimate, low=low, high=high) for estimate, low, high in missed.round().tolist()]
        return [
            ClassProgress(name=name, human=human, model=model, missed=own)
            for name, human, model, own in zip(snapshot.classes, by_people, by_model, ranges, strict=True)
        ]

    def _expected_misses(self, part: Part) -> np.ndarray:
        classes = self.loop.pool.classes
        expected: dict[int | None, float] = dict.fromkeys(classes.numbers.values(), 0.0)
        for number, count in part.expected_misses.items():
            if (present := classes.resolve_class(int(number))) in expected:
                expected[present] += count
        return np.array(list(expected.values()))

    @cached_property
    def _wrong_labels(self) -> tuple[np.ndarray, np.ndarray] | None:
        """(estimate, low, high) of people's wrong labels, and of the model's."""
        people_error = self.loop.team.people_error
        if people_error is None:
            return None
        by_model = people.sum_of([self._wrong_by_model(part, people_error) for part in self._parts])
        return self._wrong_by_people(people_error), by_model

    def _wrong_by_people(self, people_error: Interval) -> np.ndarray:
        loop, team, answers = self.loop, self.loop.team, self.loop.delivery.answers
        is_confirmed = loop.snapshot.settled.copy()  # by a reviewer, a second person or the model
        is_confirmed[[row for row in team.opinions.by_row if len(team.opinions.votes(row)) > 1]] = True
        checks = np.array(list(check_rows_of(loop.delivery.stored)), int)
        is_confirmed[checks[answers.agrees[checks]]] = True

        read_count, confirmed_count = int(answers.is_read.sum()), int((answers.is_read & is_confirmed).sum())
        by_team = min(max(team.named_count, confirmed_count), read_count)
        wrong = people.wrong_by_people(people_error, by_team - confirmed_count, confirmed_count)
        wrong[2] += (read_count - by_team) * people_error.high  # Nothing measures a file's own labels.
        return wrong

    def _wrong_by_model(self, part: Part, people_error: Interval) -> np.ndarray:
        """A check can fail through people's mistakes, and pass through them, so those are allowed for."""
        team, answers = self.loop.team, self.loop.delivery.answers
        is_error = part.is_error(answers)
        failing = exact_interval(is_error[part.is_check]).as_array(if_unknown=0.5)
        had_second_look = [row in team.opinions.doubted_in for row in part.order[is_error].tolist()]
        readers = 2 if 2 * sum(had_second_look) >= len(had_second_look) else 1
        wrong = people.wrong_chance(failing, people_error.estimate or 0, team.label_count, readers)
        return len(part.unread(answers)) * wrong

    @property
    def total_error(self) -> Interval | None:
        counts, measured = self.loop.delivery.counts, self.loop.team.people_error
        if self._wrong_labels is None or measured is None:
            return None
        estimate, low, high = np.clip(people.sum_of(self._wrong_labels) / max(counts.human + counts.model, 1), 0, 1)
        items = measured.items + sum(len(part.checks) for part in self._parts)
        return Interval(estimate=estimate, low=low, high=high, items=items)

    def warnings(self) -> list[Notice]:
        return [*self._people_err_most(), *self._standing_apart(), *self._classes_missed(), *self._unforeseen_classes()]

    def _people_err_most(self) -> list[Notice]:
        team, counts = self.loop.team, self.loop.delivery.counts
        if self._wrong_labels is None or team.people_error is None:
            return []
        by_people, by_model = (round(wrong[0]) for wrong in self._wrong_labels)
        is_measured = sum(first != second for (_, first), (_, second) in team.pairs) >= LEAST_DISAGREEMENTS
        if not is_measured or by_people <= (self.loop.error_budget if counts.open else by_model):
            return []
        error = team.people_error
        detail = (
            f"People, and not the model, seem to be the main source of errors. By {error.items:,} texts that two of "
            f"them read, {error.low:.0%} to {error.high:.0%} of their answers are wrong. That makes roughly "
            f"{by_people:,} wrong labels, which the guarantee does not cover. A review can find the likeliest ones."
        )
        return [Notice("people_err_most", detail, people_error=team.people_error.estimate, wrong_labels=by_people)]

    def _standing_apart(self) -> list[Notice]:
        team, guesses = self.loop.team, guessed_labels(self.loop.snapshot, self.loop.draft)
        with_colleagues = [people.Comparison(name, pair[0][1] != pair[1][1]) for pair in team.pairs for name, _ in pair]

        def with_model(part: Part) -> list[people.Comparison]:
            firsts = ((row, list(team.opinions.first_answers(row).items())[:1]) for row in part.checks.tolist())
            return [people.Comparison(name, label != guesses[row]) for row, first in firsts for name, label in first]

        looked_at = [part for part in self.loop.draft.parts or () if part.looked_in is not None]
        if (name := people.standing_apart([with_colleagues, *map(with_model, looked_at)])) is None:
            return []
        detail = (
            f"The answers of {quoted(name)} differ from a colleague's or the model's far more often than the others' "
            "do. Look through some of them."
        )
        return [Notice("annotator_stands_apart", detail, annotator=name)]

    def _classes_missed(self) -> list[Notice]:
        missed = [
            own
            for own in self.classes
            if own.missed.estimate > LARGE_PART_OF_CLASS * (own.human + own.model + own.missed.estimate)
        ]
        sentences = []
        if in_use := [own.name for own in missed if own.human or own.model]:
            sentences.append(
                f"The model may have given other labels to a large part of the texts of {listed(in_use)}. The "
                "guarantee counts all wrong labels together. A search for a class can find the rest of it."
            )
        if unused := [own.name for own in missed if not (own.human or own.model)]:
            sentences.append(
                f"No text is labeled {listed(unused)}. If you expected some, a search for the class can find them."
            )
        names = [own.name for own in missed]
        return [Notice("class_missed", " ".join(sentences), classes=names)] if names else []

    def _unforeseen_classes(self) -> list[Notice]:
        """A class that only checks have may be a slip of the keyboard, and each of those checks fails."""
        snapshot = self.loop.snapshot
        checks = np.array(list(check_rows_of(self.loop.draft)), int)
        in_checks = snapshot.class_counts(checks[snapshot.labels[checks] != NO_LABEL])
        is_new = (in_checks > 0) & (snapshot.class_counts(snapshot.rows(Split.TRAIN)) == 0)
        names = [name for name in compress(snapshot.classes, is_new) if name not in snapshot.named_classes]
        detail = (
            f"Only checks are labeled {listed(names)}, so the model never guessed that, and each of them counts as its "
            "error. If that is a misspelling, merge the class into the right one, and they count again."
        )
        return [Notice("class_only_in_checks", detail, classes=names)] if names and not self.loop.is_done else []
