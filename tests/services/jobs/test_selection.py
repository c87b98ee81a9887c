import csv
import io
import json
import math
import random
from collections import Counter

import numpy as np
import onnxruntime
import pytest

from tests.samples import QUICK, codes, refusal, reviews, texts, true_class
from tests.servers import HANG_SECONDS

PAPER = ["random", "min_entropy", "max_entropy", "mixed_entropy"]
ITEMS = reviews(40) + reviews(60, labeled=False)
TEXT_OF = {item["id"]: item["text"] for item in ITEMS}


@pytest.fixture(scope="module")
def pool_id(server):
    return server.pool(ITEMS)


def test_select_takes_a_pool_and_returns_ranked_ids(each_server):
    request = {"items": ITEMS, "size": 60, "strategy": "min_entropy", "purpose": "train"}
    result = each_server.call("POST", f"/v1/select?wait={HANG_SECONDS}", json=request)["result"]
    assert sorted(result["ids"]) == sorted(f"u{n}" for n in range(60))
    assert [(item["id"], item["rank"]) for item in result["items"]] == [(i, n) for n, i in enumerate(result["ids"], 1)]
    entropies = [item["entropy"] for item in result["items"]]
    assert entropies == sorted(entropies) and 0 <= entropies[0] < entropies[-1] <= math.log(2)
    assert sum(item["predicted_label"] == true_class(TEXT_OF[item["id"]]) for item in result["items"]) >= 54
    assert (result["model"]["kind"], result["pool_version"], result["warnings"]) == ("cnn", 1, [])
    assert {"tokenizing", "training", "scoring"} <= result["timings"].keys()


def test_a_model_and_its_scores_are_reused_until_labels_change(server):
    pool_id = server.pool(ITEMS)
    results = [server.select(pool_id, size=5, strategy=name, model=QUICK, seed=n) for n, name in enumerate(PAPER)]
    assert len({result["model"]["id"] for result in results}) == 1
    assert [result["model"]["reused"] for result in results] == [False, True, True, True]
    assert "tokenizing" not in results[-1]["timings"]
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": texts("great film")})
    assert server.select(pool_id, size=5, strategy="max_entropy", model=QUICK)["model"]["reused"]
    server.label(pool_id, {"u0": "pos"})
    assert not server.select(pool_id, size=5, strategy="max_entropy", model=QUICK)["model"]["reused"]


@pytest.mark.parametrize("strategy", [*PAPER, "auto"])
def test_file_order_and_hidden_labels_change_nothing(server, strategy):
    items = reviews(240) + reviews(60, labeled=False) + texts(*["great plot"] * 8)
    generator = random.Random(1)
    hidden = [
        item if "label" in item else item | {"split": "candidate", "label": generator.choice(["pos", "neg", "a"])}
        for item in generator.sample(items, len(items))
    ]
    request = {"size": 40, "strategy": strategy, "purpose": "label", "duplicates": "keep"}
    first, second = (server.select(server.pool(pool), **request) for pool in (items, hidden))
    assert first["items"] == second["items"]


def test_the_seed_breaks_ties(server):
    pool_id = server.pool(reviews(10) + texts(*["great film"] * 30))
    request = {"size": 5, "strategy": "min_entropy", "duplicates": "keep", "model": QUICK}
    first, again, other = (server.select(pool_id, **request, seed=seed)["ids"] for seed in (0, 0, 1))
    assert first == again != other


def test_one_class_refuses_entropy_and_starts_auto_cold(server):
    items = [{"text": f"win {n}", "label": "spam"} for n in range(3)] + texts(*"abcde")
    pool_id = server.pool(items)
    for strategy in PAPER[1:]:
        response = server.http.post(f"/v1/pools/{pool_id}/selections", json={"size": 2, "strategy": strategy})
        assert "two classes" in refusal(response)
    result = server.select(pool_id, size=2)
    assert (len(result["ids"]), result["model"], codes(result)) == (2, None, ["cold_start"])


def test_no_labels_give_a_batch_that_says_how_it_was_chosen(server):
    result = server.select(server.pool(texts(*"abcde")), size=3)
    assert (len(result["ids"]), result["purpose"], result["items"][0]["entropy"]) == (3, "label", None)
    assert "Cold start" in result["reason"]


def test_a_refused_select_leaves_no_pool(server):
    before = server.call("GET", "/v1/pools?limit=1")
    assert refusal(server.http.post("/v1/select", json={"items": texts("a"), "size": 1, "strategy": "min_entropy"}))
    assert server.call("GET", "/v1/pools?limit=1") == before


