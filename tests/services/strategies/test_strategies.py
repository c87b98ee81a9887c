import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from entropick.prediction.probabilities import ABSENT, entropy
from entropick.services.strategies.balance import equal_quotas, pick_balanced
from entropick.services.strategies.candidates import Candidates
from entropick.services.strategies.posterior import LABEL_NOISE, MatrixPosterior, TermPosterior, posterior_of
from entropick.services.strategies.registry import STRATEGIES
from entropick.services.text.embeddings import unit_rows


def candidates(logits, vectors=None, labeled=0, **fields):
    """The last `labeled` vectors are those of labeled items."""
    logits = np.array(logits, np.float32)
    rows = np.arange(len(logits) + labeled)
    return Candidates(logits, rows[: len(logits)], lambda keys: vectors[keys], rows[len(logits) :], **fields)


def picks(name, size, *arguments, **fields):
    return STRATEGIES[name].pick(candidates(*arguments, **fields), size).tolist()


def generated(count, classes, scale=1, form="dense", labeled=3):
    generator = np.random.default_rng(count)
    vectors = unit_rows(generator.random((count + labeled, 12)) * (generator.random((count + labeled, 12)) < 0.3))
    forms = {"dense": vectors, "sparse": sparse.csr_array(vectors), "alike": vectors[np.zeros(len(vectors), int)]}
    vectors = forms[form]
    logits = generator.normal(size=(count, classes)) * scale
    return candidates(logits, vectors, labeled, votes=logits[:, None] + generator.normal(size=(count, 5, classes)))


@pytest.mark.parametrize("name", STRATEGIES)
@settings(max_examples=30)
@given(
    count=st.integers(1, 60),
    classes=st.integers(2, 5),
    fraction=st.floats(0, 1),
    scale=st.sampled_from([0, 1, 900]),
    form=st.sampled_from(["dense", "sparse", "alike"]),
    labeled=st.sampled_from([0, 3]),
)
def test_every_strategy_gives_that_many_distinct_picks_and_the_same_again(
    name, count, classes, fraction, scale, form, labeled
):
    pool = generated(count, classes, scale, form, labeled)
    size, pick = max(1, round(count * fraction)), STRATEGIES[name].pick
    before = pool.logits.copy()
    plain = pick(pool, size)
    for picked in (plain, pick_balanced(pick, pool, size)):
        assert len(picked) == len(set(picked.tolist()) & set(range(count))) == size
    assert pick(pool, size).tolist() == plain.tolist()
    assert np.array_equal(pool.logits, before)


