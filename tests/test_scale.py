"""Cheap rounds, bounded disks, several machines, devices and metrics. Their speed is for benchmarks/."""

import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import torch
from prometheus_client.parser import text_string_to_metric_families

from entropick.services.options import ModelOptions
from entropick.services.settings import Settings
from entropick.services.store import pools
from entropick.services.store.database import Store
from entropick.services.store.ingest import upload_pool
from entropick.services.store.upgrade import upgrade
from entropick.services.tables.columns import validated
from entropick.services.tables.reader import Table
from entropick.services.training.network import Network
from tests.conftest import require
from tests.samples import HUB_NAME, QUICK, refusal, reviews, texts
from tests.servers import ENTROPICK, Server, clean_environment, running, until


def metrics(server):
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    return {
        (sample.name, *sorted(sample.labels.values())): sample.value for family in families for sample in family.samples
    }


def test_only_new_items_are_tokenized_and_warm_equals_cold(server):
    pool_id = server.pool(reviews(60) + reviews(200, labeled=False))
    cache = server.data_dir / "cache" / pool_id
    server.select(pool_id, size=5)
    before = {file: file.stat().st_ino for file in cache.iterdir()}
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": reviews(50, labeled=False, prefix="n")})
    server.label(pool_id, {"u0": "pos"})
    warm = server.select(pool_id, size=20)
    assert {file: file.stat().st_ino for file in before} == before

    for file in cache.iterdir():
        file.write_bytes(file.read_bytes()[:-40])
    assert server.select(pool_id, size=20)["items"] == warm["items"]


def test_caches_and_models_stay_within_their_bounds(tmp_path):
    with Server(tmp_path, ENTROPICK_MAX_CACHE_BYTES="20000", ENTROPICK_MODELS_KEPT="2") as server:
        pool_id = server.pool(reviews(30) + reviews(900, labeled=False))
        ids = [server.select(pool_id, size=1, model={"seed": seed})["model"]["id"] for seed in (0, 1, 0, 2)]
        assert [server.http.get(f"/v1/models/{model_id}").status_code for model_id in ids] == [200, 404, 200, 200]
        (tmp_path / "cache/pool_deleted_elsewhere").mkdir()
        until(lambda: not (tmp_path / "cache/pool_deleted_elsewhere").exists())
        until(lambda: 0 < sum(file.stat().st_size for file in tmp_path.glob("cache/*/*")) <= 20_000)


def test_an_upload_blocks_no_other_write_and_is_hidden_until_whole(tmp_path):
    store = Store(Settings(data_dir=tmp_path, database_url=None))
    upgrade(store)
    halfway, go_on = threading.Event(), threading.Event()

    def arrivals(count):
        for row in range(count):
            if row == 9000:
                halfway.set()
                assert go_on.wait(30)
            yield f"Row {row}", validated({"text": "t"}, "")

    def names():
        with store.read() as connection:
            return [(pool.name, pool.item_count) for pool in pools.page(connection, 9, None)]

    with ThreadPoolExecutor() as threads:
        slow = threads.submit(upload_pool, store, None, "slow", None, Table({}, arrivals(10_000), []))
        assert halfway.wait(30)
        upload_pool(store, None, "quick", None, Table({}, arrivals(1), []))
        assert names() == [("quick", 1)]
        go_on.set()
        slow.result()
    assert names() == [("quick", 1), ("slow", 10_000)]


def test_a_letter_far_into_a_file_still_settles_its_encoding(server):
    body = ("text\n" + "plain words\n" * 100_000 + "crème\n").encode("cp1252")
    pool_id = server.call("POST", "/v1/pools", 201, content=body)["id"]
    assert server.call("GET", f"/v1/pools/{pool_id}/items?cursor=100000")["items"][0]["text"] == "crème"


def test_machines_share_scoring_and_train_a_model_once(server, postgres, encoder_folder, tmp_path):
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

        counts = metrics(other_api)
        assert counts["entropick_job_stage_seconds_count", "selection", "training"] == 3
        assert counts["entropick_job_stage_seconds_count", "scoring", "share"] >= 6
        assert counts["entropick_job_stage_seconds_count", "embedding", "share"] == 4
        api.call("DELETE", f"/v1/pools/{pool_id}", 204)
        until(lambda: not list(tmp_path.glob("*/cache/*")))


def test_two_workers_on_sqlite_train_a_model_once(tmp_path):
    with Server(tmp_path, workers=2) as server:
        pool_id = server.pool(reviews(300) + reviews(5, labeled=False))
        results = [
            server.result(job_id) for job_id in [server.start(pool_id, size=n, model={"kind": "cnn"}) for n in (1, 2)]
        ]
    assert sorted(result["model"]["reused"] for result in results) == [False, True]


def test_metrics_count_requests_by_route_and_show_the_queue(server):
    before = metrics(server)
    result = server.select(server.pool(reviews(10) + texts("great")), size=1, model=QUICK)
    assert refusal(server.http.get("/v1/jobs/nothing"), 404)
    after = metrics(server)
    for key in (
        ("entropick_requests_total", "/v1/jobs/{job_id}", "404", "GET"),
        ("entropick_job_stage_seconds_count", "selection", "training"),
    ):
        assert after[key] == before.get(key, 0) + 1
    assert (after["entropick_queue_depth",], after["entropick_workers",]) == (0, 1)
    assert result["model"]["device"] == ("cuda" if torch.cuda.is_available() else "cpu")
    assert "nothing" not in json.dumps(list(after))


@pytest.mark.parametrize("command", [["serve", "--port=0"], ["worker"]])
def test_asking_for_a_missing_gpu_is_an_error_at_start(tmp_path, command):
    environment = clean_environment(ENTROPICK_DEVICE="cuda", CUDA_VISIBLE_DEVICES="")
    run = subprocess.run(
        [ENTROPICK, *command, f"--data-dir={tmp_path}"], env=environment, capture_output=True, text=True, timeout=90
    )
    assert run.returncode and "finds no CUDA device" in run.stderr and "Traceback" not in run.stderr


def test_the_network_keeps_all_its_tensors_on_its_own_device():
    network = Network(50, 2, ModelOptions(pooling="local")).to("meta")
    network(torch.randint(1, 50, (4, 200)).to("meta")).sum().backward()
    assert {weights.grad.device.type for weights in network.parameters()} == {"meta"}
