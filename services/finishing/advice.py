"""Put the forecast into the steps of those who draw checks and complete by hand."""

from bisect import bisect_left
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field
from scipy.optimize import minimize
from scipy.special import expit, logit

from .bounds import DrawSize, most_errors_found
from .cut import Cut, Ranking
from .forecast import Forecast

Action = Literal["label_open", "more_training", "more_checks", "answer_checks", "done"]

SMALLEST_TRAINING_BATCH, USUAL_TRAINING_BATCH = 50, 200  # Each takes the user another completion.


class Way(BaseModel):
    action: Action
    labels: int = Field(description="How many labels this step takes.")
    labels_to_finish: int = Field(description="An estimate for this step and what is then left open.")


class FinishingAdvice(Way):
    detail: str
    checks_needed: int = Field(description="The fewest further checks before any model label can be given.")
    ways: list[Way] = Field(
        description="All that were weighed. Once there are checks, the advice is to label the open items, unless "
        "another way promises to save a fifth of them.",
    )


def forecast_of(cut: Cut, taught: int, class_count: int) -> Forecast:
    chances = _error_chances(cut.ranking)[cut.ranking.is_candidate]
    return Forecast(chances, taught, class_count, cut.guarantee.budget, 1 - cut.guarantee.confidence)


def advise(cut: Cut, forecast: Forecast, open_count: int, waiting_checks: int, *, learns: bool) -> FinishingAdvice:
    needed = _checks_needed(cut) if open_count else 0
    ways = [Way(action="label_open", labels=open_count, labels_to_finish=open_count)]
    checking, course = forecast.cheapest(may_teach=False), forecast.cheapest(may_teach=learns)
    if checking.checks:
        size = max(checking.checks, needed)
        ways.append(Way(action="more_checks", labels=size, labels_to_finish=checking.answers.estimate))
    if course.teach >= SMALLEST_TRAINING_BATCH and course.checks:
        size = min(course.teach, max(forecast.taught // 2, USUAL_TRAINING_BATCH))
        ways.append(Way(action="more_training", labels=size, labels_to_finish=course.answers.estimate))

    # Each further completion on a sample is another chance to break the bound, so it must promise to save much.
    is_worthwhile = cut.allowed_errors < 0 or course.is_clearly_cheaper_than(open_count)
    best = ways[-1] if is_worthwhile else ways[0]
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
    if not checks_needed:
        return step
    return f"{step} The model labels nothing until at least {checks_needed} more checks are labeled."


def _checks_needed(cut: Cut) -> int:
    sample, guarantee, candidate_count = cut.sample, cut.guarantee, int(cut.ranking.is_candidate.sum())

    def is_enough(more: int) -> bool:
        """A fresh sample covers all candidates, and forgets the earlier one."""
        fresh = DrawSize(candidate_count, more)
        with_earlier = most_errors_found(guarantee.budget, [*sample.sizes, fresh], guarantee.confidence)
        alone = most_errors_found(guarantee.budget, [fresh], guarantee.confidence)
        return with_earlier >= sample.lost_count or alone >= 0

    enough = 1
    while enough < candidate_count and not is_enough(enough):
        enough *= 2
    return bisect_left(range(min(enough, candidate_count)), True, key=is_enough)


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
