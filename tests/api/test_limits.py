"""Each limit, set low: a request at it is served, and one just above it is refused by name."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from entropick.services.limits import REFUSALS, Limits
from tests.files import as_parquet, workbook
from tests.samples import ROOT, refusal, reviews, texts
from tests.servers import HANG_SECONDS, Server, until

LIMITS = {
    "max_body_bytes": 60_000,
    "max_json_bytes": 30_000,
    "max_json_values": 1000,
    "max_zip_files": 50,
    "max_items": 100,
    "max_text_chars": 500,
    "max_nesting": 3,
    "max_classes": 4,
    "max_label_sets": 3,
    "max_model_bytes": 60_000_000,
    "max_score_bytes": 50_000,
    "max_trials": 8,
    "max_queued_jobs": 3,
    "max_waiting": 2,
}


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    variables = {f"ENTROPICK_{name.upper()}": str(value) for name, value in LIMITS.items()}
    with Server(tmp_path_factory.mktemp("limits"), workers=0, **variables) as running:
        yield running


@pytest.fixture
def server(limited):
    yield limited
    for pool in limited.call("GET", "/v1/pools")["pools"]:
        limited.call("DELETE", f"/v1/pools/{pool['id']}", 204)


def assert_refused(response, name, status):
    assert f"ENTROPICK_{name.upper()} is {LIMITS[name]}" in refusal(response, status)


def nested(depth):
    return {"a": nested(depth - 1) if depth > 1 else 1}


UPLOADS = {
    "max_body_bytes": (413, lambda size: "text\na".ljust(size, "\n")),
    "max_json_bytes": (413, lambda size: '[{"text": "a"}'.ljust(size - 1) + "]"),
    "max_json_values": (413, lambda count: json.dumps([{"text": "a", "numbers": [0] * (count - 1)}])),
    "max_items": (413, lambda count: "text\n" + "a\n" * count),
    "max_text_chars": (422, lambda length: "text\n" + "é" * length),
    "max_nesting": (422, lambda depth: json.dumps([{"text": "a", "meta": nested(depth)}])),
    "max_classes": (422, lambda count: "text,label\n" + "".join(f"a,{n}\n" for n in range(count))),
}


def test_the_lists_of_classes_are_limited(server):
    pool_id = server.pool([{"text": "a", "label": list("abc"[:count])} for count in range(3)], multi_label=True)
    response = server.http.put(f"/v1/pools/{pool_id}/labels", json={"labels": [{"id": "0", "label": ["b"]}]})
    assert_refused(response, "max_label_sets", 422)


def test_every_limit_has_a_refusal_a_test_and_a_line_in_the_manual():
    manual = (ROOT / "docs/reference/operating.md").read_text()
    assert LIMITS.keys() == REFUSALS.keys() == Limits.model_fields.keys()
    assert [name for name in LIMITS if f"ENTROPICK_{name.upper()}" not in manual] == []


@pytest.mark.parametrize("name", UPLOADS)
def test_an_upload_is_held_to_each_limit_however_it_comes(server, name):
    status, make = UPLOADS[name]
    pool = server.call("POST", "/v1/pools", 201, content=make(LIMITS[name]))
    above = make(LIMITS[name] + 1).encode()
    for content in (above, iter([above]), gzip.compress(above)):
        assert_refused(server.http.post("/v1/pools", content=content), name, status)
    assert_refused(server.http.post(f"/v1/pools/{pool['id']}/items", files={"file": ("p", above)}), name, status)
    assert server.call("GET", "/v1/pools")["pools"] == [pool]


def test_what_a_file_holds_once_counts_as_often_as_it_is_stored(server):
    lines = [("a", "b" * 20_000)] * 4
    long_name = f"text,{'n' * 20_000}\n" + "a,b\n" * 4
    for data in (workbook(S=[("text", "notes"), *lines]), as_parquet(lines, ("text", "notes")), long_name):
        assert len(data) < LIMITS["max_body_bytes"]
        assert_refused(server.http.post("/v1/pools", content=data), "max_body_bytes", 413)


def test_the_other_ways_into_a_pool_are_held_too(server):
    pool_id = server.pool(texts(*"abcde"))
    labels = [{"id": f"x{number}", "label": number} for number in range(5)]
    assert_refused(server.http.put(f"/v1/pools/{pool_id}/labels", json={"labels": labels}), "max_classes", 422)
    assert_refused(server.http.post("/v1/pools", json={"items": [], "classes": list("abcde")}), "max_classes", 422)
    assert_refused(server.http.post("/v1/select", json={"items": texts("a" * 501), "size": 1}), "max_text_chars", 422)
    assert_refused(server.http.post("/v1/select", json={"items": texts("a" * 30_000)}), "max_json_bytes", 413)


@pytest.mark.parametrize(
    ("name", "kind", "served", "refused"),
    [
        (
            "max_model_bytes",
            "selections",
            {"size": 1, "model": {"kind": "cnn"}},
            {"model": {"kind": "cnn", "filters": 99}},
        ),
        ("max_model_bytes", "audits", {"size": 1, "model": {"kind": "cnn"}}, {"model": {"kind": "cnn", "filters": 99}}),
        ("max_model_bytes", "evaluations", {"sizes": [4], "repeats": 1}, {"successor": {"hidden_units": 1000}}),
        ("max_score_bytes", "selections", {"size": 10}, {"size": 20}),
        ("max_trials", "evaluations", {"strategies": ["auto"], "sizes": [4, 8], "repeats": 2}, {"repeats": 3}),
        ("max_trials", "selections", {"size": 4, "evaluate": True, "repeats": 4}, {"repeats": 5}),
    ],
)
def test_a_job_that_is_too_large_is_never_queued(server, name, kind, served, refused):
    splits = ("train", "validation", "candidate")
    pool_id = server.pool([item for split in splits for item in reviews(20, prefix=split, split=split)])
    assert_refused(server.http.post(f"/v1/pools/{pool_id}/{kind}", json=served | refused), name, 422)
    assert [server.start(pool_id, kind, **served)] == [job["id"] for job in server.call("GET", "/v1/jobs")["jobs"]]


def test_a_full_queue_refuses_until_there_is_room(server):
    pool_id = server.pool(texts("a"))
    queued = [server.start(pool_id, size=1) for _ in range(3)]
    response = server.http.post(f"/v1/pools/{pool_id}/selections", json={"size": 1})
    assert_refused(response, "max_queued_jobs", 429)
    assert response.headers["retry-after"]
    server.call("POST", f"/v1/jobs/{queued[0]}/cancel")
    assert server.start(pool_id, size=1)


def test_waiting_requests_are_counted_and_others_go_on(server):
    pool_id = server.pool(texts("a"))
    job_id = server.start(pool_id, size=1)
    with ThreadPoolExecutor(3) as threads:
        waits = [threads.submit(server.http.get, f"/v1/jobs/{job_id}?wait={HANG_SECONDS}") for _ in range(3)]
        until(lambda: any(wait.done() for wait in waits))
        assert_refused(server.http.get(f"/v1/jobs/{job_id}/events"), "max_waiting", 429)
        assert_refused(server.http.post(f"/v1/pools/{pool_id}/selections?wait=1", json={"size": 1}), "max_waiting", 429)
        assert [job["id"] for job in server.call("GET", "/v1/jobs")["jobs"]] == [job_id]
        server.call("POST", f"/v1/jobs/{job_id}/cancel")
    assert sorted(wait.result().status_code for wait in waits) == [200, 200, 429]
    assert server.job(job_id, wait=1)["status"] == "cancelled"
