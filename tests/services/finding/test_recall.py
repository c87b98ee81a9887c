import numpy as np
import pytest
from scipy.stats import binom

from entropick.services.finding.evidence import Evidence
from entropick.services.finding.recall import _risk, more_to_read


def needed(is_target, pool_size, recall=0.95, confidence=0.95):
    evidence = Evidence(is_target, 1 / (pool_size - np.arange(len(is_target))))
    return more_to_read(evidence, int(is_target.sum()), pool_size - len(is_target), recall, confidence)


@pytest.mark.parametrize(("searched", "finds", "missing"), [(0.7, 0, 3), (0.4, 3, 12), (0.05, 3, 200), (1, 0, 1)])
def test_the_risk_is_the_sum_over_every_number_that_may_be_missing(searched, finds, missing):
    each = binom.cdf(finds, finds + np.arange(missing, 5000), searched)
    assert _risk(searched, finds, missing) == pytest.approx(each.sum(), abs=1e-12)


@pytest.mark.parametrize(("count", "recall", "confidence"), [(59, 0.95, 0.95), (280, 0.95, 0.95), (40, 0.7, 0.8)])
def test_asking_after_every_text_of_a_random_order_rarely_stops_too_early(count, recall, confidence):
    generator, runs, too_early = np.random.default_rng(count), 300, 0
    for _ in range(runs):
        is_target = generator.permutation(1500) < count
        before_finds = np.flatnonzero(is_target)[: int(np.ceil(recall * count))]  # where the evidence is strongest
        too_early += any(not needed(is_target[:read], 1500, recall, confidence) for read in before_finds[-15:])
    assert too_early <= binom.ppf(0.99, runs, 1 - confidence)


def test_the_forecast_is_exact_if_nothing_more_turns_up():
    is_target = np.arange(2000) < 100
    more = needed(is_target[:150], 2000)
    assert 800 < more < 1000
    assert (needed(is_target[: 149 + more], 2000), needed(is_target[: 150 + more], 2000)) == (1, 0)


def test_a_straggler_does_not_start_the_reading_all_over():
    is_target = (np.arange(3000) < 400) | (np.arange(3000) == 1500)
    assert needed(is_target[:1501], 3000) < needed(is_target[:400], 3000) / 3


def test_full_recall_needs_nearly_everything_and_a_used_up_pool_nothing():
    is_target = np.arange(1000) < 100
    assert needed(is_target[:100], 1000, recall=1) > 850
    assert needed(is_target, 1000, recall=1) == needed(np.zeros(10, bool), 10) == 0


def test_an_outside_find_excuses_no_missing_text_for_the_reading_before_it():
    is_target = np.arange(1700) < 132  # With 133 found, one more may be missing.
    chances = 1 / (3000 - np.arange(1700))
    alone = more_to_read(Evidence(is_target, chances), 132, 1300, 0.95, 0.95)
    with_find = np.r_[is_target, True], np.r_[chances, 0]
    as_pick = more_to_read(Evidence(*with_find), 133, 1300, 0.95, 0.95)
    from_outside = more_to_read(Evidence(*with_find, np.array([1700])), 133, 1300, 0.95, 0.95)
    assert from_outside > as_pick and from_outside >= alone
