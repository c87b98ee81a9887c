"""Weigh teaching, checking and reading the rest against each other. No guarantee rests on any of this.

Each way to finish teaches the model some more, draws some checks, and reads what then lies below the cut. The cut's
place is uncertain, so a way costs the mean of its answers over that uncertainty. Teaching then stops a little early,
because a text that was read in vain cannot be unread, whereas one too few is only read later.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import BaseModel
from scipy.special import betaincinv, expit, logit, ndtri

from .intervals import Interval

LEAST_TEACHING = 20
TEACHING_STEPS = 40
# A model's doubt is only trusted once it has this many labels, or this fraction of a small pool.
LABELS_TO_TRUST, FRACTION_TO_TRUST = 100, 0.15
# A sample is just large enough that one of these numbers of errors may lie above the cut.
ALLOWED_ERRORS = np.array([0, 1, 2, 3, 4, 6, 8, 10, 12, 15, 19, 24, 30, 40, 55, 75, 100, 140])
LUCK = ndtri((np.arange(9) + 0.5) / 9)  # equally likely outcomes, in standard deviations
RANGE_DEVIATIONS = 1.5
# A model's errors fall as its labels to a power, which grows with the number of classes that it has to learn.
EXPONENT, EXPONENT_PER_LOG_CLASS, EXPONENT_DEVIATION = 0.15, 0.17, 0.12
# A model's own estimate of its errors is off by about this fraction, and by more while it has few labels.
LEAST_DEVIATION, DEVIATION_OF_ONE_LABEL = 0.2, 4
# Some errors are on texts that the model is sure of. Its doubt cannot foresee those, so they are taken to be this
# fraction of its errors, or of the budget if that is less. Against that, the labels that tuned its doubt were picked
# for being hard, which inflates it.
UNFORESEEN_FRACTION, FORESEEN_FRACTION = 0.2, 0.85
# A budget that cannot reach the goal keeps this fraction for checks, so that the bound still says something.
CHECKS_IN_SMALL_BUDGET, MOST_CHECKS_IN_SMALL_BUDGET = 0.15, 400
# Giving up a sample must promise to save this fraction of the answers, and this many texts.
CLEAR_SAVING, LEAST_SAVING = 0.2, 100


class Range(BaseModel):
    estimate: int
    low: int
    high: int

    @classmethod
    def exactly(cls, count: int) -> "Range":
        return cls(estimate=count, low=count, high=count)

    def plus(self, count: int) -> "Range":
        return Range(estimate=self.estimate + count, low=self.low + count, high=self.high + count)

    def within(self, least: int, most: int) -> "Range":
        return Range(**{name: min(max(value, least), most) for name, value in self})


@dataclass(frozen=True)
class Course:
    """A way to finish. One with no checks reads every text."""

    teach: int
    checks: int
    answers: Range  # in all

    @classmethod
    def by_people_alone(cls, text_count: int) -> "Course":
        return cls(teach=text_count, checks=0, answers=Range.exactly(text_count))

    def is_clearly_cheaper_than(self, answers: int) -> bool:
        return answers - self.answers.estimate >= max(CLEAR_SAVING * answers, LEAST_SAVING)


def error_chances(confidences: np.ndarray, class_counts: np.ndarray, taught: int) -> np.ndarray:
    """A guess is also wrong if the text's class is yet to turn up. Those seen only once foretell that (Good 1953)."""
    chance_of_new_class = min(((class_counts == 1).sum() + 0.5) / (taught + 1), 0.5)
    return 1 - confidences * (1 - chance_of_new_class)


