import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.samples import codes, refusal, reviews, texts


def stored(server, pool_id):
    return [{name: item[name] for name in ("id", "text", "label", "split", "meta")} for item in server.items(pool_id)]


def pool_ids(server):
    return [pool["id"] for pool in server.call("GET", "/v1/pools", params={"limit": 10_000})["pools"]]


def test_items_come_back_as_they_were_sent(each_server):
    body = r"""{"name": "p", "items": [
        {"id": "007", "text": " a\u0000b 👍\n", "label": true, "meta": {"n": 1.5, "deep": ["\u0000"]}},
        {"id": 1.10, "text": 42, "label": 0, "split": "validation"},
        {"text": ""},
        {"id": 123456789012345678901234567890, "text": "d", "label": "0", "split": "candidate"}]}"""
    pool = each_server.call("POST", "/v1/pools", 201, content=body)
    assert (pool["name"], pool["version"], pool["classes"]) == ("p", 1, ["0", "true"])
    assert pool["counts"] == {"items": 4, "labeled": 3, "unlabeled": 1}
    assert stored(each_server, pool["id"]) == [
        {"id": "007", "text": " a\0b 👍\n", "label": "true", "split": "train", "meta": {"n": 1.5, "deep": ["\0"]}},
        {"id": "1.10", "text": "42", "label": "0", "split": "validation", "meta": None},
        {"id": "2", "text": "", "label": None, "split": "candidate", "meta": None},
        {"id": "123456789012345678901234567890", "text": "d", "label": "0", "split": "candidate", "meta": None},
    ]


def test_a_repeated_id_names_both_rows_and_stores_nothing(each_server):
    before = pool_ids(each_server)
    items = [*reviews(9000), {"id": "l1", "text": "again"}]
    detail = refusal(each_server.http.post("/v1/pools", json={"items": items}))
    assert "'l1'" in detail and "row 2 " in detail and "row 9001 " in detail
    assert pool_ids(each_server) == before


def test_an_append_is_all_or_nothing(each_server):
    pool_id = each_server.pool(texts("a", "b"))
    path = f"/v1/pools/{pool_id}/items"
    assert "'x1'" in refusal(each_server.http.post(path, json={"items": [*reviews(9000), {"id": "x1", "text": "c"}]}))
    pool = each_server.call("POST", path, json={"items": [{"text": "c"}]})
    assert pool["version"] == 2
    assert [item["id"] for item in stored(each_server, pool_id)] == ["x0", "x1", "2"]


def test_spellings_of_a_label_are_one_class(each_server):
    items = [{"text": "t", "label": label} for label in ("Pos", "pos", "pos ", "pos")]
    pool = each_server.call("POST", "/v1/pools", 201, json={"items": items})
    assert (pool["classes"], codes(pool)) == (["pos"], ["labels_merged"])
    assert "'Pos', 'pos ' into 'pos'" in pool["warnings"][0]["detail"]


def test_only_null_or_empty_is_unlabeled(server):
    items = [{"text": "t", "label": label} for label in ("NA", "None", 0, 1.0, None, "")]
    assert [item["label"] for item in stored(server, server.pool(items))] == ["NA", "None", "0", "1.0", None, None]


@pytest.mark.parametrize("value", ["-Infinity", "1e999", r'"\ud800"'])
@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/pools", '{"items": [{"text": @}]}'),
        ("/v1/pools", '{"items": [{"text": "a", "id": @}]}'),
        ("/v1/pools", '{"items": [{"text": "a", "label": @}]}'),
        ("/v1/pools", '{"items": [{"text": "a", "meta": {"deep": [@]}}]}'),
        ("/v1/pools", '{"items": [{"text": "a", @: 1}]}'),
        ("/v1/pools", '{"name": @, "items": []}'),
        ("/v1/pools", '{"classes": [@], "items": []}'),
        ("/v1/select", '{"size": @, "items": [{"text": "a"}]}'),
        ("/v1/select", '{"size": 1, @: 1, "items": [{"text": "a"}]}'),
        ("/v1/select", '{"size": 1, "exclude": [@], "items": [{"text": "a"}]}'),
        ("/v1/models/m/predict", '{"texts": [@]}'),
    ],
)
def test_what_json_cannot_hold_is_refused(server, path, body, value):
    assert refusal(server.http.post(path, content=body.replace("@", value)))


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"items": [{"text": "a", "label": ["x", "y"], "id": "k"}]}, "'k' has several labels"),
        ({"items": [{"text": "a", "split": "north"}]}, "'candidate'"),
        ({"items": [{"text": "a", "split": "train"}]}, "needs a label"),
        ({"items": [{"text": "a", "id": "a\0"}]}, "NUL"),
        ({"items": [{"text": "a"}, {"body": "b"}]}, "Row 2"),
        ({"items": [{"text": "a", "label": "c"}], "classes": ["a", "b"]}, "'c' is not one of"),
        ({"items": [], "classes": ["a", "A"]}, "differ"),
        ({"items": [{"text": "a", "meta": {"a": json.loads("[" * 300 + "]" * 300)}}]}, "32 levels"),
        ({"items": [], "clases": ["a"]}, "clases"),
    ],
)
def test_a_bad_pool_is_refused_with_the_cause(server, body, named):
    assert named in refusal(server.http.post("/v1/pools", json=body))