def test_a_pool_runs_out_with_a_warning_and_can_then_be_pruned(server):
    pool_id = server.pool(reviews(20) + reviews(3, labeled=False))
    result = server.select(pool_id, size=5)
    assert (len(result["ids"]), codes(result)) == (3, ["fewer_than_requested"])
    server.label(pool_id, {"u0": "pos", "u1": "neg", "u2": "pos"})
    result = server.select(pool_id, size=5)
    assert (result["ids"], codes(result)) == ([], ["pool_used_up"])
    assert len(server.select(pool_id, size=5, purpose="train", model=QUICK)["ids"]) == 5


def test_repeated_texts_are_picked_once_unless_kept(server):
    pool_id = server.pool(texts(*["ok"] * 4, *["bad"] * 4))
    result = server.select(pool_id, size=5)
    assert len(result["ids"]) == 2 and "fewer_than_requested" in codes(result)
    assert len(set(server.select(pool_id, size=5, duplicates="keep")["ids"])) == 5


def test_a_copy_of_a_train_item_is_not_picked(server):
    pool_id = server.pool([{"text": "same", "label": "a"}, *texts("same", "other")])
    assert server.select(pool_id, size=2, strategy="random")["ids"] == ["x1"]


@pytest.mark.parametrize("size", [1, 4, 6])
def test_mixed_entropy_gives_exactly_that_many_with_their_own_scores(server, size):
    pool_id = server.pool(reviews(20) + reviews(6, labeled=False))
    everything = server.select(pool_id, size=6, strategy="max_entropy", model=QUICK)["items"]
    picks = server.select(pool_id, size=size, strategy="mixed_entropy", model=QUICK)["items"]
    assert len({pick["id"] for pick in picks}) == len(picks) == size
    assert {(pick["id"], pick["entropy"]) for pick in picks} <= {(item["id"], item["entropy"]) for item in everything}


def test_a_class_with_no_train_item_keeps_its_column(server):
    items = reviews(30, classes=("pos", "odd")) + reviews(4, labeled=False)
    items += reviews(9, classes=("pos", "neg", "odd"), prefix="v", split="validation")
    result = server.select(server.pool(items, classes=["pos", "neg", "odd"]), size=2, strategy="max_entropy")
    assert result["model"]["validation_recall"] == {"pos": 1, "neg": 0, "odd": 1}
    assert codes(result) == ["class_without_examples"] and "'neg'" in result["warnings"][0]["detail"]
    path = f"/v1/models/{result['model']['id']}/predict"
    [guess] = server.call("POST", path, json={"texts": ["walrus trombone"]})["predictions"]
    assert (guess["label"], guess["probabilities"]["neg"]) == ("odd", 0)
    assert list(guess["probabilities"]) == ["pos", "neg", "odd"]


def test_the_validation_share_never_takes_a_class_last_item(server):
    items = reviews(300) + reviews(1, classes=("odd",), prefix="o") + reviews(4, labeled=False)
    result = server.select(server.pool(items), size=2, strategy="max_entropy", model=QUICK)
    assert (result["model"]["train_items"], result["model"]["validation_items"]) == (271, 30)
    assert list(result["model"]["validation_recall"]) == ["neg", "pos"]
    assert result["warnings"] == []


@pytest.mark.parametrize("strategy", PAPER[1:])
def test_blank_texts_are_never_picked_and_unknown_ones_come_last(server, strategy):
    items = [*reviews(20), {"text": "late", "label": "neg"}, *texts("", "   ", "!!!", "Late", "zzz qqq", "great cast")]
    result = server.select(server.pool(items), size=6, strategy=strategy, model=QUICK | {"kernel_size": 9})
    assert (set(result["ids"][:2]), set(result["ids"][2:])) == ({"x3", "x5"}, {"x2", "x4"})
    assert "no_known_words" in codes(result)


def test_exclude_leaves_items_out(server, pool_id):
    first = server.select(pool_id, size=6, strategy="max_entropy")["ids"]
    result = server.select(pool_id, size=3, strategy="max_entropy", exclude=[*first[:3], "ghost"])
    assert (result["ids"], codes(result)) == (first[3:], ["unknown_exclude"])


def test_one_sided_picks_are_warned_of_and_balance_evens_them(server):
    skewed = reviews(95, labeled=False, classes=("pos",)) + reviews(5, labeled=False, classes=("neg",), prefix="n")
    pool_id = server.pool(reviews(60) + skewed)
    request = {"strategy": "min_entropy", "purpose": "train"}
    assert codes(server.select(pool_id, size=90, **request)) == ["one_sided_picks"]
    picks = server.select(pool_id, size=10, balance=True, **request)["items"]
    assert Counter(pick["predicted_label"] for pick in picks) == {"pos": 5, "neg": 5}


