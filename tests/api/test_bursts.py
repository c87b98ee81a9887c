"""A burst of slow requests stalls neither a label nor a page.

What the burst waits for ends only after the label and the page have been answered, so no test here is a race.
"""

import asyncio
import inspect
import json
import math
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from importlib import import_module
from pkgutil import iter_modules

import httpx2
import pytest
from anyio import to_thread
from sqlalchemy import update

from entropick.api import routes, turns
from entropick.api.app import create_app
from entropick.api.context import Service
from entropick.api.routes import label_studio, models, starting_jobs
from entropick.api.routes import pools as pool_routes
from entropick.services.errors import InvalidError
from entropick.services.settings import Settings
from entropick.services.store import schema
from entropick.services.store.contents import pools
from entropick.services.store.engine import database
from entropick.services.store.engine.database import Store
from entropick.services.store.engine.upgrade import upgrade
from entropick.services.store.uploading.appends import SteppedAppend
from entropick.workers.queues import LocalQueue
from tests.fake_label_studio import CONFIG, choice, stamped
from tests.samples import texts
from tests.servers import until

BURST = 60  # more than the API has threads or database connections
STALLED_SECONDS = 90
LABEL = {"labels": [{"id": "x0", "label": "pos"}]}


def annotated(number):
    return {
        "action": "ANNOTATION_CREATED",
        "project": {"label_config": CONFIG},
        "task": stamped(id=number, data={"text": f"task {number}"}),
        "annotation": stamped(id=number, result=choice("pos")),
    }


def test_webhooks_and_appends_that_wait_for_an_append_stall_nobody_and_lose_nothing(each_server):
    store = Store(
        Settings(data_dir=each_server.data_dir, database_url=each_server.environment.get("ENTROPICK_DATABASE_URL"))
    )
    pool_id = each_server.pool(texts("a"))
    path = f"/v1/pools/{pool_id}"
    each_server.call("POST", f"{path}/label-studio/webhook", json=annotated(999) | {"annotation": []})
    with pools.editing(store, pool_id) as edit:
        append = SteppedAppend(edit)
        never_silent = update(schema.pools).filter_by(extends_key=edit.pool.key).values(created_at=1e10)
        edit.connection.execute(never_silent)

    with ExitStack() as stack:
        stack.callback(store.engine.dispose)
        stack.callback(append.discard, store)
        for number in range(BURST):
            added = {"items": [{"id": f"added{number}", "text": "b"}]}
            for route, body in (("label-studio/webhook", annotated(number + 1)), ("items", added)):
                # Like Label Studio, each sender hangs up before its answer comes.
                sender = stack.enter_context(closing(HTTPConnection(each_server.url.removeprefix("http://"))))
                sender.request("POST", f"{path}/{route}", json.dumps(body), {"Content-Type": "application/json"})

        each_server.call("PUT", f"{path}/labels", json=LABEL, timeout=STALLED_SECONDS)
        each_server.call("POST", f"{path}/label-studio/webhook", json=annotated(999), timeout=STALLED_SECONDS)
        page = each_server.call("GET", f"{path}/items", timeout=STALLED_SECONDS)
        assert [item["label"] for item in page["items"]] == ["pos", "pos"]

    until(lambda: each_server.call("GET", path)["counts"]["items"] == 2 + 2 * BURST)
    assert each_server.call("GET", path)["class_counts"] == {"pos": 2 + BURST}


@pytest.fixture
def store(tmp_path):
    store = Store(Settings(data_dir=tmp_path, database_url=None, write_wait_seconds=0.05))
    upgrade(store)
    yield store
    store.engine.dispose()


def with_api(store, scenario, app=None):
    """Run `scenario` with a client of an API in this process, and the path of a pool."""

    async def run():
        transport = httpx2.ASGITransport(app or create_app(Service(store, LocalQueue(store.settings))))
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as http:
            created = await http.post("/v1/pools", json={"items": texts("a")})
            await asyncio.wait_for(scenario(http, created.headers["location"]), STALLED_SECONDS)

    asyncio.run(run())


@pytest.mark.parametrize(
    ("method", "route", "body", "module", "use_case"),
    [
        ("POST", "{}/label-studio/webhook", annotated(1), label_studio.updates, "receive_webhook"),
        ("POST", "{}/label-studio/predict", {"label_config": CONFIG, "tasks": []}, label_studio.backend, "pre_label"),
        ("POST", "{}/label-studio/setup", {}, label_studio.backend, "model_version"),
        ("POST", "/v1/models/any/predict", {"text": "a"}, models.models, "predict_with"),
        ("POST", "/v1/previews", {}, pool_routes.previews, "preview"),
        ("POST", "{}/selections", {"size": 1}, starting_jobs, "start_job"),
        ("GET", "{}/export", None, pool_routes.export, "export_pool"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_burst_of_one_kind_leaves_threads_and_turns_for_the_others(
    store, monkeypatch, method, route, body, module, use_case
):
    may_end = threading.Event()

    def hang(*_, **__):
        may_end.wait()
        raise InvalidError("ended", "The test is over.")

    monkeypatch.setattr(module, use_case, hang)
    monkeypatch.setattr(turns, "TURN_SECONDS", math.inf)

    async def scenario(http, path):
        burst = asyncio.gather(*(http.request(method, route.format(path), json=body) for _ in range(BURST)))
        try:
            await asyncio.sleep(0)  # The burst goes first.
            assert (await http.put(f"{path}/labels", json=LABEL)).status_code == 200
            assert (await http.get(f"{path}/items")).json()["items"][0]["label"] == "pos"
        finally:
            may_end.set()
        assert {response.json()["code"] for response in await burst} == {"ended"}

    with_api(store, scenario)


def test_a_webhook_outwaits_a_write_that_a_label_gives_up_on(store, monkeypatch):
    monkeypatch.setattr(database, "LONG_WAIT_SECONDS", 0)

    async def scenario(http, path):
        with store.write():
            webhook = asyncio.create_task(http.post(f"{path}/label-studio/webhook", json=annotated(1)))
            for _ in range(3):
                assert (await http.put(f"{path}/labels", json=LABEL)).json()["code"] == "database_busy"
        assert (await webhook).status_code == 200
        assert (await http.get(path)).json()["class_counts"] == {"pos": 1}

    with_api(store, scenario)


def test_a_route_that_has_no_lane_cannot_take_the_threads_of_labeling(store):
    may_end = threading.Event()
    app = create_app(Service(store, LocalQueue(store.settings)))
    app.post("/forgotten")(lambda: may_end.wait())

    async def scenario(http, path):
        burst = asyncio.gather(*(http.post("/forgotten") for _ in range(BURST)))
        shared_threads = to_thread.current_default_thread_limiter()
        try:
            while shared_threads.available_tokens:
                await asyncio.sleep(0)
            assert (await http.put(f"{path}/labels", json=LABEL)).status_code == 200
        finally:
            may_end.set()
        assert {response.status_code for response in await burst} == {200}

    with_api(store, scenario, app)


def test_no_route_but_a_read_runs_in_a_thread_outside_the_lanes():
    modules = [import_module(f"{routes.__name__}.{module.name}") for module in iter_modules(routes.__path__)]
    every_route = [route for module in modules if hasattr(module, "router") for route in module.router.routes]
    blocking = [route for route in every_route if not inspect.iscoroutinefunction(route.endpoint)]
    assert {method for route in blocking for method in route.methods} == {"GET"}