def test_labels_move_items_and_can_be_taken_back(each_server):
    pool_id = each_server.pool([*texts("a", "b"), {"id": "v", "text": "c", "label": "yes", "split": "validation"}])
    pool = each_server.label(pool_id, {"x0": "YES", "x1": "typo", "v": "no"})
    assert (pool["version"], pool["class_counts"]) == (2, {"no": 1, "typo": 1, "yes": 1})
    pool = each_server.label(pool_id, {"x1": None})
    assert (pool["version"], pool["classes"], pool["counts"]["labeled"]) == (3, ["no", "yes"], 2)
    assert each_server.label(pool_id, {"x0": "yes"})["version"] == 3
    states = [(item["label"], item["split"]) for item in stored(each_server, pool_id)]
    assert states == [("yes", "train"), (None, "candidate"), ("no", "validation")]


@pytest.mark.parametrize(
    ("second", "named"), [({"id": "ghost", "label": "a"}, "ghost"), ({"id": "x0", "label": "b"}, "both")]
)
def test_one_bad_label_stores_none(each_server, second, named):
    pool_id = each_server.pool(texts("a"))
    body = {"labels": [{"id": "x0", "label": "a"}, second]}
    assert named in refusal(each_server.http.put(f"/v1/pools/{pool_id}/labels", json=body))
    assert stored(each_server, pool_id)[0]["label"] is None


def test_concurrent_labels_are_all_kept(each_server):
    pool_id = each_server.pool(reviews(40, labeled=False))
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: each_server.label(pool_id, {f"u{n}": f"class{n % 4}"}), range(40)))
    pool = each_server.call("GET", f"/v1/pools/{pool_id}")
    assert (pool["version"], list(pool["class_counts"].values())) == (41, [10] * 4)
    assert [item["label"] for item in stored(each_server, pool_id)] == [f"class{n % 4}" for n in range(40)]


def test_items_and_pools_come_in_pages(each_server):
    older, pool_id = each_server.pool([]), each_server.pool(reviews(6))
    first = each_server.call("GET", f"/v1/pools/{pool_id}/items?limit=3")
    second = each_server.call("GET", f"/v1/pools/{pool_id}/items?limit=3&cursor={first['next_cursor']}")
    assert [item["id"] for item in first["items"] + second["items"]] == [f"l{n}" for n in range(6)]
    assert second["next_cursor"] is None
    cursor = each_server.call("GET", "/v1/pools?limit=1")["next_cursor"]
    assert each_server.call("GET", f"/v1/pools?limit=1&cursor={cursor}")["pools"][0]["id"] == older


def test_deleting_a_pool_takes_its_jobs_models_and_caches(each_server):
    pool_id = each_server.pool(reviews(10) + reviews(3, labeled=False))
    job_id = each_server.start(pool_id, size=1)
    model_id = each_server.result(job_id)["model"]["id"]
    assert (each_server.data_dir / "cache" / pool_id).exists()
    each_server.call("DELETE", f"/v1/pools/{pool_id}", 204)
    for path in (f"pools/{pool_id}", f"jobs/{job_id}", f"models/{model_id}", "pools/%00", "nothing"):
        assert refusal(each_server.http.get(f"/v1/{path}"), 404)
    assert not (each_server.data_dir / "cache" / pool_id).exists()


def test_an_idempotency_key_returns_the_first_answer(each_server):
    def post(items):
        return each_server.http.post(
            "/v1/pools", content=json.dumps({"items": items}), headers={"Idempotency-Key": "k"}
        )

    before = len(pool_ids(each_server))
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(post, [reviews(500)] * 8))
    assert {(answer.status_code, answer.text) for answer in answers} == {(201, answers[0].text)}
    assert len(pool_ids(each_server)) == before + 1
    assert "different request" in refusal(post(reviews(1)))


def test_blank_texts_and_a_number_in_two_spellings_are_warned_of(server):
    pool = server.call(
        "POST", "/v1/pools", 201, json={"items": [{"text": " ", "label": 1}, {"text": "a", "label": 1.0}]}
    )
    assert (pool["classes"], codes(pool)) == (["1", "1.0"], ["blank_texts", "similar_labels"])
