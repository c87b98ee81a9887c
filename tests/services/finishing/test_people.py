import numpy as np
import pytest

from entropick.services.finishing.people import (
    Comparison,
    failing_chance,
    one_persons_error,
    standing_apart,
    wrong_chance,
)


def answers(generator, count, slip, classes):
    """The truth is class 0."""
    return np.where(generator.random(count) < slip, generator.integers(1, classes, count), 0)


@pytest.mark.parametrize("classes", [2, 4, 77])
def test_one_persons_error_is_recovered_from_pairs(classes):
    generator = np.random.default_rng(0)
    first, second = (answers(generator, 50_000, 0.1, classes) for _ in range(2))
    measured = one_persons_error(first != second, classes)
    assert measured.low < 0.1 < measured.high < 0.104


@pytest.mark.parametrize("classes", [2, 4])
def test_the_chance_that_two_people_differ_from_a_guess(classes):
    generator = np.random.default_rng(0)
    guesses, first, second = (answers(generator, 200_000, slip, classes) for slip in (0.05, 0.1, 0.1))
    failing = np.mean((first != guesses) & (second != guesses))
    assert failing_chance(0.05, 0.1, classes) == pytest.approx(failing, abs=0.002)
    assert wrong_chance(failing, 0.1, classes) == pytest.approx(0.05, abs=0.002)


def test_only_someone_who_differs_far_more_often_is_named():
    def comparisons(**differing):
        return [Comparison(name, number < count) for name, count in differing.items() for number in range(80)]

    assert standing_apart([comparisons(a=8, b=10, c=35), []]) == "c"
    assert standing_apart([comparisons(a=8, b=10, c=15)]) is None
    assert standing_apart([comparisons(a=40), comparisons(b=0)]) is None
