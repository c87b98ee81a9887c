from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.samples import codes, refusal, reviews, texts
from tests.servers import Server, until


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_twenty_reserving_requests_at_once_get_disjoint_picks(request, tmp_path, database):
    variables = (
        {"ENTROPICK_DATABASE_URL": request.getfixturevalue("postgres").new_database()}
        if database == "postgresql"
        else {}
    )
    with Server(tmp_path, workers=3, **variables) as server, ThreadPoolExecutor(20) as threads:
        pool_id = server.pool(reviews(20) + reviews(120, labeled=False))
        batches = list(threads.map(lambda _: server.select(pool_id, size=5, reserve_seconds=600)["ids"], range(20)))
    assert len({item_id for batch in batches for item_id in batch}) == 100


def test_a_hold_runs_out_and_a_skip_does_not(each_server):
    pool_id = each_server.pool(texts("a", "b", "c"))
    each_server.call("PUT", f"/v1/pools/{pool_id}/labels", json={"labels": [{"id": "x0", "skip": True}]})
    each_server.select(pool_id, size=1, reserve_seconds=600, exclude=["x2"])
    assert each_server.select(pool_id, size=3, reserve_seconds=1)["ids"] == ["x2"]
    result = until(lambda: (result := each_server.select(pool_id, size=3))["ids"] and result)
    assert result["ids"] == ["x2"] and "fewer_than_requested" in codes(result)
    assert each_server.items(pool_id)[0]["split"] == "skipped"
    assert "skip" in refusal(each_server.http.put(f"/v1/pools/{pool_id}/labels", json={"labels": [{"id": "x0"}]}))
