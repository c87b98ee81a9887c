import json
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.endless import ITEMS, start_endless
from tests.samples import refusal, reviews
from tests.servers import require, until


def test_serve_replaces_a_dead_worker_and_redis_and_the_job_runs_again(server):
    require("redis-server")
    job_id = start_endless(server)
    started, waiting = server.job(job_id)["started_at"], server.start(server.pool(ITEMS), size=1)
    victims = server.descendants()
    for number in (signal.SIGSTOP, signal.SIGKILL):  # all at once, so that none can report another's death
        for process in victims:
            process.send_signal(number)
    assert len(server.result(waiting)["ids"]) == 1
    until(lambda: server.job(job_id)["started_at"] != started)
    assert server.call("POST", f"/v1/jobs/{job_id}/cancel")["status"] == "cancelled"


def test_a_job_that_is_stopped_again_and_again_in_mid_step_runs_again(server):
    job_id = start_endless(server)
    [worker] = server.children_named("worker")
    for _ in range(6):
        started = server.job(job_id)["started_at"]
        worker.children()[0].terminate()
        until(lambda started=started: (job := server.job(job_id))["error"] or job["started_at"] != started)
        assert server.job(job_id)["error"] is None
        until(lambda: server.job(job_id)["progress"]["stage"] == "training")
    assert server.call("POST", f"/v1/jobs/{job_id}/cancel")["status"] == "cancelled"


def test_a_database_that_is_away_gives_503_and_then_all_goes_on(postgres_server, postgres):
    server, pool_id = postgres_server, postgres_server.pool(ITEMS)
    pool = server.label(pool_id, {"u0": "pos"})
    running, queued = start_endless(server), server.start(pool_id, size=2)
    postgres.stop()
    try:
        for method, path in [("GET", "/readyz"), ("GET", f"/v1/jobs/{queued}?wait=5"), ("POST", "/v1/pools")]:
            response = server.http.request(method, path, json={"items": ITEMS})
            assert "database" in refusal(response, 503) and response.headers["retry-after"]
        assert server.call("GET", "/healthz")
    finally:
        postgres.start()
    assert server.call("GET", f"/v1/pools/{pool_id}") == pool
    assert server.call("POST", f"/v1/jobs/{running}/cancel")["status"] == "cancelled"
    assert len(server.result(queued)["ids"]) == 2


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_is_a_clear_error_and_leaves_no_half_pool(api_alone):
    server, pool_id = api_alone, api_alone.pool(ITEMS)
    before = server.call("GET", "/v1/pools")
    # The first fills the database. The second is so large that the upload's own file fills up before that.
    bodies = ["text\n" + "".join(f"{f'text {n} ' * repeats}\n" for n in range(80_000)) for repeats in (1, 40)]
    api = psutil.Process(server.process.pid)
    usual = api.rlimit(resource.RLIMIT_FSIZE)
    api.rlimit(resource.RLIMIT_FSIZE, (2 * 2**20, usual[1]))
    for body in bodies:
        for path in ("/v1/pools", f"/v1/pools/{pool_id}/items"):
            assert "disk is full" in refusal(server.http.post(path, content=body), 507)
        assert server.call("GET", "/v1/pools") == before
    api.rlimit(resource.RLIMIT_FSIZE, usual)
    assert server.call("POST", f"/v1/pools/{pool_id}/items", content=bodies[0])["counts"]["items"] == 80_220


@pytest.mark.parametrize(("route", "body"), [("items", {"items": ["one", "two"]}), ("selections", {"size": 1})])
def test_concurrent_repeats_of_a_post_take_effect_once(each_server, route, body):
    pool_id = each_server.pool(reviews(4, labeled=False))

    def post(_):
        headers = {"Idempotency-Key": pool_id}
        return each_server.http.post(f"/v1/pools/{pool_id}/{route}", content=json.dumps(body), headers=headers)

    with ThreadPoolExecutor(12) as threads:
        assert len({answer.raise_for_status().json()["id"] for answer in threads.map(post, range(12))}) == 1
    jobs = each_server.call("GET", f"/v1/jobs?pool_id={pool_id}")["jobs"]
    assert (len(each_server.items(pool_id)), len(jobs)) == ((6, 0) if route == "items" else (4, 1))
