"""Record what a release promises. Run `python -m tests.releases.record NAME` at the release's commit.

The folder NAME gets the release's OpenAPI document, its other public names, its picks, and a store on each database
with the answers that the release gave from it.
"""

import gzip
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.fake_label_studio import CONFIG, choice, stamped
from tests.releases.interface import describe_interface
from tests.releases.picks import SCORERS, picks_of, tickets
from tests.samples import ENDLESS, HUB_NAME, reviews, texts
from tests.servers import ENTROPICK, Postgres, Server, find_program, until

TINY_CNN = SCORERS["cnn"] | {"embedding_dim": 4, "filters": 4, "hidden_units": 4}
EVALUATION = {"simulate": True, "strategies": ["auto"], "repeats": 2, "model": {"kind": "linear"}}
NEW_TEXTS = {"texts": ["I was charged twice", "a superb, charming film 很好"]}


def _put_labels(server, pool_id, *labels):
    server.call("PUT", f"/v1/pools/{pool_id}/labels", json={"labels": labels})


def _labeling_project(server):
    """Declared classes, three rounds, every change of a label, and a job of each kind and scorer."""
    pool_id = server.pool(tickets(), name="Réclamations", classes=["shipping", "billing", "account", "unused"])
    for label in ("billing", "shipping", "account"):
        picks = server.select(pool_id, size=12, model={"kind": "linear"})["ids"]
        server.label(pool_id, dict.fromkeys(picks, label))
    _put_labels(server, pool_id, {"id": picks[0], "label": None}, {"id": picks[1], "skip": True})
    _put_labels(server, pool_id, {"id": picks[2], "label": "billing"})
    server.call("POST", f"/v1/pools/{pool_id}/items", json=[{"text": "Crème\0 brûlée", "meta": {"from": ["mail"]}}])
    server.select(pool_id, size=3, model=TINY_CNN, strategy="max_entropy")
    server.select(pool_id, size=3, model=SCORERS["encoder"], reserve_seconds=30 * 86400)
    server.result(server.start(pool_id, "audits", size=5, model={"kind": "linear"}))
    successor = TINY_CNN | {"embedding": "word2vec"}
    server.result(server.start(pool_id, "evaluations", **EVALUATION, sizes=[6], successor=successor))
    return pool_id


def _other_pools(server):
    split_items = reviews(20) + reviews(12, prefix="v", split="validation") + reviews(20, prefix="c", split="candidate")
    split_pool_id = server.pool(split_items + texts(""))
    request = {"size": 4, "strategy": "min_entropy", "model": TINY_CNN, "repeats": 2, "successor": {"kind": "linear"}}
    server.select(split_pool_id, evaluate=True, **request)
    _put_labels(server, split_pool_id, {"id": "v0", "label": None}, {"id": "v1", "skip": True})

    server.select(server.pool(reviews(30), name="plainly labeled"), size=4, model={"kind": "linear"})
    server.select(server.pool(tickets(embedded=True)[:60]), size=3, model={"kind": "provided"})
    scored = [{"text": f"text {n}", "probabilities": {"no": 1 - n / 8, "yes": n / 8}} for n in range(8)]
    server.select(server.pool(scored), size=3)
    server.pool([], name="empty", classes=["a", "b"])
    server.call("DELETE", f"/v1/pools/{server.pool(texts('deleted'))}", 204)


def _label_studio_project(server):
    """Agreeing, disputed, skipped and deleted annotations, a deleted task and an edited text."""
    pool_id = server.pool([], name="Label Studio")
    answers = [["pos"], ["neg"], ["pos", "neg", "pos"], ["pos"], ["neg"], ["pos"], [], []]
    tasks = [stamped(id=n, data={"text": item["text"]}, annotations=[]) for n, item in enumerate(reviews(8))]
    for task, labels in zip(tasks, answers, strict=True):
        for number, label in enumerate(labels):
            task["annotations"].append(stamped(id=10 * task["id"] + number, result=choice(label), completed_by=number))
    tasks[6]["annotations"].append(stamped(id=60, result=[], was_cancelled=True))
    path = f"/v1/pools/{pool_id}/label-studio"
    server.call("PUT", f"{path}/tasks", json={"label_config": CONFIG, "tasks": tasks})
    tasks[5]["data"]["text"] = "an edited text"
    server.call("PUT", f"{path}/tasks", json={"label_config": CONFIG, "tasks": [tasks[5]]})
    server.call("POST", f"{path}/webhook", json={"action": "ANNOTATIONS_DELETED", "annotations": [{"id": 30}]})
    server.call("POST", f"{path}/webhook", json={"action": "TASKS_DELETED", "tasks": [{"id": 4}]})
    server.select(pool_id, size=1, model={"kind": "linear"})


