import subprocess

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from entropick.services.store.schema import metadata
from tests.endless import ITEMS, start_endless
from tests.samples import QUICK
from tests.server_store import store_of
from tests.servers import ENTROPICK, HANG_SECONDS, Server, alive, clean_environment, require, until


@pytest.mark.parametrize("queue", ["redis", "local"])
def test_a_restart_keeps_everything_and_leaves_no_process(tmp_path, queue):
    variables = {"PATH": str(tmp_path)} if queue == "local" else {}
    if queue == "redis":
        require("redis-server")
    with Server(tmp_path, **variables) as server:
        assert server.call("GET", "/readyz")["queue"] == queue
        assert server.log.count("local child processes") == (queue == "local")
        pool_id = server.pool(ITEMS)
        server.label(pool_id, {"u0": "pos"})
        finished = server.ended(server.start(pool_id, size=3, model=QUICK))
        pool = server.call("GET", f"/v1/pools/{pool_id}")
        interrupted = start_endless(server)
        processes = server.descendants()
    assert len(processes) >= 2 and alive(processes) == []
    assert server.process.returncode == 0

    with Server(tmp_path, **variables) as server:
        assert server.call("GET", f"/v1/pools/{pool_id}") == pool
        assert server.job(finished["id"]) == finished
        until(lambda: server.job(interrupted)["progress"]["stage"] == "training")
        server.call("POST", f"/v1/jobs/{interrupted}/cancel")
        again = server.select(pool_id, size=3, model=QUICK)
        assert (again["ids"], again["model"]["reused"]) == (finished["result"]["ids"], True)

        start_endless(server)
        processes = server.descendants()
        server.process.kill()
        until(lambda: not alive(processes))


def test_the_migrations_build_the_schema(each_server):
    with store_of(each_server) as store, store.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ENTROPICK_REDIS_URL", "unix:///nonexistent"),
        ("ENTROPICK_DATABASE_URL", "nonsense"),
        ("ENTROPICK_THREADS", "0"),
    ],
)
def test_a_wrong_setting_is_a_clear_error(tmp_path, variable, value):
    command = [ENTROPICK, "serve", "--port=0", f"--data-dir={tmp_path}"]
    run = subprocess.run(
        command, env=clean_environment(**{variable: value}), capture_output=True, text=True, timeout=HANG_SECONDS
    )
    assert run.returncode and "ENTROPICK_" in run.stderr and "Traceback" not in run.stderr