@pytest.mark.parametrize("name", STRATEGIES)
def test_no_strategy_builds_a_matrix_of_all_pairs(name):
    pool = generated(60_000, 3)
    tracemalloc.start()
    picked = STRATEGIES[name].pick(pool, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(set(picked.tolist())) == 10 and peak < 100e6


@pytest.mark.parametrize("name", [name for name, strategy in STRATEGIES.items() if "vectors" in strategy.needs])
@pytest.mark.parametrize("size", [601, 1201])
def test_a_large_batch_is_complete(name, size):
    assert len(set(STRATEGIES[name].pick(generated(1201, 3), size).tolist())) == size


def test_extreme_logits_give_finite_entropies_in_the_right_order():
    logits = [[40, -40], [0, 0], [900, -900]]
    assert candidates(logits).entropy.tolist() == pytest.approx([81 * math.exp(-80), math.log(2), 0], rel=1e-9, abs=0)
    assert (picks("min_entropy", 3, logits), picks("max_entropy", 3, logits)) == ([2, 0, 1], [1, 0, 2])


def test_a_class_without_examples_adds_no_entropy():
    assert entropy(np.array([[0, ABSENT, 0]], np.float32)) == pytest.approx([math.log(2)])


@pytest.mark.parametrize(
    ("size", "fraction", "expected"),
    [(1, 0.1, [5]), (4, 0.1, [5, 4, 3, 2]), (6, 0.1, [5, 4, 3, 2, 1, 0]), (4, 0.5, [5, 4, 0, 1])],
)
def test_mixed_entropy_takes_from_both_ends(size, fraction, expected):
    assert picks("mixed_entropy", size, np.c_[np.arange(6.0), np.zeros(6)], uncertain_fraction=fraction) == expected


def test_each_measure_of_uncertainty_has_its_own_favourite():
    logits = np.log([[0.49, 0.49, 0.01, 0.01], [0.39, 0.31, 0.29, 0.01], [0.4, 0.2, 0.2, 0.2]])
    assert [picks(name, 1, logits) for name in ("margin", "least_confidence", "max_entropy")] == [[0], [1], [2]]


@pytest.mark.parametrize("name", ["bald", "committee"])
def test_a_committee_prefers_disagreement_to_shared_doubt(name):
    votes = np.array([[[0.1, 0], [0.1, 0]], [[9, 0], [9, 0]], [[9, 0], [0, 9]]])
    assert picks(name, 1, votes.mean(axis=1), votes=votes) == [2]


@pytest.mark.parametrize("name", ["coreset", "coverage", "variance_reduction", "badge"])
def test_a_varied_batch_visits_every_topic(name):
    topics = np.repeat(np.arange(4), [60, 40, 30, 20])
    vectors = unit_rows(np.eye(8)[topics] + np.random.default_rng(0).normal(0, 0.01, (150, 8)))
    assert sorted(topics[picks(name, 4, np.zeros((150, 2)), vectors)]) == [0, 1, 2, 3]
    if name != "badge":
        assert sorted(topics[picks(name, 3, np.zeros((150, 2)), np.r_[vectors, vectors[:5]], 5)]) == [1, 2, 3]


@pytest.mark.parametrize(("form", "terms"), [(np.array, 9), (sparse.csr_array, 9), (sparse.csr_array, 50)])
def test_variance_reduction_matches_the_plain_computation(form, terms):
    vectors = unit_rows(np.random.default_rng(0).normal(size=(43, terms)))
    kernel, chosen = (vectors @ vectors.T).astype(float), [40, 41, 42]

    def doubt(rows):
        inverse = np.linalg.inv(kernel[np.ix_(rows, rows)] + LABEL_NOISE * np.eye(len(rows)))
        return np.trace((kernel - kernel[:, rows] @ inverse @ kernel[rows])[:40, :40])

    for _ in range(8):
        chosen.append(min(set(range(40)) - set(chosen), key=lambda row: doubt([*chosen, row])))
    assert picks("variance_reduction", 8, np.empty((40, 0)), form(vectors), 3) == chosen[3:]


@pytest.mark.parametrize("labeled", [0, 1, 300])
def test_both_ways_to_the_posterior_agree(labeled):
    generator = np.random.default_rng(0)
    values = generator.random((500 + labeled, 200)) * (generator.random((500 + labeled, 200)) < 0.02)
    vectors = sparse.csr_array(unit_rows(values))
    targets, (scale, weights) = generator.permutation(500)[:300], generator.random((2, 300), np.float32)
    ways = [way(vectors[:500], vectors[500:], targets, scale) for way in (MatrixPosterior, TermPosterior)]
    first, second = (
        [way.variance, way.influence, way.covariance_with(7), way.covariance_with_targets(weights)] for way in ways
    )
    np.testing.assert_allclose(first, second, atol=1e-4)


@pytest.mark.parametrize("words", [1, 2, 4])
def test_a_text_that_was_labeled_a_thousand_times_still_gives_distinct_picks(words):
    vectors = sparse.csr_array(unit_rows(np.ones((1300, words))))
    assert len(set(picks("variance_reduction", 250, np.empty((300, 0)), vectors, 1000))) == 250
    posterior = posterior_of(vectors[:300], vectors[300:], np.arange(300), np.ones(300, np.float32))
    np.testing.assert_allclose(posterior.covariance_with(0), LABEL_NOISE / (1000 + LABEL_NOISE), atol=1e-5)


def test_long_labeled_texts_do_not_swell_the_memory_for_short_candidates():
    offsets = np.r_[np.arange(200), 200 + 2000 * np.arange(201)]
    values = np.repeat(np.diff(offsets).astype(np.float32) ** -0.5, np.diff(offsets))
    vectors = sparse.csr_array((values, np.arange(len(values)), offsets))
    tracemalloc.start()
    picks("variance_reduction", 5, np.empty((200, 0)), vectors, 200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 2**20


def test_teaching_passes_the_scorer_on_better_than_a_draw_of_confident_items():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(2000, 100)))
    logits = 20 * vectors[:, :3]

    def agreement(name):
        pool, strategy = candidates(logits, vectors), STRATEGIES[name]
        picked = pick_balanced(strategy.pick, pool, 60) if strategy.balanced_by_default else strategy.pick(pool, 60)
        classes = logits[picked].argmax(axis=1)
        assert np.bincount(classes).tolist() == [20, 20, 20]
        centroids = np.array([vectors[picked[classes == number]].mean(axis=0) for number in range(3)])
        return np.mean((vectors @ centroids.T).argmax(axis=1) == logits.argmax(axis=1))

    assert agreement("teaching") > agreement("confident") + 0.05


def test_a_small_class_passes_its_quota_on():
    assert equal_quotas(np.array([100, 2, 0, 100]), 12).tolist() == [5, 2, 0, 5]
