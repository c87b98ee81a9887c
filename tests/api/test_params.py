"""Errors and warnings carry the values that their sentences are made of, also once they have been stored."""

import pytest
from sqlalchemy import update

from entropick.services.errors import InvalidError
from entropick.services.jobs import running
from entropick.services.store import schema
from tests.samples import texts
from tests.server_store import store_of
from tests.servers import Server

BLANK = {"items": texts("a fine film", " ", "an awful film")}


@pytest.fixture(scope="module")
def api_alone(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("params"), workers=0) as running:
        yield running


@pytest.fixture
def store(api_alone):
    with store_of(api_alone) as store:
        yield store


def params_of(warnings, code):
    return [warning["params"] for warning in warnings if warning["code"] == code]


def test_a_refusal_has_the_users_own_values(server):
    path = f"/v1/pools/{server.pool([{'id': 'a', 'text': 'one', 'label': 'simulate'}])}"
    repeated = "id,text\nb,one\nb,two\n"
    refusals = [
        server.call("GET", "/v1/pools/nowhere", 404),
        server.call("POST", f"{path}/items/delete", 422, json={"ids": ["a", "x", "y"]}),
        server.call("PATCH", path, 422, json={"remove_classes": ["simulate"]}),
        server.call("POST", f"{path}/items", 422, content=repeated, headers={"Content-Type": "text/csv"}),
    ]
    assert {refusal["code"]: refusal["params"] for refusal in refusals} == {
        "pool_not_found": {"id": "nowhere"},
        "unknown_item": {"ids": ["x", "y"], "count": 2},
        "class_in_use": {"name": "simulate", "count": 1, "ids": []},
        "duplicate_id": {"id": "b", "places": ["Line 2", "Line 3"], "lines": [2, 3]},
    }


@pytest.mark.parametrize(
    ("method", "path", "body", "field", "kind"),
    [
        ("GET", "/v1/pools?limit=0", None, "query.limit", "greater_than_equal"),
        ("POST", "/v1/select", BLANK | {"size": 1, "sise": 1}, "sise", "extra_forbidden"),
        ("POST", "/v1/select", {"size": 1}, "items", "missing"),
    ],
)
def test_an_invalid_request_lists_its_faults(server, method, path, body, field, kind):
    refusal = server.call(method, path, 422, json=body)
    [fault] = refusal["params"]["faults"]
    assert (fault["field"], fault["type"]) == (field, kind)
    assert refusal["detail"] == f"{field}: {fault['message']}."


def test_a_pools_warning_keeps_its_params_in_the_pool_and_in_a_replay(each_server):
    request = {"json": BLANK, "headers": {"Idempotency-Key": "params"}}
    first, replayed = (each_server.call("POST", "/v1/pools", 201, **request) for _ in range(2))
    assert params_of(first["warnings"], "blank_texts") == [{"count": 1}]
    assert first == replayed == each_server.call("GET", f"/v1/pools/{first['id']}")


def test_a_jobs_warning_keeps_its_params(each_server):
    job = each_server.call("POST", "/v1/select", 202, json=BLANK | {"size": 1, "strategy": "random"})
    assert params_of(each_server.result(job["id"])["warnings"], "blank_texts") == [{"count": 1}]


def test_a_failed_jobs_error_keeps_its_params(api_alone, store):
    job_id = api_alone.start(api_alone.pool(BLANK["items"]), size=1)
    job, _ = running.claim(store, job_id, "worker", "host")
    running.record_error(store, job, InvalidError("too_big", "It is too big.", code="mine", sizes=(2, 7)))
    assert api_alone.job(job_id)["error"]["params"] == {"code": "mine", "sizes": [2, 7]}


def test_what_was_stored_without_params_opens_with_none(api_alone, store):
    request = {"json": BLANK, "headers": {"Idempotency-Key": "old"}}
    pool = api_alone.call("POST", "/v1/pools", 201, **request)
    path, job_id = f"/v1/pools/{pool['id']}", api_alone.start(pool["id"], size=1)
    old = {"code": "blank_texts", "detail": pool["warnings"][0]["detail"]}
    with store.write() as connection:
        connection.execute(update(schema.pools).values(warnings=[old]))
        connection.execute(update(schema.jobs).values(status="failed", error=old))
        connection.execute(update(schema.idempotency_keys).values(answer=pool | {"warnings": [old]}))

    opened = old | {"params": {}}
    assert api_alone.call("GET", path)["warnings"] == [opened]
    assert api_alone.call("POST", "/v1/pools", 201, **request)["warnings"] == [opened]
    assert api_alone.job(job_id)["error"] == opened
    # The same warning again replaces the old one.
    appended = api_alone.call("POST", f"{path}/items", json={"items": [{"text": ""}]})
    assert appended["warnings"] == [old | {"params": {"count": 1}}]
