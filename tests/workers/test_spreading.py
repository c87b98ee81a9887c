"""Several workers on one job, on one model, and on one pool."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from tests.samples import HUB_NAME, QUICK, reviews
from tests.servers import ENTROPICK, Server, clean_environment, require, running, until

LINEAR = {"kind": "linear"}
# A cold worker is silent while it loads torch. On a busy machine, another would then take over its training.
SETTINGS = {"ENTROPICK_WARM_UP": "true", "ENTROPICK_SPLIT_ITEMS": "500"}


class Machines(NamedTuple):
    apis: tuple[Server, Server]
    workers: list[psutil.Process]
    folder: Path


@pytest.fixture(scope="module")
def machines(tmp_path_factory, postgres, encoder_folder):
    """Two APIs and two workers that share PostgreSQL and Redis, but no folder. No worker is given up for dead."""
    require("redis-server")
    folder = tmp_path_factory.mktemp("machines")
    shared = SETTINGS | {
        "ENTROPICK_DATABASE_URL": postgres.new_database(),
        "ENTROPICK_ENCODERS": HUB_NAME,
        "ENTROPICK_WORKER_SILENCE_SECONDS": "3600",
    }
    with ExitStack() as stack:
        api = stack.enter_context(Server(folder / "api", 0, **shared))
        shared["ENTROPICK_REDIS_URL"] = (folder / "api/redis.url").read_text()
        commands = [[ENTROPICK, "worker", f"--data-dir={folder / name}"] for name in ("one", "two")]
        workers = [stack.enter_context(running(command, env=clean_environment(**shared))) for command in commands]
        other_api = stack.enter_context(Server(folder / "other", 0, **shared))
        until(lambda: api.http.get("/readyz").json().get("workers") == 2)
        yield Machines((api, other_api), [psutil.Process(worker.pid) for worker in workers], folder)


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("two"), workers=2, **SETTINGS) as service:
        yield service


def subjobs_run(service, kind, stage):
    return service.metrics().get(("entropick_job_stage_seconds_count", *sorted((kind, stage))), 0)


def test_machines_divide_the_scoring_and_train_a_model_once(server, machines):
    api, other_api = machines.apis
    batches = [reviews(40), *(reviews(520, labeled=False, prefix=prefix) for prefix in "abc")]
    stages = [("selection", "training"), ("scoring", "scoring"), ("embedding", "embedding")]
    before = {stage: subjobs_run(other_api, *stage) for stage in stages}

    def pool_in_batches(service):
        pool_id = service.pool(batches[0])
        for batch in batches[1:]:
            service.call("POST", f"/v1/pools/{pool_id}/items", json={"items": batch})
        return pool_id

    pool_id = pool_in_batches(api)
    for model in (QUICK, LINEAR):
        request = {"size": 210, "strategy": "max_entropy", "model": model}
        results = [api.result(job_id) for job_id in [each.start(pool_id, **request) for each in machines.apis]]
        assert sorted(result["model"]["reused"] for result in results) == [False, True]
        assert results[0]["items"] == results[1]["items"] == server.select(pool_in_batches(server), **request)["items"]
    assert len(api.select(pool_id, size=5, model={"kind": "encoder"})["ids"]) == 5

    trainings, scorings, embeddings = (subjobs_run(other_api, *stage) - before[stage] for stage in stages)
    assert trainings == 3 and scorings >= 4 and embeddings == len(batches)
    assert list(machines.folder.glob(f"*/cache/{pool_id}"))
    api.call("DELETE", f"/v1/pools/{pool_id}", 204)
    until(lambda: not list(machines.folder.glob(f"*/cache/{pool_id}")))


def test_eight_annotators_on_two_apis_lose_no_answer(machines):
    first = machines.apis[0]
    pool_id = first.pool(reviews(20) + reviews(300, labeled=False))

    def annotate(number):
        server, answered = machines.apis[number % 2], []
        for _ in range(3):
            ids = server.select(pool_id, size=5, annotator=number, reserve_seconds=3600, model=LINEAR)["ids"]
            server.label(pool_id, dict.fromkeys(ids, "pos"), annotator=number)
            answered += [(item_id, str(number)) for item_id in ids]
        return answered

    with ThreadPoolExecutor(8) as threads:
        answered = [answer for answers in threads.map(annotate, range(8)) for answer in answers]
    items = first.items(pool_id)
    stored = [(item["id"], said["annotator"]) for item in items for said in item["annotations"] if said["annotator"]]
    assert sorted(stored) == sorted(answered) and len(dict(stored)) == 120


def test_nobody_waits_for_a_frozen_worker(machines):
    api = machines.apis[0]
    pool_id = api.pool(reviews(20) + reviews(300, labeled=False))
    # The training must outlast the search for the process that does it.
    request = {"size": 5, "reserve_seconds": 3600, "model": QUICK | {"epochs": 500, "batch_size": 10}}
    frozen_job = api.start(pool_id, **request)
    until(lambda: api.job(frozen_job)["progress"]["stage"] == "training")
    children = [child for worker in machines.workers for child in worker.children()]
    frozen = max(children, key=lambda child: child.cpu_percent(0.2))
    frozen.suspend()
    try:
        assert len(api.select(pool_id, **request)["ids"]) == 5
    finally:
        frozen.resume()
    api.call("DELETE", f"/v1/pools/{pool_id}", 204)


@pytest.mark.parametrize("database", ["postgresql", "sqlite"])
def test_twenty_reserving_requests_at_once_get_disjoint_picks(request, database):
    is_sqlite = database == "sqlite"
    server = request.getfixturevalue("two_workers") if is_sqlite else request.getfixturevalue("machines").apis[0]
    pool_id = server.pool(reviews(20) + reviews(120, labeled=False))
    body = {"size": 5, "reserve_seconds": 3600, "model": LINEAR}
    with ThreadPoolExecutor(20) as threads:
        batches = list(threads.map(lambda _: server.select(pool_id, **body)["ids"], range(20)))
    assert len({item_id for batch in batches for item_id in batch}) == 100


def test_two_workers_on_sqlite_train_a_model_once(two_workers):
    pool_id = two_workers.pool(reviews(300) + reviews(5, labeled=False))
    job_ids = [two_workers.start(pool_id, size=n, model=QUICK) for n in (1, 2)]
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
