"""Estimate the cheapest way to finish. These are forecasts, and no guarantee rests on them."""

from bisect import bisect_left
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field
from scipy.optimize import minimize
from scipy.special import expit, logit

from .bounds import DrawSize, most_errors_found
from .cut import Cut, Ranking

Action = Literal["label_open", "more_training", "more_checks", "answer_checks", "done"]

CHECK_SIZES = (50, 100, 150, 200, 300, 500, 800, 1200, 2000)
USUAL_TRAINING_BATCH = 200
# A model's errors fall about as its labels to this power. After the draw, the bound gains much less from that: the hard
# items in the sample stay errors, while their like among the candidates get labeled.
EXPONENT_BEFORE_CHECKS, EXPONENT_AFTER_CHECKS = -0.3, -0.1
# This fraction of a selection's picks would have been open anyway.
OPEN_FRACTION_OF_PICKS = 0.85
# Each further completion on a sample is another chance to break the bound, so it must promise to save this much.
LEAST_SAVING, LEAST_SAVING_FRACTION = 25, 0.01


class Way(BaseModel):
    action: Action
    labels: int = Field(description="How many labels this step takes.")
    labels_to_finish: int = Field(description="An estimate for this step and what is then left open.")


class FinishingAdvice(Way):
    detail: str
    checks_needed: int = Field(description="The fewest further checks before any model label can be given.")
    ways: list[Way] = Field(description="All that were weighed.")


def advise(cut: Cut, open_count: int, train_count: int, waiting_checks: int) -> FinishingAdvice:
    forecast = _Forecast(cut, open_count)
    needed = forecast.checks_needed() if open_count else 0
    ways = [Way(action="label_open", labels=open_count, labels_to_finish=open_count)]
    checking = forecast.more_checks(needed)
    if cut.allowed_errors >= 0:
        ways += checking + forecast.training_after_checks(train_count)
        handicap = max(LEAST_SAVING, LEAST_SAVING_FRACTION * cut.guarantee.items)
        handicaps = {"more_checks": handicap, "more_training": handicap}
    else:
        ways += checking + [way for then in checking for way in forecast.training_before_checks(train_count, then)]
        handicaps = {"more_training": LEAST_SAVING}
    best = min(ways, key=lambda way: way.labels_to_finish + handicaps.get(way.action, 0))
    if waiting_checks:
        best = Way(action="answer_checks", labels=waiting_checks, labels_to_finish=best.labels_to_finish)
        ways.append(best)
    if not open_count:
        best = Way(action="done", labels=0, labels_to_finish=0)
    return FinishingAdvice(**dict(best), detail=_in_words(best, open_count, needed), checks_needed=needed, ways=ways)


def _in_words(way: Way, open_count: int, checks_needed: int) -> str:
    saving = f"At a rough estimate, finishing then takes {way.labels_to_finish} more labels in place of {open_count}."
    from_open = "with this job's id as completion"
    training = "with purpose label, in a few batches" if checks_needed else from_open
    step = {
        "done": f"Nothing is open. Export the pool {from_open}.",
        "label_open": (
            f"No way is clearly cheaper than to label the open items, {open_count} in all. Select {from_open} "
            "until no ids come, and export with that same id. There is no need to complete again."
        ),
        "answer_checks": (
            f"Label the checks that are still waiting, {way.labels} in all, and complete again. If far too many "
            "were drawn, release their selection first, which takes back the end that nobody got to."
        ),
        "more_checks": f"Select {way.labels} with purpose check, label them, and complete again. {saving}",
        "more_training": f"Train more. Select {way.labels} {training}, label them, and complete again. {saving}",
    }[way.action]
    return (
        f"{step} The model labels nothing until at least {checks_needed} more checks are labeled."
        if checks_needed
        else step
    )


