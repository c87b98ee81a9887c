from contextlib import suppress
from datetime import datetime

from sqlalchemy import update

from entropick.services.operations.erasing import GRACE_SECONDS
from entropick.services.store.schema import erasures, jobs
from tests.endless import ITEMS
from tests.samples import ENDLESS, QUICK, reviews
from tests.server_store import store_of
from tests.servers import Server, until

# A word of up to eight bytes is its own key in a model and a cache.
DELETED, REPLACED, OF_POOL, KEPT = "zqdelete", "zqedited", "zqpool", "zqkept"


def files_with(folder, word):
    found = []
    for file in folder.rglob("*"):
        with suppress(OSError):  # It is a folder or a socket, or has just been deleted.
            found += [file.name] if word.encode() in file.read_bytes() else []
    return found


def test_deleted_and_replaced_texts_leave_every_file_and_the_models_still_predict(tmp_path):
    marked = [{"id": n, "text": f"great {word}", "label": "pos"} for n, word in enumerate((DELETED, REPLACED, KEPT))]
    with Server(tmp_path) as server:
        pool_id = server.pool(reviews(60) + marked + reviews(900, labeled=False))
        other_id = server.pool([item | {"text": f"{item['text']} {OF_POOL}"} for item in reviews(2000)])
        server.select(other_id, size=1)
        models = [server.select(pool_id, size=1, model=model)["model"]["id"] for model in (QUICK, {"kind": "linear"})]

        def predictions():
            body = {"texts": [f"great {KEPT}", "awful plot"]}
            return [server.call("POST", f"/v1/models/{model_id}/predict", json=body) for model_id in models]

        before = predictions()
        assert server.items(pool_id, q=DELETED)
        assert all(len(files_with(tmp_path, word)) > 1 for word in (DELETED, REPLACED, OF_POOL))
        server.delete(pool_id, "0")
        server.edit(pool_id, {"id": "1", "text": "great"})
        server.call("DELETE", f"/v1/pools/{other_id}", 204)

        until(lambda: not any(files_with(tmp_path, word) for word in (DELETED, REPLACED, OF_POOL)), pause_seconds=1)
        assert predictions() == before
        assert KEPT.encode() in server.http.get(f"/v1/models/{models[0]}/onnx").content


def test_a_running_job_starts_again_after_an_edit_and_stops_quietly_with_its_pool(each_server):
    server, log_start = each_server, len(each_server.log)
    pool_id = server.pool(ITEMS)
    job_id = server.start(pool_id, size=1, model=ENDLESS)
    until(lambda: server.job(job_id)["progress"]["stage"] == "training")
    started = datetime.fromisoformat(server.job(job_id)["started_at"])
    server.edit(pool_id, {"id": "l0", "text": "great"})
    with store_of(server) as store, store.write() as connection:  # The job's time to finish is over.
        connection.execute(update(jobs).filter_by(id=job_id).values(started_at=jobs.c.started_at - GRACE_SECONDS))
        earlier = erasures.c.created_at - GRACE_SECONDS
        connection.execute(update(erasures).filter_by(pool_id=pool_id).values(created_at=earlier))
    until(lambda: (now := server.job(job_id)["started_at"]) and datetime.fromisoformat(now) > started)
    server.call("DELETE", f"/v1/pools/{pool_id}", 204)

    for _ in range(5):
        pool_id = server.pool(ITEMS)
        server.start(pool_id, "evaluations", simulate=True, successor={"kind": "linear"})
        server.call("DELETE", f"/v1/pools/{pool_id}", 204)
    server.select(server.pool(ITEMS), size=1)
    assert "Traceback" not in server.log[log_start:]
