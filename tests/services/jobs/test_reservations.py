from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from tests.endless import start_endless
from tests.samples import QUICK, codes, refusal, reviews, texts
from tests.servers import Server, require, until


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_twenty_reserving_requests_at_once_get_disjoint_picks(request, tmp_path, database):
    variables = (
        {"ENTROPICK_DATABASE_URL": request.getfixturevalue("postgres").new_database()}
        if database == "postgresql"
        else {}
    )
    with Server(tmp_path, workers=3, **variables) as server, ThreadPoolExecutor(20) as threads:
        pool_id = server.pool(reviews(20) + reviews(120, labeled=False))
        batches = list(threads.map(lambda _: server.select(pool_id, size=5, reserve_seconds=3600)["ids"], range(20)))
    assert len({item_id for batch in batches for item_id in batch}) == 100


def test_a_hold_runs_out_and_a_skip_does_not(each_server):
    pool_id = each_server.pool(texts("a", "b", "c"))
    each_server.call("PUT", f"/v1/pools/{pool_id}/labels", json={"labels": [{"id": "x0", "skip": True}]})
    each_server.select(pool_id, size=1, reserve_seconds=3600, exclude=["x2"])
    assert each_server.select(pool_id, size=3, reserve_seconds=1)["ids"] == ["x2"]
    result = until(lambda: (result := each_server.select(pool_id, size=3))["ids"] and result)
    assert result["ids"] == ["x2"] and "fewer_than_requested" in codes(result)
    assert each_server.items(pool_id)[0]["split"] == "skipped"
    assert "skip" in refusal(each_server.http.put(f"/v1/pools/{pool_id}/labels", json={"labels": [{"id": "x0"}]}))


def test_an_annotator_gets_their_open_batch_back_until_they_release_it(each_server):
    server, pool_id = each_server, each_server.pool(reviews(10) + reviews(30, labeled=False))
    first = server.select(pool_id, size=10, annotator="ann")["ids"]
    assert not set(first) & set(server.select(pool_id, size=10, annotator="bob")["ids"])
    server.label(pool_id, {first[0]: "pos"}, annotator="ann")
    server.skip(pool_id, first[1], annotator="ann")
    job_id = server.start(pool_id, size=10, annotator="ann")
    again = server.result(job_id)["ids"]
    assert again[:8] == first[2:] and len(set(again) - set(first)) == 2

    assert len(server.select(pool_id, size=99)["ids"]) == 8
    released = server.call("POST", f"/v1/jobs/{job_id}/release")["result"]
    assert datetime.fromisoformat(released["reserved_until"]) <= datetime.now(UTC)
    assert set(again) <= set(server.select(pool_id, size=99)["ids"])


def test_overlap_comes_from_what_one_other_person_answered(server):
    pool_id = server.pool(reviews(10) + reviews(30, labeled=False))
    server.label(pool_id, {f"u{n}": "pos" for n in range(6)}, annotator="ann")
    server.label(pool_id, {"u0": "neg", "u6": "neg"}, annotator="bob")
    server.label(pool_id, {"u1": "pos"}, annotator="cat")
    server.skip(pool_id, "u2", annotator="bob")
    result = server.select(pool_id, size=10, annotator="bob", overlap=0.5)
    assert {f"u{n}" for n in range(7)} & set(result["ids"]) == {"u3", "u4", "u5"}
    assert len(result["ids"]) == 10 and "less_overlap" in codes(result)
    assert server.select(pool_id, size=1, annotator="cat", overlap=1)["ids"] == ["u6"]
    assert "annotator" in refusal(server.http.post(f"/v1/pools/{pool_id}/selections", json={"size": 1, "overlap": 1}))


@pytest.mark.parametrize("request_of_b", [{}, {"reserve_seconds": 3600}])
def test_a_queued_selection_leaves_out_a_batch_that_was_labeled_meanwhile(server, request_of_b):
    pool_id = server.pool(reviews(10) + reviews(60, labeled=False))
    job_of_a = server.start(pool_id, size=20, reserve_seconds=3600)
    batch = server.result(job_of_a)["ids"]
    blocker, job_of_b = start_endless(server), server.start(pool_id, size=20, **request_of_b)
    server.label(pool_id, dict.fromkeys(batch, "pos"))
    server.call("POST", f"/v1/jobs/{job_of_a}/release")
    server.call("POST", f"/v1/jobs/{blocker}/cancel")
    assert len(set(server.result(job_of_b)["ids"]) - set(batch)) == 20


def test_eight_annotators_on_two_apis_lose_no_answer_and_wait_for_no_frozen_worker(postgres, tmp_path):
    require("redis-server")
    shared = {"ENTROPICK_DATABASE_URL": postgres.new_database(), "ENTROPICK_WORKER_SILENCE_SECONDS": "3600"}
    with Server(tmp_path / "one", 2, **shared) as first:
        shared["ENTROPICK_REDIS_URL"] = (tmp_path / "one/redis.url").read_text()
        with Server(tmp_path / "two", 0, **shared) as second, ThreadPoolExecutor(8) as threads:
            pool_id = first.pool(reviews(20) + reviews(300, labeled=False))

            def annotate(number):
                server, answered = (first, second)[number % 2], []
                for _ in range(4):
                    ids = server.select(pool_id, size=5, annotator=number, reserve_seconds=3600)["ids"]
                    server.label(pool_id, dict.fromkeys(ids, "pos"), annotator=number)
                    answered += [(item_id, str(number)) for item_id in ids]
                return answered

            answered = [answer for answers in threads.map(annotate, range(8)) for answer in answers]
            items = first.items(pool_id)
            stored = [
                (item["id"], said["annotator"]) for item in items for said in item["annotations"] if said["annotator"]
            ]
            assert sorted(stored) == sorted(answered) and len(dict(stored)) == 160

        request = {"size": 5, "reserve_seconds": 3600, "model": QUICK | {"epochs": 60}}
        frozen_job = first.start(pool_id, **request)
        until(lambda: first.job(frozen_job)["progress"]["stage"] == "training")
        children = [child for worker in first.children_named("worker") for child in worker.children()]
        frozen = max(children, key=lambda child: child.cpu_percent(0.2))
        frozen.suspend()
        try:
            assert len(first.select(pool_id, **request)["ids"]) == 5
        finally:
            frozen.resume()
