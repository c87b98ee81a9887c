import json

import pytest

from tests.samples import refusal, reviews

DEFAULT = {"max_error": 0.05, "confidence": 0.95, "max_answers": None}
CSV = b"text\none\ntwo\n"


def goal_of(server, pool_id):
    return server.call("GET", f"/v1/pools/{pool_id}")["goal"]


def test_every_way_to_create_a_pool_takes_a_goal(server):
    goal = {"max_error": 0.1, "max_answers": 40}
    as_text, file = {"goal": json.dumps(goal)}, {"file": ("pool.csv", CSV)}
    pool_ids = [
        server.pool(reviews(2), goal=goal),
        server.call("POST", "/v1/pools", 201, params=as_text, files=file)["id"],
        server.call("POST", "/v1/pools", 201, data=as_text, files=file)["id"],
        server.call("POST", "/v1/select", 202, json={"items": reviews(4), "size": 1, "goal": goal})["pool_id"],
    ]
    assert [goal_of(server, pool_id) for pool_id in pool_ids] == [DEFAULT | goal] * 4
    assert goal_of(server, server.pool(reviews(2))) == DEFAULT


def test_a_change_keeps_the_fields_of_the_goal_that_it_leaves_out(each_server):
    pool_id = each_server.pool(reviews(2), goal={"max_error": 0.1})
    changed = each_server.change(pool_id, goal={"max_answers": 500})
    assert changed["goal"] == DEFAULT | {"max_error": 0.1, "max_answers": 500}
    assert each_server.change(pool_id, goal={"max_answers": 500})["version"] == changed["version"]
    assert each_server.change(pool_id, name="renamed")["goal"] == changed["goal"]
    each_server.change(pool_id, goal={"max_answers": None})
    assert goal_of(each_server, pool_id) == DEFAULT | {"max_error": 0.1}


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx"])
def test_an_export_restores_the_goal(server, format):
    goal = {"max_error": 0, "confidence": 0.9, "max_answers": 7}
    exported = server.http.get(f"/v1/pools/{server.pool(reviews(2), goal=goal)}/export", params={"format": format})
    assert server.call("POST", "/v1/pools", 201, files={"file": (f"pool.{format}", exported.content)})["goal"] == goal


def test_an_export_leaves_the_default_goal_out(server):
    assert "goal" not in server.http.get(f"/v1/pools/{server.pool(reviews(2), goal=DEFAULT)}/export").text


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({"max_error": 5}, "goal.max_error"),
        ({"confidence": None}, "goal.confidence"),
        ({"max_answers": 0}, "goal.max_answers"),
        ({"max_errors": 0.1}, "goal.max_errors"),
        (0.05, "goal: must be a JSON object"),
    ],
)
def test_a_bad_goal_is_refused(server, goal, cause):
    assert cause in refusal(server.http.post("/v1/pools", json={"items": [], "goal": goal}))
    assert cause in refusal(server.http.post("/v1/pools", params={"goal": json.dumps(goal)}, content=CSV))
    assert cause in refusal(server.http.patch(f"/v1/pools/{server.pool([])}", json={"goal": goal}))


def test_a_goal_beside_a_file_must_be_json(server):
    assert "goal: must be JSON" in refusal(server.http.post("/v1/pools", params={"goal": "5%"}, content=CSV))
