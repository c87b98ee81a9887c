import rq
from redis import Redis
from sqlalchemy import update

from entropick.services.store.schema import jobs
from tests.endless import ITEMS, start_endless
from tests.samples import ENDLESS, QUICK, refusal, reviews
from tests.server_store import store_of
from tests.servers import ENTROPICK, HANG_SECONDS, Server, require, running, until


def test_a_job_is_accepted_followed_and_listed(each_server):
    pool_id = each_server.pool(ITEMS)
    response = each_server.http.post(f"/v1/pools/{pool_id}/selections", json={"size": 1, "model": QUICK})
    assert response.status_code == 202
    job = each_server.call("GET", response.headers["location"], params={"wait": HANG_SECONDS})
    assert (job["kind"], job["status"], job["progress"]["fraction"], job["error"]) == (
        "selection",
        "succeeded",
        1,
        None,
    )
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert [listed["id"] for listed in each_server.call("GET", f"/v1/jobs?pool_id={pool_id}")["jobs"]] == [job["id"]]
    assert each_server.call("GET", f"/v1/jobs?pool_id={pool_id}&status=failed")["jobs"] == []
    assert each_server.call("POST", f"/v1/jobs/{job['id']}/cancel") == job
    assert "300" in refusal(each_server.http.get(f"/v1/jobs/{job['id']}?wait=301"))


def test_training_shows_progress_blocks_nothing_and_can_be_cancelled(each_server):
    job_id = start_endless(each_server)
    fraction = each_server.job(job_id)["progress"]["fraction"]
    until(lambda: each_server.job(job_id)["progress"]["fraction"] > fraction)
    assert each_server.http.get("/healthz").status_code == 200
    assert refusal(each_server.http.get(f"/v1/jobs/{job_id}/export"), 409)

    pool_id = each_server.pool(ITEMS)
    queued = each_server.call("POST", f"/v1/pools/{pool_id}/selections?wait=0.1", 202, json={"size": 1})
    assert queued["status"] == "queued"
    for cancelled in (queued["id"], job_id):
        assert each_server.call("POST", f"/v1/jobs/{cancelled}/cancel")["status"] == "cancelled"
    assert len(each_server.select(pool_id, size=1, strategy="random")["ids"]) == 1
    assert [each_server.job(i)["status"] for i in (queued["id"], job_id)] == ["cancelled"] * 2


def test_a_job_reads_its_own_version_while_the_pool_moves_on(each_server):
    request = {"size": 20, "strategy": "max_entropy", "model": QUICK}
    undisturbed = each_server.select(each_server.pool(ITEMS), **request)
    blocker, pool_id = start_endless(each_server), each_server.pool(ITEMS)
    job_id = each_server.start(pool_id, **request)
    each_server.label(pool_id, {"u0": "new", "l0": None, "l1": "pos"})
    each_server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": reviews(9, labeled=False, prefix="n")})
    each_server.call("POST", f"/v1/jobs/{blocker}/cancel")
    result = each_server.result(job_id)
    assert (result["pool_version"], result["items"]) == (1, undisturbed["items"])


def test_deleting_a_pool_stops_its_job(server):
    server.call("DELETE", f"/v1/pools/{server.job(start_endless(server))['pool_id']}", 204)
    assert len(server.select(server.pool(ITEMS), size=1, strategy="random")["ids"]) == 1


def test_a_job_whose_process_keeps_dying_fails_with_the_reason(server):
    job_id = start_endless(server)
    [worker] = server.children_named("worker")
    for _ in range(3):
        until(lambda: server.job(job_id)["progress"]["stage"] == "training")
        started = server.job(job_id)["started_at"]
        worker.children()[0].kill()
        until(lambda started=started: (job := server.job(job_id))["error"] or job["started_at"] != started)
    error = server.job(job_id)["error"]
    assert error["code"] == "worker_died" and "signal 9" in error["detail"]


def test_a_job_past_the_operators_limit_says_so(tmp_path):
    with Server(tmp_path, ENTROPICK_JOB_TIMEOUT_SECONDS="1") as server:
        job = server.ended(server.start(server.pool(ITEMS), size=1, model=ENDLESS))
    assert (job["status"], job["error"]["code"]) == ("failed", "timeout")
    assert "ENTROPICK_JOB_TIMEOUT_SECONDS" in job["error"]["detail"]


def test_redis_holds_only_ids_and_neither_limits_a_job_nor_keeps_its_result(api_alone):
    require("redis-server")
    server, redis = api_alone, Redis.from_url((api_alone.data_dir / "redis.url").read_text())
    assert "worker" in refusal(server.http.get("/readyz"), 503)
    job_id = server.start(server.pool(ITEMS), size=1, strategy="random")
    queue = rq.Queue("entropick", connection=redis, serializer="json")
    [delivery] = queue.get_jobs()
    assert (list(delivery.args), delivery.kwargs, delivery.ttl) == ([job_id], {}, None)
    assert delivery.timeout >= 24 * 3600

    redis.flushall()
    with running([ENTROPICK, "worker", f"--data-dir={server.data_dir}"], env=server.environment):
        ids = server.result(job_id)["ids"]
        assert server.call("GET", "/readyz") == {
            "status": "ready",
            "database": "sqlite",
            "queue": "redis",
            "workers": 1,
            "quick_workers": 0,
        }

    redis.flushall()
    with store_of(server) as store, store.write() as connection:
        times = ("created_at", "touched_at", "started_at", "finished_at")
        connection.execute(update(jobs).values({name: jobs.c[name] - 2 * 24 * 3600 for name in times}))
    assert server.result(job_id)["ids"] == ids


def test_a_repeat_with_a_longer_wait_is_the_same_job(server):
    request = {"json": {"items": ITEMS, "size": 1, "strategy": "random"}, "headers": {"Idempotency-Key": "job"}}
    assert (
        server.call("POST", "/v1/select", 202, **request)["id"]
        == server.call("POST", f"/v1/select?wait={HANG_SECONDS}", **request)["id"]
    )