def _leave_jobs_unfinished(server, pool_id):
    """An evaluation in mid-run, a selection whose scoring is spread over the two workers, and a queued audit."""

    def start_endless(seed):
        return server.start(pool_id, size=1, model=ENDLESS | {"seed": seed})

    def is_running(job_id):
        return server.job(job_id)["status"] == "running"

    sizes = list(range(2, 12))
    evaluation = server.start(pool_id, "evaluations", **EVALUATION, sizes=sizes, successor={"kind": "linear"})
    until(lambda: (server.job(evaluation)["result"] or {}).get("points"))
    endless = [start_endless(1), start_endless(2)]
    until(lambda: all(map(is_running, endless)))
    selection = server.start(pool_id, size=5, strategy="margin", model={"kind": "linear", "ngrams": False})
    endless.append(start_endless(3))  # It goes ahead of the selection's scoring.
    server.call("POST", f"/v1/jobs/{endless[0]}/cancel")
    until(lambda: is_running(endless[2]))
    audit = server.start(pool_id, "audits", size=3, model={"kind": "linear"})
    return [evaluation, selection, audit], endless


def _answers(server, unfinished):
    requests = []
    for pool in server.call("GET", "/v1/pools")["pools"]:
        views = ["", "/items?limit=1000", "/rounds", "/export", "/export?format=csv", "/label-studio/health"]
        requests += [("GET", f"/v1/pools/{pool['id']}{view}", None) for view in views]
    for listed in server.call("GET", "/v1/jobs")["jobs"]:
        if listed["id"] in unfinished:
            continue
        result = server.job(listed["id"])["result"]
        views = ["", "/export", "/export?format=jsonl"] if result else [""]
        requests += [("GET", f"/v1/jobs/{listed['id']}{view}", None) for view in views]
        if (model := (result or {}).get("model")) and model["id"]:
            body = {"embeddings": [list(range(10))]} if model["kind"] == "provided" else NEW_TEXTS
            requests += [
                ("GET", f"/v1/models/{model['id']}", None),
                ("POST", f"/v1/models/{model['id']}/predict", body),
            ]
    answers = []
    for method, path, body in requests:
        response = server.http.request(method, path, json=body).raise_for_status()
        answer = response.text if "/export" in path else response.json()
        answers.append({"method": method, "path": path, "body": body, "answer": answer})
    return answers


def _record_store(target, database, database_url):
    variables = {"ENTROPICK_DATABASE_URL": database_url, "ENTROPICK_ENCODERS": HUB_NAME}
    with TemporaryDirectory() as folder:
        with Server(folder, workers=2, ENTROPICK_SPLIT_ITEMS="10", **variables) as server:
            pool_id = _labeling_project(server)
            _other_pools(server)
            _label_studio_project(server)
            unfinished, endless = _leave_jobs_unfinished(server, pool_id)
        with Server(folder, workers=0, **variables) as server:
            for job_id in endless:
                server.call("POST", f"/v1/jobs/{job_id}/cancel")
            answers = _answers(server, unfinished)
        if database_url:
            dump = subprocess.check_output([find_program("pg_dump"), "--no-owner", database_url])
            _save(target / "postgresql.sql.gz", dump)
        else:
            subprocess.run([ENTROPICK, "backup", f"{folder}/backup", f"--data-dir={folder}"], check=True)
            _save(target / "sqlite.db.gz", Path(folder, "backup").read_bytes())
        with Server(folder, **variables) as server:
            results = {job_id: server.result(job_id) for job_id in unfinished}
    _save(target / f"{database}.json.gz", json.dumps({"answers": answers, "unfinished": results}).encode())


def _save(file, data):
    file.write_bytes(gzip.compress(data, mtime=0))


def record(target):
    target.mkdir()
    (target / "interface.json").write_text(json.dumps(describe_interface()))
    with TemporaryDirectory() as folder, Server(folder, ENTROPICK_ENCODERS=HUB_NAME) as server:
        (target / "openapi.json").write_text(json.dumps(server.call("GET", "/openapi.json")))
        (target / "picks.json").write_text(json.dumps({scorer: picks_of(server, scorer) for scorer in SCORERS}))
    _record_store(target, "sqlite", "")
    with Postgres() as postgres:
        _record_store(target, "postgresql", postgres.new_database())


if __name__ == "__main__":
    record(Path(__file__).with_name(sys.argv[1]))
