"""Nobody waits for someone else's work, and what a round leaves behind stays small."""

import asyncio

import httpx2
import pytest
from sqlalchemy import select
from starlette.responses import Response

from entropick.api.turns import TURNS, TakingTurns
from entropick.services.store import schema
from entropick.services.store.contents import pools
from tests.endless import ITEMS, start_endless
from tests.samples import refusal, reviews, true_class
from tests.server_store import store_of
from tests.servers import HANG_SECONDS, Server


def test_a_batch_comes_while_a_long_job_has_the_worker(tmp_path):
    with Server(tmp_path, ENTROPICK_QUICK_WORKERS="1") as server:
        endless = start_endless(server)
        queued = server.start(server.pool(ITEMS), size=1, model={"kind": "cnn"})
        assert len(server.select(server.pool(ITEMS), size=5)["ids"]) == 5
        assert [server.job(job_id)["status"] for job_id in (endless, queued)] == ["running", "queued"]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_frozen_write_costs_a_label_a_bounded_wait_and_says_why(database, tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if database == "postgresql" else ""
    with Server(tmp_path, 0, ENTROPICK_DATABASE_URL=url, ENTROPICK_WRITE_WAIT_SECONDS="0.5") as server:
        pool_id, label = server.pool(ITEMS), {"labels": [{"id": "u0", "label": "pos"}]}
        with store_of(server) as store, pools.editing(store, pool_id):
            response = server.http.put(f"/v1/pools/{pool_id}/labels", json=label)
            assert server.items(pool_id, id="u0")[0]["label"] is None
        assert "held the database for over 0.5 s" in refusal(response, 503)
        assert response.json()["code"] == "database_busy"
        server.call("PUT", f"/v1/pools/{pool_id}/labels", json=label)


def test_requests_that_hang_give_their_turns_to_the_next():
    async def run():
        answered = asyncio.Event()

        async def app(scope, receive, send):
            await answered.wait() if scope["path"] == "/hangs" else answered.set()
            await Response()(scope, receive, send)

        transport = httpx2.ASGITransport(TakingTurns(app))
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as http:
            return await asyncio.wait_for(
                asyncio.gather(*map(http.get, ["/hangs"] * (TURNS + 1) + ["/"])), HANG_SECONDS
            )

    assert {response.status_code for response in asyncio.run(run())} == {200}


def test_a_pool_of_tiny_appends_gives_the_same_picks_from_as_few_cache_files(server):
    items = reviews(20) + reviews(60, labeled=False)
    at_once, appended = server.pool(items), server.pool(items[:1])
    for item in items[1:]:
        server.call("POST", f"/v1/pools/{appended}/items", json={"items": [item]})
    assert server.select(at_once, size=10)["items"] == server.select(appended, size=10)["items"]
    assert len({len(list((server.data_dir / "cache" / pool_id).iterdir())) for pool_id in (at_once, appended)}) == 1


def test_of_many_copies_of_a_template_one_is_picked_beside_all_other_texts(server):
    template = "your order {} has left our warehouse and should be with you in three to five working days thank you so "
    copies = [{"id": f"c{n}", "text": template.format(n) + "much for shopping with us today"} for n in range(2000)]
    others = [{"id": f"o{n}", "text": text} for n, text in enumerate(["great cast", "awful plot", "a walrus sang"])]
    ids = server.select(server.pool(reviews(20) + copies + others), size=4)["ids"]
    assert sorted(item_id[0] for item_id in ids) == ["c", "o", "o", "o"]


def test_rounds_keep_their_figures_and_drop_what_nobody_can_ask_for(server):
    items = reviews(40) + reviews(300, labeled=False)
    pool_id, texts = server.pool(items), {item["id"]: item["text"] for item in items}
    for _ in range(5):
        ids = server.select(pool_id, size=40)["ids"]
        server.label(pool_id, {item_id: true_class(texts[item_id]) for item_id in ids})
    rounds = server.call("GET", f"/v1/pools/{pool_id}/rounds")["rounds"]
    assert [each["labels"] for each in rounds] == [40, 80, 120, 160, 200]
    with store_of(server) as store, store.read() as connection:
        key = pools.get(connection, pool_id).key
        probes = connection.execute(select(schema.rounds.c.probe).filter_by(pool_key=key)).scalars().all()
        kept = connection.execute(select(*schema.jobs.c["request", "checkpoint"]).filter_by(pool_key=key)).all()
    assert sum(map(bool, probes)) == 2
    assert kept == [({}, None)] * 5
