"""Several workers on one job, and on one model."""

import json
from contextlib import ExitStack

import pytest

from tests.samples import HUB_NAME, QUICK, reviews
from tests.servers import ENTROPICK, Server, clean_environment, require, running, until


def test_machines_divide_the_scoring_and_train_a_model_once(server, postgres, encoder_folder, tmp_path):
    require("redis-server")
    batches = [reviews(40), *(reviews(520, labeled=False, prefix=prefix) for prefix in "abc")]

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
        assert counts["entropick_job_stage_seconds_count", "scoring", "scoring"] >= 4
        assert counts["entropick_job_stage_seconds_count", "embedding", "embedding"] == 4
        api.call("DELETE", f"/v1/pools/{pool_id}", 204)
        until(lambda: not list(tmp_path.glob("*/cache/*")))


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("two"), workers=2, ENTROPICK_SPLIT_ITEMS="100") as service:
        yield service


def subjobs_run(service, kind, stage):
    return service.metrics().get(("entropick_job_stage_seconds_count", *sorted((kind, stage))), 0)


def test_two_workers_on_sqlite_train_a_model_once(two_workers):
    pool_id = two_workers.pool(reviews(300) + reviews(5, labeled=False))
    job_ids = [two_workers.start(pool_id, size=n, model={"kind": "cnn"}) for n in (1, 2)]
    assert sorted(two_workers.result(job_id)["model"]["reused"] for job_id in job_ids) == [False, True]


def test_the_slow_models_of_a_pruning_are_trained_apart_with_the_same_result(server, two_workers):
    alone, spread = (each.select(each.pool(reviews(90)), size=20, model=QUICK) for each in (server, two_workers))
    assert subjobs_run(two_workers, "fold", "training") == 3
    assert alone["items"] == spread["items"]
    assert alone["model"] | {"id": None} == spread["model"] | {"id": None}


def test_a_completion_is_scored_apart_with_the_same_result(server, two_workers):
    def guesses(service):
        pool_id = service.pool(reviews(40) + reviews(520, labeled=False, prefix="a"))
        service.call("POST", f"/v1/pools/{pool_id}/items", json={"items": reviews(520, labeled=False, prefix="b")})
        service.result(job_id := service.start(pool_id, "completions"))
        file = service.http.get(f"/v1/pools/{pool_id}/export", params={"completion": job_id, "guess_open": True})
        return [(row["id"], row["label"], row.get("confidence")) for row in map(json.loads, file.iter_lines())]

    before = subjobs_run(two_workers, "scoring", "scoring")
    assert guesses(two_workers) == guesses(server)
    assert subjobs_run(two_workers, "scoring", "scoring") == before + 2
