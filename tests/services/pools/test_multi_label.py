"""Storing and changing several labels for a text."""

import pytest

from tests.fake_label_studio import MULTIPLE_CONFIG, choice, stamped
from tests.samples import codes, refusal, tagged

ITEMS = [
    {"id": "both", "text": "one", "label": ["b", "a", "B"]},
    {"id": "a", "text": "two", "label": ["a"]},
    {"id": "b", "text": "three", "label": "b"},
    {"id": "none", "text": "four", "label": []},
    {"id": "open", "text": "five", "suggestion": ["a", "c"]},
]


def labels(server, pool_id, **filters):
    return {item["id"]: item["label"] for item in server.items(pool_id, **filters)}


def test_an_empty_list_is_a_label_and_null_is_none(each_server):
    pool_id = each_server.pool(ITEMS, multi_label=True)
    pool = each_server.call("GET", f"/v1/pools/{pool_id}")
    assert (pool["multi_label"], pool["counts"]["labeled"], pool["class_counts"]) == (True, 4, {"a": 2, "b": 2})
    assert labels(each_server, pool_id) == {"both": ["a", "b"], "a": ["a"], "b": ["b"], "none": [], "open": None}
    assert list(labels(each_server, pool_id, label="a")) == ["both", "a"]

    pool = each_server.label(pool_id, {"open": [], "none": None, "a": ["c", "b"]})
    assert (pool["counts"]["labeled"], pool["class_counts"]) == (4, {"a": 1, "b": 3, "c": 1})
    assert list(labels(each_server, pool_id, split="candidate")) == ["none"]
    assert each_server.call("GET", f"/v1/pools/{pool_id}/history?id=a")["history"][0]["label"] == ["b", "c"]
    assert each_server.delete(pool_id, "both")["class_counts"] == {"b": 2, "c": 1}


def test_votes_and_agreement_compare_whole_sets(server):
    pool_id = server.pool([{"id": name, "text": name} for name in "xy"], multi_label=True)
    server.label(pool_id, {"x": ["a", "b"], "y": []}, annotator="first")
    server.label(pool_id, {"x": ["b", "a"], "y": []}, annotator="second")
    assert server.call("GET", f"/v1/pools/{pool_id}/agreement")["alpha"] == 1
    assert server.label(pool_id, {"x": ["a"]}, annotator="third")["disputed"] == 1
    assert labels(server, pool_id) == {"x": ["a", "b"], "y": []}
    assert server.change(pool_id, rename_classes={"b": "a"})["disputed"] == 0


def test_merging_classes_counts_an_item_once(each_server):
    pool_id = each_server.pool(ITEMS, multi_label=True)
    response = each_server.http.patch(f"/v1/pools/{pool_id}", json={"remove_classes": ["b"]})
    assert "is the label of 2" in refusal(response)
    pool = each_server.change(pool_id, rename_classes={"b": "a"}, remove_classes=["c"])
    assert (pool["class_counts"], pool["counts"]["labeled"]) == ({"a": 3}, 4)
    items = {item["id"]: item for item in each_server.items(pool_id)}
    assert items["both"]["label"] == items["b"]["label"] == items["open"]["suggestion"] == ["a"]
    assert each_server.label(pool_id, {"b": [], "both": ["b"]})["class_counts"] == {"a": 1, "b": 1}


def test_a_suggestion_goes_with_its_last_class(server):
    pool_id = server.pool([{"text": "x", "suggestion": ["z"]}], multi_label=True)
    server.change(pool_id, remove_classes=["z"])
    assert server.label(pool_id, {"0": []})["counts"]["labeled"] == 1
    assert [(item["label"], item["suggestion"]) for item in server.items(pool_id)] == [([], None)]


def test_both_exports_upload_as_the_same_labels(server):
    pool_id = server.pool(ITEMS, multi_label=True)
    server.label(pool_id, {"a": ["a", 'x, "y"']}, annotator="first")
    assert server.items(server.copy_of(pool_id)) == server.items(pool_id)

    table = server.http.get(f"/v1/pools/{pool_id}/export?format=csv").content
    copy = server.call("POST", "/v1/pools", 201, content=table)
    assert labels(server, copy["id"]) == labels(server, pool_id)
    assert "joined_labels" in codes(server.call("POST", "/v1/pools", 201, content="text,label\nx,\"['a', 'b']\""))


def test_a_table_gives_labels_by_separator_or_by_columns(server):
    joined = "text,label\nx,billing#shipping\ny,shipping#billing\n"
    [warning] = server.call("POST", "/v1/pools", 201, content=joined)["warnings"]
    assert "multi_label=true and label_separator=#" in warning["detail"]
    pool = server.call("POST", "/v1/pools", 201, content=joined, params={"label_separator": "#"})
    assert (pool["class_counts"], pool["warnings"]) == ({"billing": 2, "shipping": 2}, [])

    form = {"files": {"file": ("tags.csv", "text,a,b\nx,1,0\n")}, "data": {"label_columns": ["a", "b"]}}
    assert server.call("POST", "/v1/pools", 201, **form)["class_counts"] == {"a": 1, "b": 0}
    assert server.call("POST", f"/v1/pools/{pool['id']}/items", **form)["counts"]["labeled"] == 3


@pytest.mark.parametrize(
    ("method", "route", "body"),
    [
        ("PUT", "labels", {"labels": [{"id": "0", "label": ["a"]}]}),
        ("POST", "items", [{"text": "x", "label": ["a", "b"]}]),
        ("POST", "items?label_separator=;", [{"text": "x", "label": "a;b"}]),
    ],
)
def test_a_single_label_pool_refuses_several(server, method, route, body):
    path = f"/v1/pools/{server.pool([{'text': 'x'}])}/{route}"
    assert "multi_label" in refusal(server.http.request(method, path, json=body))


def test_label_studio_mirrors_and_pre_labels_several_choices(server):
    pool_id = server.pool(tagged(80), multi_label=True)
    path = f"/v1/pools/{pool_id}/label-studio"
    notes = [stamped(id=1, result=choice("pos", "neg")), stamped(id=2, result=[])]
    tasks = [stamped(id=note["id"], data={"text": "a film"}, annotations=[note]) for note in notes]
    body = {"label_config": MULTIPLE_CONFIG, "tasks": tasks}
    version = server.call("PUT", f"{path}/tasks", json=body)["pool"]["version"]
    assert labels(server, pool_id, id=["1", "2"]) == {"1": ["neg", "pos"], "2": []}
    assert server.call("PUT", f"{path}/tasks", json=body)["pool"]["version"] == version

    server.select(pool_id, size=1, purpose="label")
    body["tasks"] = [{"data": {"text": text}} for text in ("great lovely awful boring", "the plot and the cast")]
    results = server.call("POST", f"{path}/predict", json=body)["results"]
    assert [guess["result"] for guess in results] == [choice("pos", "neg"), []]
