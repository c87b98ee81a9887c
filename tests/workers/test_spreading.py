"""Several workers on one job, and on one model."""

from contextlib import ExitStack

from tests.samples import HUB_NAME, reviews
from tests.servers import ENTROPICK, Server, clean_environment, require, running, until


def test_machines_divide_the_scoring_and_train_a_model_once(server, postgres, encoder_folder, tmp_path):
    require("redis-server")
    batches = [reviews(40), *(reviews(70, labeled=False, prefix=prefix) for prefix in "abc")]

    def pool_in_batches(service):
        pool_id = service.pool(batches[0])
        for batch in batches[1:]:
            service.call("POST", f"/v1/pools/{pool_id}/items", json={"items": batch})
        return pool_id

    shared = {
        "ENTROPICK_DATABASE_URL": postgres.new_database(),
        "ENTROPICK_SPLIT_ITEMS": "100",
        "ENTROPICK_ENCODERS": HUB_NAME,
    }
    with ExitStack() as stack:
        api = stack.enter_context(Server(tmp_path / "api", 0, **shared))
        shared["ENTROPICK_REDIS_URL"] = (tmp_path / "api/redis.url").read_text()
        for name in ("one", "two"):
            stack.enter_context(
                running([ENTROPICK, "worker", f"--data-dir={tmp_path / name}"], env=clean_environment(**shared))
            )
        other_api = stack.enter_context(Server(tmp_path / "other", 0, **shared))
        until(lambda: api.http.get("/readyz").json().get("workers") == 2)

        pool_id = pool_in_batches(api)
        for model in ({"kind": "cnn"}, {"kind": "linear"}):
            request = {"size": 210, "strategy": "max_entropy", "model": model}
            results = [api.result(job_id) for job_id in [each.start(pool_id, **request) for each in (api, other_api)]]
            assert sorted(result["model"]["reused"] for result in results) == [False, True]
            assert (
                results[0]["items"] == results[1]["items"] == server.select(pool_in_batches(server), **request)["items"]
            )
        assert len(api.select(pool_id, size=5, model={"kind": "encoder"})["ids"]) == 5

        counts = other_api.metrics()
        assert counts["entropick_job_stage_seconds_count", "selection", "training"] == 3
        assert counts["entropick_job_stage_seconds_count", "scoring", "scoring"] >= 6
        assert counts["entropick_job_stage_seconds_count", "embedding", "embedding"] == 4
        api.call("DELETE", f"/v1/pools/{pool_id}", 204)
        until(lambda: not list(tmp_path.glob("*/cache/*")))


def test_two_workers_on_sqlite_train_a_model_once(tmp_path):
    with Server(tmp_path, workers=2) as server:
        pool_id = server.pool(reviews(300) + reviews(5, labeled=False))
        results = [
            server.result(job_id) for job_id in [server.start(pool_id, size=n, model={"kind": "cnn"}) for n in (1, 2)]
        ]
    assert sorted(result["model"]["reused"] for result in results) == [False, True]
