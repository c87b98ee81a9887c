"""What the strategies beyond the paper's do for a user: variety, rare classes, suspect labels and when to stop."""

import random

import pytest

from entropick.services.strategies.registry import STRATEGIES
from tests.samples import QUICK, codes, reviews, texts, true_class


def topical(topic, count, seed=0):
    generator = random.Random(f"{topic} {seed}")
    words = [f"{topic}{letter}" for letter in "abcdefghijkl"] + [f"common{n}" for n in range(8)]
    return [{"id": f"{topic}-{n}", "text": " ".join(generator.sample(words, 8))} for n in range(count)]


def topics_of(ids):
    return [item_id.split("-")[0] for item_id in ids]


def test_the_listing_says_what_each_strategy_needs(server):
    listing = {entry["name"]: entry for entry in server.call("GET", "/v1/strategies")["strategies"]}
    assert list(listing) == ["auto", *STRATEGIES]
    assert (listing["bald"]["needs"], listing["bald"]["good_for"]) == (["probabilities", "committee"], ["label"])


@pytest.mark.parametrize("name", [name for name, strategy in STRATEGIES.items() if not strategy.from_paper])
def test_each_strategy_runs_and_ignores_file_order(server, name):
    items = reviews(30) + reviews(40, labeled=False)
    first, second = (server.select(server.pool(pool), size=8, strategy=name) for pool in (items, items[::-1]))
    assert len(set(first["ids"])) == 8 and first["items"] == second["items"]


@pytest.mark.parametrize("strategy", ["auto", "bald"])
def test_a_named_scorer_is_honoured_and_the_result_says_why(server, strategy):
    pool_id = server.pool(reviews(30) + reviews(9, labeled=False))
    default, named = (server.select(pool_id, size=2, strategy=strategy, model=model) for model in (None, QUICK))
    assert (default["model"]["kind"], named["model"]["kind"]) == ("hybrid", "cnn")
    assert "hybrid" in default["reason"] and "named the cnn" in named["reason"] and named["strategy"] in STRATEGIES


def test_a_cold_start_covers_the_topics_and_finds_the_rare_one(server):
    items = topical("big", 600) + topical("mid", 200) + topical("low", 80) + topical("rare", 9)
    pool_id = server.pool(items)
    for seed in range(4):  # a random batch of 50 has the rare one two times in five
        assert set(topics_of(server.select(pool_id, size=50, seed=seed)["ids"])) == {"big", "mid", "low", "rare"}


def test_a_hundred_and_fifty_classes(server):
    items = [
        item | ({"label": f"c{n}"} if k < 2 else {}) for n in range(150) for k, item in enumerate(topical(f"t{n}x", 5))
    ]
    pool_id = server.pool(items)
    assert len(set(topics_of(server.select(pool_id, size=150, purpose="train")["ids"]))) > 140
    assert len(server.select(pool_id, size=50)["ids"]) == 50


def test_coverage_of_sixty_thousand_texts(server):
    generator = random.Random(0)
    items = texts(*(" ".join(f"w{generator.randrange(3000)}" for _ in range(6)) for _ in range(60_000)))
    assert len(server.select(server.pool(items), size=10, strategy="coverage")["ids"]) == 10


def test_near_duplicates_share_a_batch_only_under_the_papers_strategies(server):
    bases = [f"{item['text']} and then some more about thing {item['id']}" for item in reviews(4, labeled=False)]
    variants = [{"id": f"{group}-{n}", "text": f"{base} {n}"} for group, base in enumerate(bases) for n in range(30)]
    pool_id = server.pool(reviews(20) + variants)
    for strategy in ("auto", "margin", "confident"):
        result = server.select(pool_id, size=6, strategy=strategy)
        assert sorted(topics_of(result["ids"])) == list("0123") and "fewer_than_requested" in codes(result)
    kept = server.select(pool_id, size=6, duplicates="keep")["ids"]
    assert (len(kept), sorted(topics_of(kept[:4]))) == (6, list("0123"))
    as_in_paper = server.select(pool_id, size=6, strategy="max_entropy", model={"kind": "linear"})["ids"]
    assert len(set(topics_of(as_in_paper))) == 1


def test_rounds_are_kept_and_the_advice_turns_to_stopping(each_server):
    items = reviews(600, labeled=False)
    pool_id, text_of, reports = each_server.pool(items), {item["id"]: item["text"] for item in items}, []
    for size in (4, 60, 30, 30, 1, 1):
        result = each_server.select(pool_id, size=size)
        reports.append(result["stopping"])
        each_server.select(pool_id, size=1)
        each_server.label(pool_id, {item_id: true_class(text_of[item_id]) for item_id in result["ids"]})
    assert [reports[n]["advice"] for n in (0, 1, 2, 5)] == [
        "too_early",
        "too_early",
        "keep_labeling",
        "consider_stopping",
    ]
    assert reports[2]["prediction_change"] > 0.05 > reports[5]["prediction_change"]
    assert reports[5]["estimated_accuracy"] > 0.9
    assert reports[5]["estimate_biased"] and "biased" in reports[5]["estimate_note"]
    assert each_server.select(pool_id, size=1, strategy="random")["stopping"] is None
    history = each_server.call("GET", f"/v1/pools/{pool_id}/rounds")["rounds"]
    assert [(entry["pool_version"], entry["labels"]) for entry in history] == list(
        enumerate([0, 4, 64, 94, 124, 125], 1)
    )
    assert history[5].items() >= reports[5].items()
