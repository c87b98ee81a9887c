import numpy as np

from entropick.services.jobs.finishing.stability import Labels, advise, compare
from entropick.services.store.labeling.rounds import EarlierRound
from entropick.services.tasks.single_label import SINGLE_LABEL
from tests.samples import reviews

WELL_KNOWN = Labels({"common": 300, "rare": 40}, {"common": 0.99, "rare": 0.9})


def predictions(rare_rows):
    predicted = np.isin(np.arange(2000), rare_rows).astype(int)
    return {"hashes": np.arange(2000), "predicted": predicted, "classes": np.array(["common", "rare"])}


def verdict(labels, rare_now, rare_before, earlier_advice="keep_labeling", was_calm=True):
    earlier = EarlierRound(1, 300, earlier_advice, predictions(rare_before) | {"was_calm": np.array(was_calm)})
    change = compare(SINGLE_LABEL, predictions(rare_now), earlier)
    return advise(labels, change, change)


def test_a_rare_class_that_is_not_yet_learned_is_named():
    few = verdict(Labels({"common": 400, "rare": 11}, {}), [], [])
    missed = verdict(Labels(WELL_KNOWN.counts, {"common": 1, "rare": 0.3}), range(5), range(5))
    for advice, detail, _ in (few, missed):
        assert advice == "keep_labeling" and "'rare'" in detail and "0.0%" not in detail


def test_one_calm_round_does_not_stop_and_one_restless_round_does_not_restart():
    assert verdict(WELL_KNOWN, range(20), range(20), was_calm=False).advice == "keep_labeling"
    assert verdict(WELL_KNOWN, range(20), range(20)).advice == "consider_stopping"
    assert verdict(WELL_KNOWN, range(24), range(20)).advice == "keep_labeling"
    assert verdict(WELL_KNOWN, range(24), range(20), "consider_stopping").advice == "consider_stopping"
    assert verdict(WELL_KNOWN, range(50), range(20), "consider_stopping").advice == "keep_labeling"


def test_an_estimate_rests_on_at_least_a_hundred_labels_and_names_its_method(server):
    def estimate(items):
        result = server.select(server.pool(items + reviews(5, labeled=False)), size=1, model={"kind": "linear"})
        return result["stopping"]["estimate_method"], result["stopping"]["estimate_items"]

    assert estimate(reviews(199)) == ("cross_validation", 199)
    assert estimate(reviews(200)) == ("cross_validation", 180)
    assert estimate(reviews(1000)) == ("held_out", 100)
    assert estimate(reviews(150) + reviews(1, prefix="v", split="validation")) == ("cross_validation", 150)
    assert estimate(reviews(20) + reviews(100, prefix="v", split="validation")) == ("validation", 100)
