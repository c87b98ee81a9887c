from datetime import UTC, datetime

import pytest

from tests.endless import start_endless
from tests.samples import codes, refusal, reviews, texts
from tests.servers import until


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
