import subprocess
import sys

import pytest

from tests.commands import invoke
from tests.releases.stores import postgresql_store, recording, sqlite_store
from tests.servers import Server, clean_environment

# It dies just before the last statements of the last migration.
KILLED_UPGRADE = """
import os, signal
from sqlalchemy import event
from entropick.services.settings import Settings
from entropick.services.store.engine.database import Store
from entropick.services.store.engine.upgrade import upgrade

store = Store(Settings())

@event.listens_for(store.engine, "before_cursor_execute")
def die(connection, cursor, statement, *rest):
    if "DROP TABLE tool_annotations" in statement:
        os.kill(os.getpid(), signal.SIGKILL)

upgrade(store)
"""


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_killed_migration_runs_again_and_its_records_explain_every_label(request, tmp_path, database):
    url = ""
    if database == "sqlite":
        assert not invoke("restore", sqlite_store(tmp_path / "backup"), f"--data-dir={tmp_path}").returncode
    else:
        url = postgresql_store(request.getfixturevalue("postgres"))
    environment = clean_environment(ENTROPICK_DATA_DIR=str(tmp_path), ENTROPICK_DATABASE_URL=url)
    assert subprocess.run([sys.executable, "-P", "-c", KILLED_UPGRADE], env=environment).returncode == -9

    answers = {entry["path"]: entry["answer"] for entry in recording("eeeaa0a", database)["answers"]}
    with Server(tmp_path, workers=0, ENTROPICK_DATABASE_URL=url) as server:
        pools = {pool["name"] or pool["id"]: pool["id"] for pool in server.call("GET", "/v1/pools")["pools"]}
        for pool_id in pools.values():
            then = [
                (item["label"], item["split"]) for item in answers[f"/v1/pools/{pool_id}/items?limit=1000"]["items"]
            ]
            assert [(item["label"], item["split"]) for item in server.items(server.copy_of(pool_id))] == then

        mirrored = pools["Label Studio"]
        [disputed] = server.items(mirrored, disputed=True)
        assert [answer["label"] for answer in disputed["annotations"]] == ["pos", "neg", "pos"]
        event = {"action": "ANNOTATIONS_DELETED", "annotations": [{"id": 20}, {"id": 22}]}
        server.call("POST", f"/v1/pools/{mirrored}/label-studio/webhook", json=event)
        assert (server.items(mirrored, id="2")[0]["label"], server.items(mirrored, disputed=True)) == ("neg", [])
