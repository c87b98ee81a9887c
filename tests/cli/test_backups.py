"""All that users stored comes back from a backup, and a newer store is left alone."""

import sqlite3
import threading
from contextlib import closing

import psycopg

from tests.commands import invoke
from tests.releases.stores import sqlite_store
from tests.samples import QUICK, reviews
from tests.servers import Server, entropick


def test_a_backup_of_a_busy_service_restores_with_its_labels_jobs_and_models(server, tmp_path):
    pool_id = server.pool(reviews(60) + reviews(5000, labeled=False))
    job = server.ended(server.start(pool_id, size=3, model=QUICK))
    done, acknowledged = threading.Event(), [server.label(pool_id, {"u0": "pos", "u1": "neg"})]

    def keep_labeling():
        while not done.wait(0.01) and (number := 2 * len(acknowledged)) < 5000:
            acknowledged.append(server.label(pool_id, {f"u{number}": "pos", f"u{number + 1}": "neg"}))

    writer, backup, restored = threading.Thread(target=keep_labeling), tmp_path / "backup.db", tmp_path / "restored"
    writer.start()
    run = entropick("backup", backup, f"--data-dir={server.data_dir}")
    done.set()
    writer.join()
    assert run.returncode == 0 and backup.stat().st_mode & 0o077 == 0, run.stderr
    assert "Stop it first" in invoke("restore", backup, f"--data-dir={server.data_dir}", "--force").stderr
    assert invoke("restore", backup, f"--data-dir={restored}").returncode == 0
    with Server(restored, workers=0) as again:
        pool = again.call("GET", f"/v1/pools/{pool_id}")
        assert pool in acknowledged
        assert sum(item["label"] is not None for item in again.items(pool_id)) == pool["counts"]["labeled"]
        assert again.job(job["id"]) == job
        predict = ("POST", f"/v1/models/{job['result']['model']['id']}/predict")
        assert again.call(*predict, json={"text": "great"}) == server.call(*predict, json={"text": "great"})


def test_nothing_is_overwritten_without_force_or_by_a_bad_file(tmp_path):
    store, flag = sqlite_store(tmp_path / "data"), f"--data-dir={tmp_path / 'data'}"
    stored, good, bad = store.read_bytes(), tmp_path / "good.db", tmp_path / "bad.db"
    assert invoke("backup", good, flag).returncode == 0
    bad.write_bytes(good.read_bytes()[: good.stat().st_size // 2])
    for arguments, named in [
        (["backup", good], "--force"),
        (["backup", store, "--force"], "the store itself"),
        (["restore", good], "--force"),
        (["restore", bad, "--force"], "was not copied"),
    ]:
        run = invoke(*arguments, flag)
        assert run.returncode and named in run.stderr and store.read_bytes() == stored
    assert invoke("restore", good, "--force", flag).returncode == 0
    assert stored in [aside.read_bytes() for aside in store.parent.glob("*.replaced-*")]


def test_a_newer_sqlite_store_is_refused_untouched(tmp_path):
    store = sqlite_store(tmp_path / "data")
    with closing(sqlite3.connect(store)) as connection:
        connection.executescript("UPDATE alembic_version SET version_num = '9999'; PRAGMA journal_mode=DELETE")
    stored = store.read_bytes()
    for command in (["serve", "--port=0"], ["worker"], ["restore", store]):
        run = entropick(*command, f"--data-dir={tmp_path / 'other' if store in command else store.parent}")
        assert run.returncode and "newer Entropick" in run.stderr and store.read_bytes() == stored


def test_a_newer_postgresql_database_is_refused_untouched(postgres, tmp_path):
    with psycopg.connect(url := postgres.new_database(), autocommit=True) as connection:
        connection.execute("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
        run = entropick("serve", "--port=0", f"--data-dir={tmp_path}", ENTROPICK_DATABASE_URL=url)
        assert run.returncode and "newer Entropick" in run.stderr
        assert connection.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").fetchone() == (1,)