class _Forecast:
    def __init__(self, cut: Cut, open_count: int) -> None:
        self._cut = cut
        self._ranking = cut.ranking
        self._open_count = open_count
        self._error_chances = _error_chances(cut.ranking)  # (ranked,)
        self._candidate_count = int(cut.ranking.is_candidate.sum())

    def _allowed_errors(self, more: int, *, afresh: bool) -> int:
        sample, guarantee = self._cut.sample, self._cut.guarantee
        draws = [*([] if afresh else sample.sizes), DrawSize(self._candidate_count, more)]
        return most_errors_found(guarantee.budget, draws, guarantee.confidence) - (0 if afresh else sample.lost_count)

    def checks_needed(self) -> int:
        def is_enough(more: int) -> bool:
            return any(self._allowed_errors(more, afresh=afresh) >= 0 for afresh in (False, True))

        enough = 1
        while enough < self._candidate_count and not is_enough(enough):
            enough *= 2
        return bisect_left(range(min(enough, self._candidate_count)), True, key=is_enough)

    def more_checks(self, needed: int) -> list[Way]:
        sizes = [size for size in (needed, *CHECK_SIZES) if max(needed, 1) <= size <= self._candidate_count]
        totals = {size: min(self._after_checks(size, afresh=afresh) for afresh in (False, True)) for size in sizes}
        cheapest = sorted(totals, key=totals.__getitem__)[:1]
        return [Way(action="more_checks", labels=size, labels_to_finish=totals[size]) for size in cheapest]

    def _after_checks(self, more: int, *, afresh: bool) -> int:
        """Return the labels to finish. A fresh sample covers all candidates, and forgets the earlier one."""
        ranking, rate = self._ranking, more / self._candidate_count
        is_covered = ranking.is_candidate if afresh else ranking.is_covered
        errors = rate * self._error_chances * is_covered + (0 if afresh else ranking.counts_as_error)  # (ranked,)
        allowed = self._allowed_errors(more, afresh=afresh)
        end = np.searchsorted(np.cumsum(errors), allowed + 0.7) if allowed >= 0 else 0  # the next error's median place
        return round(self._open_count + len(self._cut.model_rows) - is_covered[:end].sum() * (1 - rate))

    def training_before_checks(self, train_count: int, checking: Way) -> list[Way]:
        open_count = checking.labels_to_finish - checking.labels
        end = max(self._candidate_count - open_count, 0)
        ways = self._training(train_count, open_count, end, self._ranking.is_candidate, EXPONENT_BEFORE_CHECKS)
        for way in ways:
            way.labels_to_finish += checking.labels + round((1 - OPEN_FRACTION_OF_PICKS) * way.labels)
        return ways

    def training_after_checks(self, train_count: int) -> list[Way]:
        is_covered = self._ranking.is_covered
        return self._training(train_count, self._open_count, self._cut.end, is_covered, EXPONENT_AFTER_CHECKS)

    def _training(self, train_count: int, open_count: int, end: int, counted: np.ndarray, exponent: float) -> list[Way]:
        """A better model reaches further down the order with the same errors. Its labels come from the open items."""
        size = min(max(train_count // 2, USUAL_TRAINING_BATCH), open_count // 2)
        if size < LEAST_SAVING or not counted.any():
            return []
        errors = np.cumsum(self._error_chances * counted)  # (ranked,)
        remaining_fraction = (1 + size / max(train_count, LEAST_SAVING)) ** exponent
        new_end = np.searchsorted(remaining_fraction * errors, errors[min(end, len(errors) - 1)])
        total = max(open_count - int(counted[end:new_end].sum()), size)
        return [Way(action="more_training", labels=size, labels_to_finish=total)]


def _error_chances(ranking: Ranking) -> np.ndarray:
    """Rescale the model's own doubt to fit the check labels. With few of those, it stays near what the model says."""
    doubt = logit(np.clip(1 - ranking.confidence, 1e-6, 1 - 1e-6))  # (ranked,)
    checked, is_wrong = doubt[ranking.is_answered], ranking.counts_as_error[ranking.is_answered]

    def loss(parameters: np.ndarray) -> float:
        log_slope, offset = parameters
        odds = np.exp(log_slope) * checked + offset
        return np.logaddexp(0, np.where(is_wrong, -odds, odds)).sum() + 2 * log_slope**2 + offset**2 / 4

    log_slope, offset = minimize(loss, np.zeros(2)).x
    return expit(np.exp(log_slope) * doubt + offset)