def test_auto_follows_the_purpose_and_a_poor_strategy_is_warned_of(server, pool_id):
    to_train, to_label = (server.select(pool_id, size=6, purpose=purpose) for purpose in ("train", "label"))
    assert Counter(pick["predicted_label"] for pick in to_train["items"]) == {"pos": 3, "neg": 3}
    assert np.mean([p["entropy"] for p in to_train["items"]]) < np.mean([p["entropy"] for p in to_label["items"]])
    assert codes(server.select(pool_id, size=3, strategy="min_entropy")) == ["strategy_poor_for_purpose"]


def test_a_labeled_pool_is_pruned_by_models_that_did_not_see_the_item(server):
    items = reviews(90)
    wrong = [
        item | {"label": "neg", "text": f"{item['text']} {item['id']}"}
        for item in reviews(4, classes=("pos",), prefix="w")
    ]
    pool_id = server.pool(items + wrong)
    result = server.select(pool_id, size=94, strategy="min_entropy", model=QUICK)
    assert (result["purpose"], len(result["ids"])) == ("train", 94)
    assert {pick["predicted_label"] for pick in result["items"] if pick["id"].startswith("w")} == {"pos"}
    kept = server.select(pool_id, size=10)["ids"]
    assert Counter(item["label"] for item in items if item["id"] in kept) == {"pos": 5, "neg": 5}


def test_two_labeled_items_can_be_pruned(server):
    assert len(server.select(server.pool(reviews(2), classes=["pos", "b", "c", "neg"]), size=1)["ids"]) == 1


def test_words_in_any_script_and_any_number_of_classes(server):
    words = {"ru": "отлично", "zh": "好吃", "el": "καλημέρα", "ar": "ممتاز", "th": "อร่อย"}
    items = [{"text": f"{word} {n}", "label": label} for label, word in words.items() for n in range(8)]
    items += [{"id": label, "text": f"{word.upper()}!"} for label, word in words.items()]
    picks = server.select(server.pool(items), size=5, strategy="max_entropy")["items"]
    assert {pick["id"]: pick["predicted_label"] for pick in picks} == {label: label for label in words}


@pytest.mark.parametrize(
    ("request_body", "named"),
    [
        ({}, "size"),
        ({"size": 0}, "size"),
        ({"size": 1, "strategy": "best"}, "mixed_entropy"),
        ({"size": 1, "stratgy": "random"}, "stratgy"),
        ({"size": 1, "model": {"filters": 10**9}}, "model.filters"),
    ],
)
def test_a_bad_request_is_refused_at_once(server, pool_id, request_body, named):
    assert named in refusal(server.http.post(f"/v1/pools/{pool_id}/selections", json=request_body))


def test_predict_and_the_downloaded_onnx_file_agree_with_the_selection(server, pool_id):
    result = server.select(pool_id, size=1, strategy="max_entropy")
    [pick], path = result["items"], f"/v1/models/{result['model']['id']}"
    text = TEXT_OF[pick["id"]]
    [guess] = server.call("POST", f"{path}/predict", json={"texts": [text]})["predictions"]
    assert (guess["label"], guess["raw_entropy"]) == (pick["predicted_label"], pytest.approx(pick["entropy"], abs=1e-5))

    session = onnxruntime.InferenceSession(server.http.get(f"{path}/onnx").content)
    metadata = {name: json.loads(value) for name, value in session.get_modelmeta().custom_metadata_map.items()}
    tokens = [metadata["vocabulary"].index(word) + 2 for word in text.split()]
    [[logits]] = session.run(None, {"tokens": np.array([tokens + [0] * (200 - len(tokens))])})
    logits = logits / metadata["temperature"]
    shares = dict(zip(metadata["classes"], np.exp(logits) / np.exp(logits).sum(), strict=True))
    assert shares == pytest.approx(guess["probabilities"], abs=1e-5)


def test_exports_hold_the_texts_and_no_live_formula(server):
    job_id = server.start(server.pool(texts('=HYPERLINK("x")')), size=1)
    server.result(job_id)
    [row] = csv.DictReader(io.StringIO(server.http.get(f"/v1/jobs/{job_id}/export").content.decode("utf-8-sig")))
    assert (row["rank"], row["id"], row["text"]) == ("1", "x0", '\'=HYPERLINK("x")')
    assert server.call("GET", f"/v1/jobs/{job_id}/export?format=jsonl")["text"] == '=HYPERLINK("x")'
