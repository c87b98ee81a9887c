from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from benchmarks.guarantee import most_breaks
from benchmarks.simulated_pools import CASES, POOLS, plain, simulate
from entropick.services.finishing.bounds import DrawSize, chance_of_at_most, most_errors_found
from entropick.services.finishing.intervals import exact_interval


@pytest.mark.parametrize("draws", [[(5000, 300)], [(5000, 100), (4900, 150), (4750, 50)]])
def test_a_draw_and_its_top_ups_are_one_hypergeometric_sample(draws):
    chance = chance_of_at_most(9, 260, [DrawSize(*draw) for draw in draws])
    assert chance == pytest.approx(hypergeom.cdf(9, 5000, 260, 300))


def test_a_top_up_from_a_grown_pool_matches_counting_every_outcome():
    wrong = {0, 1, 2}
    found = [
        len(wrong & {*first, *second})
        for first in combinations(range(7), 2)
        for second in combinations(set(range(10)) - set(first), 3)
    ]
    assert chance_of_at_most(1, 3, [DrawSize(7, 2), DrawSize(8, 3)]) == pytest.approx(np.mean(np.array(found) <= 1))


@pytest.mark.parametrize(("size", "allowed"), [(0, -1), (57, -1), (58, 0), (300, 9)])
def test_the_errors_that_a_sample_may_show(size, allowed):
    assert most_errors_found(250, [DrawSize(5000, size)], 0.95) == allowed
    assert hypergeom.cdf(allowed, 5000, 251 + allowed, size) <= 0.05
    assert hypergeom.cdf(allowed + 1, 5000, 252 + allowed, size) > 0.05


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_intervals_are_clopper_and_pearsons(hits):
    interval = exact_interval(np.arange(20) < hits)
    assert (interval.low, interval.high) == pytest.approx(tuple(binomtest(hits, 20).proportion_ci()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_the_bound_holds_whatever_happens_to_the_pool(case):
    results = [simulate(kind, case, 70) for kind in POOLS]
    assert sum(broken for broken, _ in results) <= most_breaks(210)
    assert max(share for _, share in results) > 0.2  # Giving no labels would keep any bound.


def test_the_simulation_notices_a_loosened_bound():
    assert simulate("hard", plain, 800)[0] <= most_breaks(800) < simulate("hard", plain, 800, loosened_by=3)[0]
