import numpy as np
import pytest

from benchmarks.guarantee import most_breaks
from benchmarks.simulated_loops import CASES, SimulatedLoop, plain, simulate
from benchmarks.simulated_pools import ITEMS, POOLS
from entropick.services.finishing.forecast import Forecast
from entropick.services.finishing.loop import Loop
from entropick.services.finishing.parts import total_wrong


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_the_bound_holds_however_the_loop_runs(case):
    results = [simulate(kind, case, 25) for kind in POOLS]
    assert sum(broken for broken, _ in results) <= most_breaks(75)
    assert max(share for _, share in results) > 0.2  # Giving no labels would keep any bound.


def test_the_simulation_notices_a_loosened_bound():
    assert simulate("hard", plain, 300)[0] <= most_breaks(300) < simulate("hard", plain, 300, loosened_by=4)[0]


def test_all_samples_of_a_loop_together_stay_within_its_risk():
    assert 0.999 < sum(Loop(samples=count).next_risk_share for count in range(40)) <= 1


def test_a_ruined_sample_is_drawn_again_at_a_smaller_risk():
    pool = SimulatedLoop("easy", seed=0)
    pool.delete(pool.run_until("check").due[::2])
    _, share = pool.finish()
    assert share > 0.5 and [part.risk_share for part in pool.loop.parts] == [pytest.approx(0.05)]


def test_a_part_that_was_given_up_counts_again_if_the_budget_ends_first():
    pool = SimulatedLoop("easy", seed=0)
    pool.run_until("done")
    pool.goal = pool.goal.model_copy(update={"max_error": 0.01})
    pool.start_another()
    pool.answer(pool.step().due[:20])
    assert pool.loop.parts[0].is_given_up
    pool.goal = pool.goal.model_copy(update={"max_answers": 20})
    pool.finish()
    assert total_wrong(pool.loop.parts, pool.answers, 0.95) <= 0.05 * ITEMS


@pytest.mark.parametrize(("chance", "texts", "teaches", "checks"), [(1e-4, 5000, False, True), (0.5, 30, True, False)])
def test_the_forecast_checks_a_sure_model_and_reads_a_handful(chance, texts, teaches, checks):
    course = Forecast(np.full(texts, chance), taught=500, class_count=2, budget=texts // 20, risk=0.05).cheapest()
    assert (course.teach > 0, course.checks > 0) == (teaches, checks)
