"""What users stored comes back whole: from a backup, from an export, and from an earlier release."""

import csv
import io
import sqlite3
import threading
from contextlib import closing

import psycopg

from tests.releases.stores import sqlite_store
from tests.samples import QUICK, refusal, reviews, texts
from tests.servers import Server
from tests.test_cli import entropick


def test_a_backup_of_a_busy_service_restores_with_its_labels_jobs_and_models(server, tmp_path):
    pool_id = server.pool(reviews(60) + reviews(5000, labeled=False))
    job = server.job(server.start(pool_id, size=3, model=QUICK), wait=120)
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
    assert "Stop it first" in entropick("restore", backup, f"--data-dir={server.data_dir}", "--force").stderr
    assert entropick("restore", backup, f"--data-dir={restored}").returncode == 0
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
    assert entropick("backup", good, flag).returncode == 0
    bad.write_bytes(good.read_bytes()[: good.stat().st_size // 2])
    for arguments, named in [
        (["backup", good], "--force"),
        (["backup", store, "--force"], "the store itself"),
        (["restore", good], "--force"),
        (["restore", bad, "--force"], "was not copied"),
    ]:
        run = entropick(*arguments, flag)
        assert run.returncode and named in run.stderr and store.read_bytes() == stored
    assert entropick("restore", good, "--force", flag).returncode == 0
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


def exported_and_imported(server, pool_id):
    exported = server.http.get(f"/v1/pools/{pool_id}/export").content
    again = server.call("POST", "/v1/pools", 201, files={"file": ("pool.jsonl", exported)})
    pool = server.call("GET", f"/v1/pools/{pool_id}")
    assert [again[name] for name in ("name", "classes", "counts")] == [pool[n] for n in ("name", "classes", "counts")]
    assert server.items(again["id"]) == server.items(pool_id)
    assert server.http.get(f"/v1/pools/{again['id']}/export").content == exported
    return again["id"]


def test_a_pool_exports_and_imports_unchanged(each_server):
    items = reviews(20) + reviews(9, labeled=False) + texts("", "=1+1") + reviews(4, prefix="v", split="validation")
    items += reviews(2, prefix="c", split="candidate", meta={"from": ["mail", 1.5]}, embedding=[0.1, 2])
    items[0]["probabilities"] = {"pos": 0.3, "unused": 0, "neg": 0.7}
    pool_id = each_server.pool(items, name="Réclamations", classes=["pos", "unused", "neg"])
    changes = [{"id": "u0", "label": "neg"}, {"id": "u1", "skip": True}, {"id": "l1", "label": None}]
    each_server.call("PUT", f"/v1/pools/{pool_id}/labels", json={"labels": [*changes, {"id": "v0", "label": None}]})
    again = exported_and_imported(each_server, pool_id)
    assert each_server.select(again, size=5)["items"] == each_server.select(pool_id, size=5)["items"]


def test_a_plainly_labeled_pool_is_still_pruned_and_an_empty_one_still_has_its_classes(server):
    assert len(server.select(exported_and_imported(server, server.pool(reviews(20))), size=4)["ids"]) == 4
    exported_and_imported(server, server.pool([], name="later", classes=["a", "b"]))


def test_an_export_of_a_newer_format_is_refused(server):
    line = '{"text": "a", "entropick_pool": {"format": 2}}'
    assert "Upgrade" in refusal(server.http.post("/v1/pools", content=line))


def test_text_stays_text_in_a_spreadsheet_and_out_of_the_headers(server):
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "＝1"]
    items = [{"id": cell, "text": cell, "label": f"={number}+1"} for number, cell in enumerate(cells)]
    pool_id = server.pool(items, name='a"\r\nSet-Cookie: b/../é')
    response = server.http.get(f"/v1/pools/{pool_id}/export?format=csv")
    assert response.headers["content-disposition"] == f'attachment; filename="{pool_id}.csv"'
    lines = list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert lines[1:] == [[*(f"'{value}" for value in item.values()), ""] for item in items]
