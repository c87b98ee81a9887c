import numpy as np
import pytest
from scipy.stats import ttest_ind, ttest_rel

from entropick.services.jobs.evaluation.cutting import judge_shares
from entropick.services.jobs.evaluation.remedies import remedy_for
from entropick.services.jobs.evaluation.report import _share_curves
from entropick.services.jobs.evaluation.result import Gain, Point, Setup, Share
from entropick.services.jobs.evaluation.statistics import difference_across_folds, gain_over_random, labels_to_match
from entropick.services.jobs.evaluation.summary import summarize

TRIALS = 3000


@pytest.mark.parametrize("picked_once", [False, True])
@pytest.mark.parametrize(("picking", "training"), [(1, 0), (1, 0.3), (1, 1), (0.3, 1)])
def test_random_against_random_wins_about_as_rarely_as_the_interval_says(picked_once, picking, training):
    generator = np.random.default_rng(0)

    def scores(picks):
        return generator.normal(0, picking, picks) + generator.normal(0, training, 5)

    wins = sum(
        gain_over_random(scores(1 if picked_once else 5), scores(5), picked_once=picked_once).low > 0
        for _ in range(TRIALS)
    )
    # A 95% interval lies above the truth 2.5% of the time.
    assert 0.004 < wins / TRIALS < 0.05


def test_a_summary_of_twenty_comparisons_is_fooled_no_more_often_than_one():
    generator = np.random.default_rng(0)
    strategies = ["random", *"abcd"]
    setup = Setup.model_construct(
        metric="accuracy", repeats=5, sizes=[1, 2, 3, 4, 5], strategies=strategies, validation_items=500
    )

    def claims_a_win():
        points = []
        for size in setup.sizes:
            scores = dict(zip(strategies, generator.normal(size=(5, 5)), strict=True))
            for name in strategies:
                gain = gain_over_random(scores[name], scores["random"], picked_once=False)
                points.append(Point.model_construct(strategy=name, size=size, accuracy=scores[name].mean(), gain=gain))
        return "beats random" in summarize(points, setup).text

    assert sum(claims_a_win() for _ in range(400)) / 400 < 0.05


def test_one_validation_item_proves_nothing():
    assert gain_over_random([0.6] * 5, [0.55] * 5, picked_once=True, resolution=1 / 20).low < 0


def test_the_interval_is_welchs():
    ours, theirs = [0.8, 0.82, 0.79, 0.85, 0.81], [0.7, 0.6, 0.75, 0.72, 0.66]
    low, high = ttest_ind(ours, theirs, equal_var=False).confidence_interval()
    assert dict(gain_over_random(ours, theirs, picked_once=False)) == pytest.approx(
        {"mean": 0.128, "low": low, "high": high, "p_value": ttest_ind(ours, theirs, equal_var=False).pvalue}
    )


@pytest.mark.parametrize(("score", "expected"), [(0.5, 100), (0.7, 200), (0.8, 400), (0.81, None)])
def test_the_labels_that_random_needs_are_read_from_its_curve(score, expected):
    assert labels_to_match(score, [100, 400], [0.6, 0.8]) == expected


def setup_of(**fields):
    usual = {"metric": "accuracy", "repeats": 5, "sizes": [10], "strategies": ["auto"], "validation_items": 1000}
    return Setup.model_construct(**usual | fields)


def in_points(low, high):
    return Gain(mean=(low + high) / 200, low=low / 100, high=high / 100, p_value=0.5)


def test_folds_that_share_their_training_data_widen_the_paired_interval():
    ours, theirs = [0.8, 0.82, 0.79, 0.85, 0.81], [0.7, 0.6, 0.75, 0.72, 0.66]
    low, high = ttest_rel(ours, theirs).confidence_interval()
    gain = difference_across_folds(ours, theirs, items=1000)
    assert gain.high - gain.low == pytest.approx((high - low) * (1 + 5 / 4) ** 0.5)


@pytest.mark.parametrize(
    ("low", "high", "verdict", "labels"), [(-10.4, 26.8, "cannot_tell", 93), (-0.6, 0.8, "no_better", None)]
)
def test_only_a_narrow_interval_reads_no_better_than_random(low, high, verdict, labels):
    point = Point.model_construct(strategy="auto", size=10, accuracy=0.6, gain=in_points(low, high))
    summary = summarize([point], setup_of(validation_items=18))
    for said in (summary, summary.sizes[0]):
        assert (said.verdict, said.remedy and said.remedy.labels) == (verdict, labels)
        assert ("no better than random" in said.text) == (verdict == "no_better")


def test_repeats_are_advised_only_where_they_can_narrow_the_interval_enough():
    setup = setup_of(folds=5)
    assert remedy_for(in_points(-1, 5), 0.021, setup).repeats == 15
    beyond_repeats = remedy_for(in_points(-1, 5), 0.007, setup)
    assert (beyond_repeats.repeats, beyond_repeats.labels) == (None, 19_000)


@pytest.mark.parametrize(
    ("intervals", "verdict", "share"),
    [
        ([(-9, -5), (-0.9, 0.5), (-0.5, 0.5)], "found", 0.5),
        ([(-9, -5), (-2, 3), (-0.5, 0.5)], "found", 0.7),
        ([(-0.5, 0.5), (-2, 3), (-2, 3)], "cannot_tell", None),
        ([(-9, -5), (-6, -3), (-4, -1.1)], "keep_all", None),
    ],
)
def test_a_share_is_named_only_if_its_interval_and_those_of_all_larger_shares_allow(intervals, verdict, share):
    shares = [
        Share(strategy="auto", size=size, share=size / 100, difference=in_points(*interval))
        for size, interval in zip((30, 50, 70), intervals, strict=True)
    ]
    cut = judge_shares(shares, 0.9, setup_of(folds=5))
    assert (cut.verdict, cut.smallest and cut.smallest.share) == (verdict, share)
    assert (cut.remedy is not None) == ((-2, 3) in intervals)


def test_a_score_below_the_charts_axis_is_written_at_its_edge():
    intervals = {10: (-42, -38), 70: (-1, 1)}
    shares = [
        Share(strategy="random", size=size, share=size / 100, difference=in_points(*interval))
        for size, interval in intervals.items()
    ]
    setup = setup_of(strategies=["random"], sizes=[10, 70, 100], folds=5)
    assert b">52%</text>" in _share_curves(judge_shares(shares, 0.92, setup), setup)
