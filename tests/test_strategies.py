import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entropick.services.scoring.probabilities import ABSENT, entropy
from entropick.services.selection.balance import equal_shares, pick_balanced
from entropick.services.selection.candidates import Candidates
from entropick.services.selection.strategies import STRATEGIES, max_entropy, min_entropy, mixed_entropy


def test_extreme_logits_give_finite_entropies_in_the_right_order():
    candidates = Candidates(np.array([[40, -40], [0, 0], [900, -900]], np.float32))
    assert candidates.entropy.tolist() == pytest.approx([81 * math.exp(-80), math.log(2), 0], rel=1e-9, abs=0)
    assert min_entropy(candidates, 3).tolist() == [2, 0, 1]
    assert max_entropy(candidates, 3).tolist() == [1, 0, 2]


def test_a_class_without_examples_adds_no_entropy():
    assert entropy(np.array([[0, ABSENT, 0]], np.float32)) == pytest.approx([math.log(2)])


@pytest.mark.parametrize(
    ("size", "share", "expected"),
    [(1, 0.1, [5]), (4, 0.1, [5, 4, 3, 2]), (6, 0.1, [5, 4, 3, 2, 1, 0]), (4, 0.5, [5, 4, 0, 1])],
)
def test_mixed_entropy_takes_from_both_ends(size, share, expected):
    logits = np.c_[np.arange(6.0), np.zeros(6)]
    assert mixed_entropy(Candidates(logits, max_share=share), size).tolist() == expected


@pytest.mark.parametrize("name", STRATEGIES)
@given(count=st.integers(1, 60), classes=st.integers(2, 5), share=st.floats(0, 1), scale=st.sampled_from([0, 1, 900]))
def test_every_strategy_gives_exactly_that_many_distinct_picks(name, count, classes, share, scale):
    logits = np.random.default_rng(count).normal(size=(count, classes)) * scale
    size, pick = max(1, round(count * share)), STRATEGIES[name].pick
    for picks in (pick(Candidates(logits), size), pick_balanced(pick, Candidates(logits), size)):
        assert len(picks) == len(set(picks.tolist()) & set(range(count))) == size


def test_a_small_class_passes_its_share_on():
    assert equal_shares(np.array([100, 2, 0, 100]), 12).tolist() == [5, 2, 0, 5]
