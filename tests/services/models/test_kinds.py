import shutil

import numpy as np
import psutil
import pytest

from entropick.services.models.encoder.estimator import Encoder
from entropick.services.models.encoder.reference import EncoderOptions
from entropick.services.settings import Settings
from entropick.services.text.corpus import Corpus
from tests.samples import HUB_NAME, QUICK, codes, refusal, reviews, texts
from tests.servers import Server


def predicted(server, pool_id, **request):
    result = server.select(pool_id, size=99, strategy="max_entropy", **request)
    return {item["id"]: item["predicted_label"] for item in result["items"]}, result


def labeled(**examples):
    return [{"text": text, "label": label} for label, group in examples.items() for text in group]


@pytest.mark.parametrize("kind", ["linear", "cnn"])
def test_text_without_spaces_is_learned(server, kind):
    items = labeled(
        good=["味道很好吃", "非常好吃啊", "好吃又便宜", "真的好吃"],
        bad=["送餐太慢了", "等很久太慢", "太慢而且凉", "实在太慢"],
    )
    assert predicted(server, server.pool(items + texts("这家好吃", "今天太慢")), model={"kind": kind})[0] == {
        "x0": "good",
        "x1": "bad",
    }


def test_linear_reads_the_order_of_chinese_characters(server):
    pool_id = server.pool(
        labeled(toothbrush=["买牙刷", "新牙刷"], brushing=["去刷牙", "要刷牙"]) + texts("牙刷", "刷牙")
    )
    assert predicted(server, pool_id, model={"kind": "linear"})[0] == {"x0": "toothbrush", "x1": "brushing"}


def test_linear_knows_a_new_compound_by_its_parts_and_has_no_onnx_file(server):
    items = labeled(sport=["das Fußballspiel", "der Fußballverein"], money=["das Steuergesetz", "der Steuerberater"])
    guesses, result = predicted(
        server, server.pool(items + texts("das Fußballstadion", "das Steuerrecht")), model={"kind": "linear"}
    )
    assert (guesses, result["model"]["settings"]) == ({"x0": "sport", "x1": "money"}, {"ngrams": True})
    path = f"/v1/models/{result['model']['id']}"
    assert (
        server.call("POST", f"{path}/predict", json={"texts": ["Steuerzahler"]})["predictions"][0]["label"] == "money"
    )
    assert "cnn" in refusal(server.http.get(f"{path}/onnx"), 404)


def test_confidence_is_calibrated_and_the_ranking_is_raw(server):
    noisy = [
        item | {"label": "neg"} if n % 6 == 0 else item
        for n, item in enumerate(reviews(300, prefix="v", split="validation"))
    ]
    _, result = predicted(server, server.pool(reviews(60) + noisy + reviews(40, labeled=False)), model={"kind": "cnn"})
    assert result["model"]["temperature"] > 1.5
    assert np.mean([item["confidence"] for item in result["items"]]) == pytest.approx(
        result["model"]["validation_accuracy"], abs=0.06
    )
    entropies = [item["entropy"] for item in result["items"]]
    assert entropies == sorted(entropies, reverse=True) and np.median(entropies) < 0.1


def test_provided_probabilities_rank_without_any_label(each_server):
    items = [
        {"id": n, "text": f"text {n}", "probabilities": {"no": 1 - p, "yes": p}} for n, p in enumerate([1, 0.45, 0.8])
    ]
    pool_id = each_server.pool(items)
    guesses, result = predicted(each_server, pool_id, model={"kind": "provided"})
    assert list(guesses.items()) == [("1", "no"), ("2", "yes"), ("0", "yes")]
    assert [item["confidence"] for item in result["items"]] == pytest.approx([0.55, 0.8, 1])
    assert result["stopping"]["advice"] == "unknown"
    automatic = each_server.select(pool_id, size=1)
    assert (automatic["ids"], automatic["model"]["kind"], automatic["model"]["id"]) == (["1"], "provided", None)


def test_provided_embeddings_train_a_model_that_predicts(server):
    rows = [
        "id,text,label,embedding",
        'a,one,up,"[0, 5]"',
        'b,two,right,"[1, 0]"',
        'c,same,,"[0.1, 2]"',
        'd,same,,"[3, 1]"',
    ]
    pool_id = server.call("POST", "/v1/pools", 201, content="\n".join(rows))["id"]
    guesses, result = predicted(server, pool_id, model={"kind": "provided"}, duplicates="keep")
    assert guesses == {"c": "up", "d": "right"}
    path = f"/v1/models/{result['model']['id']}/predict"
    assert server.call("POST", path, json={"embeddings": [[0, 1]]})["predictions"][0]["label"] == "up"
    assert "2 numbers" in refusal(server.http.post(path, json={"texts": ["one"]}))
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": texts("bare")})
    response = server.http.post(f"/v1/pools/{pool_id}/selections", json={"size": 1, "model": {"kind": "provided"}})
    assert "1 item has no embedding" in refusal(response)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"embedding": [1, 2]}, {"embedding": [1]}),
        ({"embedding": [1]}, {"embedding": [1e300]}),
        ({"embedding": [1]}, {"embedding": "[NaN]"}),
        ({"probabilities": [0.5, 0.5]}, {"probabilities": [0.2, 0.3, 0.5]}),
        ({"probabilities": [0.5, 0.5]}, {"probabilities": [0.5, 0.1]}),
        ({"probabilities": [0.5, 0.5]}, {"probabilities": [2, -1]}),
        ({"probabilities": {"a": 1, "b": 0}}, {"probabilities": {"a": 1, "c": 0}}),
    ],
)
def test_a_bad_vector_names_its_row(server, first, second):
    detail = refusal(server.http.post("/v1/pools", json={"items": [{"text": "a", **first}, {"text": "b", **second}]}))
    assert "Row 2" in detail and next(iter(second)) in detail