@dataclass(frozen=True)
class Forecast:
    error_chances: np.ndarray  # (texts,) the model's own, for the texts that nobody has read
    taught: int  # the labels that the model has learned from
    class_count: int
    budget: int = 0  # how many of those texts may get a wrong label
    risk: float = 0  # the chance of breaking the bound that a sample may take

    def cheapest(self, *, may_teach: bool = True) -> Course:
        text_count = len(self.error_chances)
        teaching = np.zeros(1, int)
        if may_teach and text_count > LEAST_TEACHING:
            teaching = np.r_[0, np.geomspace(LEAST_TEACHING, text_count, TEACHING_STEPS).astype(int)]
            is_trusted = self.taught + teaching >= min(LABELS_TO_TRUST, FRACTION_TO_TRUST * (self.taught + text_count))
            teaching = teaching[is_trusted]
        # Where each text is drawn with this chance, so many errors in the sample just meet the budget.
        rates = betaincinv(ALLOWED_ERRORS + 1, self.budget + 1, 1 - self.risk)  # (samples,)
        answers = self._answers_needed(teaching[:, None, None], ALLOWED_ERRORS[:, None], rates[:, None], LUCK)
        expected = answers.mean(axis=2)  # (teachings, samples)
        way, sample = np.unravel_index(expected.argmin(), expected.shape)
        if expected[way, sample] > text_count - LEAST_TEACHING:
            return Course.by_people_alone(text_count)

        # Teaching goes on for as long as it pays, so each end of the range has its own best amount.
        luck = np.array([-RANGE_DEVIATIONS, RANGE_DEVIATIONS])
        amounts = teaching[:, None] if teaching[way] else teaching[:1, None]
        low, high = self._answers_needed(amounts, ALLOWED_ERRORS[sample], rates[sample], luck).min(axis=0)
        estimate = np.clip(np.median(answers[way, sample]), low, high)
        checks = int(np.ceil(rates[sample] * (text_count - teaching[way])))
        return Course(int(teaching[way]), checks, Range(estimate=round(estimate), low=round(low), high=round(high)))

    def within(self, answers_left: int, max_answers: int) -> Course:
        """Take the cheapest course if it may fit. Otherwise buy the best model, and keep some answers to measure it."""
        course = self.cheapest()
        hopeful = (course.answers.low + course.answers.estimate) / 2
        if max(hopeful, course.teach + course.checks) <= answers_left:
            return Course(course.teach, course.checks, course.answers.within(0, answers_left))
        if len(self.error_chances) <= answers_left:
            return Course.by_people_alone(len(self.error_chances))
        checks = min(int(CHECKS_IN_SMALL_BUDGET * max_answers), MOST_CHECKS_IN_SMALL_BUDGET, answers_left)
        return Course(answers_left - checks, checks, course.answers.within(0, answers_left))

    def with_sample(self, allowed_errors: int, rate: float) -> Range:
        """Forecast the texts to read, checks included, under a sample that is drawn already."""
        luck = np.array([0, -RANGE_DEVIATIONS, RANGE_DEVIATIONS])
        estimate, low, high = self._answers_needed(np.zeros(1), np.array(allowed_errors), np.array(rate), luck).round()
        return Range(estimate=estimate, low=low, high=high)

    def accuracy(self) -> Interval | None:
        """The model's own estimate, which is rough, because the labels that tuned it were picked for being hard."""
        if self.taught < LEAST_TEACHING or not len(self.error_chances):
            return None
        odds = logit(np.clip(self.error_chances.mean(), 1e-6, 1 - 1e-6))
        high, estimate, low = expit(-odds + 2 * self.deviation * np.array([1, 0, -1]))
        return Interval(estimate=estimate, low=low, high=high, items=self.taught)

    @property
    def deviation(self) -> float:
        """How far the logarithm of the model's errors may be from that of its own estimate."""
        return (LEAST_DEVIATION**2 + DEVIATION_OF_ONE_LABEL**2 / (self.taught + LEAST_TEACHING)) ** 0.5

    @cached_property
    def _errors_above(self) -> np.ndarray:
        """(texts + 1,) the errors to expect above each place in the order, the surest text first."""
        unforeseen = UNFORESEEN_FRACTION * min(self.budget, self.error_chances.sum()) / max(len(self.error_chances), 1)
        return np.r_[0, np.cumsum(FORESEEN_FRACTION * np.sort(self.error_chances) + unforeseen, dtype=float)]

    def _answers_needed(self, teach: np.ndarray, allowed: np.ndarray, rate: np.ndarray, luck: np.ndarray) -> np.ndarray:
        """Return how many texts people must read. The arguments broadcast against each other."""
        text_count = len(self.error_chances)
        log_growth = np.log1p(teach / (self.taught + LEAST_TEACHING))
        exponent = min(EXPONENT + EXPONENT_PER_LOG_CLASS * np.log(max(self.class_count, 2)), 1)
        variance = (1 - rate) / (allowed + 1) + self.deviation**2 + (EXPONENT_DEVIATION * log_growth) ** 2

        # The cut lies at the first error too many. In terms of today's model, so many errors are above it.
        errors = (allowed + 2 / 3) / rate * np.exp(exponent * log_growth - luck * np.sqrt(variance))
        above_cut = np.minimum(np.searchsorted(self._errors_above[1:], errors), text_count - teach)
        return text_count - above_cut * (1 - rate)
