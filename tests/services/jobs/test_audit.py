import numpy as np
import pytest

from entropick.services.models.label_noise import looks_generated
from entropick.services.tasks.single_label import SINGLE_LABEL
from tests.samples import OPPOSITE, codes, refusal, reviews, texts, true_class, truth_of


def with_flips(items, count):
    return [item | {"label": OPPOSITE[item["label"]]} for item in items[:count]] + items[count:]


def test_an_audit_ranks_wrong_labels_first_and_groups_near_duplicates(each_server):
    twins = texts(*(f"please cancel my order and send the money back to my card {end}" for end in ("now", "today")))
    items = with_flips(reviews(200), 9) + with_flips(reviews(20, prefix="v", split="validation"), 1) + twins
    job_id = each_server.start(each_server.pool(items), "audits", size=30)
    result = each_server.result(job_id)
    assert set(result["ids"][:10]) == {"v0", *(f"l{n}" for n in range(9))}
    assert (result["audited"], result["suspects"], len(result["items"])) == (220, 10, 30)
    assert all(item["suspect"] and item["label"] != item["predicted_label"] for item in result["items"][:10])
    assert ["x0", "x1"] in result["near_duplicates"]
    assert "wrong_probability" in each_server.http.get(f"/v1/jobs/{job_id}/export").text


def test_an_audit_names_a_label_that_it_cannot_check(server):
    result = server.result(
        server.start(server.pool([*reviews(60), {"id": "typo", "text": "great", "label": "psoi"}]), "audits")
    )
    assert codes(result) == ["label_unchecked", "only_slips_counted"] and "'typo'" in result["warnings"][0]["detail"]
    assert result["warnings"][0]["params"] == {"ids": ["typo"]}


def test_an_audit_without_labels_still_groups(server):
    result = server.result(server.start(server.pool(texts("same words", "Same words!", "other")), "audits"))
    assert (result["near_duplicates"], result["items"], codes(result)) == ([["x0", "x1"]], [], ["two_classes_needed"])


def test_pruning_leaves_suspects_out(server):
    pool_id = server.pool(with_flips(reviews(500), 10))
    result = server.select(pool_id, size=500)
    audit = server.result(server.start(pool_id, "audits"))
    suspects = {item["id"] for item in audit["items"] if item["suspect"]}
    assert len(suspects) > 5 and suspects <= {f"l{n}" for n in range(10)}
    assert len(result["ids"]) > 470 and not suspects & set(result["ids"])
    assert "suspects_left_out" in codes(result)
    assert "prune" in refusal(server.http.post(f"/v1/pools/{pool_id}/selections", json={"size": 1, "strategy": "bald"}))


def weakly_labeled(count):
    """A rule that knows only one cue of `pos` takes the other positive texts for `neg`."""
    items = reviews(count)
    return [item | {"label": "pos" if {"great", "lovely"} & set(item["text"].split()) else "neg"} for item in items]


def test_checked_labels_expose_a_rules_consistent_errors(server):
    items = weakly_labeled(600)
    wrong = sum(item["label"] != true_class(item["text"]) for item in items)
    result = server.result(server.start(server.pool(items + reviews(150, prefix="v", split="validation")), "audits"))
    estimate = result["estimated_wrong"]
    assert "labels_look_generated" in codes(result) and (estimate["basis"], estimate["items"]) == ("validation", 150)
    assert estimate["low"] <= wrong <= estimate["high"] and abs(estimate["estimate"] - wrong) < 50


def test_reviews_estimate_the_rest_and_are_not_listed_again(each_server):
    items = weakly_labeled(600)
    pool_id = each_server.pool(items)
    each_server.label(pool_id, truth_of(items[:50]), final=True)
    each_server.label(pool_id, truth_of(items[50:100]), annotator="ann")
    result = each_server.result(each_server.start(pool_id, "audits"))
    assert set(result["ids"]) == {item["id"] for item in items[100:]}
    estimate, wrong = result["estimated_wrong"], sum(item["label"] != true_class(item["text"]) for item in items[100:])
    assert estimate["items"] == 100 and estimate["low"] <= wrong <= estimate["high"]
    assert "only_slips_counted" not in codes(result)


@pytest.mark.parametrize("items", [weakly_labeled(200), with_flips(reviews(200), 9)], ids=["a rule", "slips"])
def test_an_audit_without_checked_labels_always_says_what_it_cannot_count(server, items):
    result = server.result(server.start(server.pool(items), "audits"))
    [warning] = [each for each in result["warnings"] if each["code"] == "only_slips_counted"]
    assert (result["estimated_wrong"], warning["params"]) == (None, {"reviews": 0, "needed": 20})


def labels_of(items):
    return {item["id"]: item["label"] for item in items}


def test_second_opinions_and_the_disputes_that_they_raise_are_no_reviews(each_server):
    items = reviews(300)
    pool_id = each_server.pool([{"id": item["id"], "text": item["text"]} for item in items])

    def audit():
        return each_server.result(each_server.start(pool_id, "audits"))

    # Ann is wrong on the last 24 items, and bob on 25 of the 60 that he reads too.
    each_server.label(pool_id, labels_of(with_flips(items[::-1], 24)), annotator="ann")
    each_server.label(pool_id, labels_of(with_flips(items[:60], 25)), annotator="bob")
    result = audit()
    assert result["estimated_wrong"] is None and "only_slips_counted" in codes(result)
    assert set(result["ids"]) == set(labels_of(items[:25] + items[60:]))

    each_server.label(pool_id, labels_of(items[:25]), annotator="lead", final=True)
    assert audit()["estimated_wrong"] is None

    each_server.label(pool_id, labels_of(items[60::6]), annotator="lead", final=True)
    estimate = audit()["estimated_wrong"]
    assert (estimate["items"], estimate["estimate"]) == (40, 20)


@pytest.mark.parametrize("final", [True, False])
def test_a_review_that_is_taken_back_neither_counts_nor_confirms(server, final):
    items = reviews(100)
    pool_id = server.pool(items)
    server.label(pool_id, labels_of(items[:30]), annotator="lead", final=final)
    server.label(pool_id, dict.fromkeys(labels_of(items[:30])), annotator="lead")
    result = server.result(server.start(pool_id, "audits"))
    assert (result["estimated_wrong"], len(result["ids"])) == (None, 100)


def test_a_files_answers_are_no_reviews_of_its_labels(server):
    items = [item | {"annotations": [{"annotator": "ann", "label": item["label"]}]} for item in reviews(40)]
    pool_id = server.pool(items + reviews(40, prefix="plain"))
    assert server.result(server.start(pool_id, "audits"))["estimated_wrong"] is None


@pytest.mark.parametrize(("slip_rate", "expected"), [(0, True), (0.03, False)])
def test_labels_without_any_slip_look_generated(slip_rate, expected):
    generator = np.random.default_rng(0)
    leads = generator.normal(0, 6, 3000)
    labels = (leads + generator.logistic(size=3000) > 0) ^ (generator.random(3000) < slip_rate)
    logits, memberships = np.c_[np.zeros(3000), leads], np.c_[~labels, labels]
    assert looks_generated(SINGLE_LABEL, logits, memberships) is expected