def test_no_encoder_is_fetched_unless_the_operator_allows_it(server):
    body = {"size": 1, "items": reviews(4), "model": {"kind": "encoder", "encoder": HUB_NAME}}
    assert "ENTROPICK_ENCODERS" in refusal(server.http.post("/v1/select", json=body))


def test_a_vector_is_the_same_by_hub_name_or_folder_and_beside_any_text(encoder_folder):
    def embed(values, source, name=None):
        corpus = Corpus.from_texts(values, Settings(encoders=source))
        return Encoder(EncoderOptions(encoder=name)).embed(corpus)(np.arange(len(values)))

    [alone] = embed(["a late parcel"], HUB_NAME)
    others = ["the red door", "a late parcel", "my package is delayed", "word " * 999]
    vectors = embed(others, str(encoder_folder), "mini")
    assert np.array_equal(alone, vectors[1])
    assert vectors[1] @ vectors[2] > vectors[1] @ vectors[0] + 0.2


def test_the_encoder_scores_predicts_succeeds_and_gives_way(encoder_folder, tmp_path):
    encoder_folder = shutil.copytree(encoder_folder, tmp_path / "mini")  # This test breaks it.
    meanings = labeled(animal=["a dog barks", "cats purr"], food=["tasty pizza", "fresh bread"])
    meanings += texts("puppy", "sandwich")
    with Server(tmp_path, ENTROPICK_ENCODERS=f"{encoder_folder},{HUB_NAME}") as server:
        assert server.call("GET", "/v1/strategies")["encoders"] == ["mini", HUB_NAME]
        pool_id = server.pool(meanings)
        guesses, result = predicted(server, pool_id, model={"kind": "encoder", "encoder": HUB_NAME})
        assert guesses == {"x0": "animal", "x1": "food"}
        answer = server.call("POST", f"/v1/models/{result['model']['id']}/predict", json={"texts": ["kitten"]})
        assert answer["predictions"][0]["label"] == "animal"
        path = {"size": 1, "model": {"kind": "encoder", "encoder": str(encoder_folder)}}
        assert "'mini'" in refusal(server.http.post(f"/v1/pools/{pool_id}/selections", json=path))

        request = {"strategies": ["random"], "sizes": [40], "repeats": 1, "successor": {"kind": "encoder"}}
        [point] = server.result(server.start(server.pool(reviews(200)), "evaluations", **request))["points"]
        assert point["accuracy"] > 0.8

        chinese = server.select(
            server.pool(labeled(good=["味道很好吃"], bad=["送餐太慢了"]) + texts("这家好吃")), size=1
        )
        assert "encoder" not in chinese["model"]["settings"] and "cannot read" in chinese["reason"]
        assert server.select(pool_id, size=1)["model"]["settings"]["encoder"] == "mini"
        (encoder_folder / "tokenizer.json").unlink()
        result = server.select(pool_id, size=1)
        assert (result["model"]["settings"]["encoder"], codes(result)[0]) == (HUB_NAME, "encoder_unavailable")


def test_a_model_on_embeddings_is_held_to_the_memory_limit(server):
    items = [{"text": label, "label": label, "embedding": [1] * 8192} for label in "01"]
    pool_id = server.pool(items, classes=list(range(500)))
    assert "MAX_MODEL_BYTES" in refusal(server.http.post(f"/v1/pools/{pool_id}/selections", json={"size": 1}))


def test_the_options_of_another_kind_are_accepted_and_change_nothing(server):
    pool_id = server.pool(reviews(20) + reviews(5, labeled=False))
    plain, mixed, own = (
        server.select(pool_id, size=1, model={"kind": "linear", **options})["model"]["id"]
        for options in ({}, {"filters": 8}, {"ngrams": True})
    )
    assert plain == mixed != own


def test_a_successor_can_learn_from_the_items_own_embeddings(server):
    items = [{"text": f"t{n}", "label": n % 2, "embedding": [n % 2, 1 - n % 2]} for n in range(100)]
    request = {"strategies": ["random"], "sizes": [20], "repeats": 1, "successor": {"kind": "provided"}}
    assert server.result(server.start(server.pool(items), "evaluations", **request))["points"][0]["accuracy"] == 1


def test_the_api_predicts_with_a_cnn_and_never_loads_torch(server):
    model_id = server.select(server.pool(reviews(20) + texts("great")), size=1, model=QUICK)["model"]["id"]
    server.call("POST", f"/v1/models/{model_id}/predict", json={"text": "great"})
    libraries = " ".join(mapping.path for mapping in psutil.Process(server.process.pid).memory_maps())
    assert "onnxruntime" in libraries and "libtorch" not in libraries
