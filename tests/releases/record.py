"""Record what a release promises. Run `python -m tests.releases.record NAME` at the release's commit.

The folder NAME gets the release's OpenAPI document, its other public names, its picks, a model file of each kind, and a
store on each database with the answers that the release gave from it.
"""

import gzip
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy

from tests.fake_label_studio import CONFIG, choice, stamped
from tests.releases.interface import describe_interface
from tests.releases.model_files import inputs_for, trained_models, without_encoder
from tests.releases.picks import (
    LINEAR,
    NEED_AN_ENCODER,
    SCENARIOS,
    SCORERS,
    TINY_CNN,
    answer,
    partly_unclear_reviews,
    tickets,
)
from tests.samples import ENDLESS, HUB_NAME, reviews, tagged, texts, true_class, true_tags
from tests.servers import ENTROPICK, Postgres, Server, find_program, until

EVALUATION = {"simulate": True, "strategies": ["confident"], "repeats": 2, "model": LINEAR}
NEW_TEXTS = {"texts": ["I was charged twice", "a superb, charming film 很好"]}
YEAR_2100 = 4_102_444_800


def _put_labels(server, pool_id, *labels):
    server.call("PUT", f"/v1/pools/{pool_id}/labels", json={"labels": labels})


def _labeling_project(server):
    """Declared classes, three rounds, every change of a label, and a job of each kind and scorer."""
    pool_id = server.pool(tickets(), name="Réclamations", classes=["shipping", "billing", "account", "unused"])
    for label in ("billing", "shipping", "account"):
        picks = server.select(pool_id, size=12, model=LINEAR)["ids"]
        server.label(pool_id, dict.fromkeys(picks, label))
    _put_labels(server, pool_id, {"id": picks[0], "label": None}, {"id": picks[1], "skip": True})
    _put_labels(server, pool_id, {"id": picks[2], "label": "billing"})
    server.call("POST", f"/v1/pools/{pool_id}/items", json=[{"text": "Crème\0 brûlée", "meta": {"from": ["mail"]}}])
    server.select(pool_id, size=3, model=TINY_CNN, strategy="max_entropy")
    server.select(pool_id, size=3, model=SCORERS["encoder"], reserve_seconds=30 * 86400)
    server.result(server.start(pool_id, "audits", size=5, model=LINEAR))
    successor = TINY_CNN | {"embedding": "word2vec"}
    server.result(server.start(pool_id, "evaluations", **EVALUATION, sizes=[6], successor=successor))
    return pool_id


def _other_pools(server):
    split_items = reviews(20) + reviews(12, prefix="v", split="validation") + reviews(20, prefix="c", split="candidate")
    split_pool_id = server.pool(split_items + texts(""))
    request = {"size": 4, "strategy": "min_entropy", "model": TINY_CNN, "repeats": 2, "successor": LINEAR}
    server.select(split_pool_id, evaluate=True, **request)
    _put_labels(server, split_pool_id, {"id": "v0", "label": None}, {"id": "v1", "skip": True})

    server.select(server.pool(reviews(30), name="plainly labeled"), size=4, model=LINEAR)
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
    server.select(pool_id, size=1, model=LINEAR)


# Each of the next four returns requests that go on with its work. The store keeps those as queued jobs.


def _finished_project(server):
    """Check draws with every kind of gap, two completions, and changes that came after those."""
    items, truth = partly_unclear_reviews(300)
    pool_id = server.pool(items, name="finished")
    first = server.select(pool_id, size=80, purpose="check")["ids"]
    answer(server, pool_id, first[1:], truth)
    server.skip(pool_id, first[0])
    server.result(server.start(pool_id, "completions", model=LINEAR))
    top_up = server.start(pool_id, size=30, purpose="check", annotator="ann")
    answer(server, pool_id, server.result(top_up)["ids"][:20], truth, annotator="ann")
    server.call("POST", f"/v1/jobs/{top_up}/release")
    completion = server.start(pool_id, "completions", max_error=0.1)
    assert server.result(completion)["counts"]["model"]
    picks = server.select(pool_id, size=4, completion=completion, annotator="bob")["ids"]
    answer(server, pool_id, picks[:2], truth, annotator="bob")

    candidates = [item["id"] for item in server.items(pool_id, split="candidate")]
    server.label(pool_id, {candidates[0]: "neg"})
    server.edit(pool_id, {"id": candidates[1], "text": "mended, and great"})
    server.delete(pool_id, candidates[2], first[1])
    server.call("POST", f"/v1/pools/{pool_id}/items", json=texts("a late and lovely film"))
    server.change(pool_id, rename_classes={"odd": "strange"})
    return [
        (pool_id, "completions", {"model": LINEAR, "max_error": 0.1}),
        (pool_id, "selections", {"size": 5, "completion": completion, "strategy": "margin", "model": LINEAR}),
        (pool_id, "selections", {"size": 5, "purpose": "check"}),
    ]


def _search_project(server):
    """Batches of purpose find, one of them still held, and a target that was renamed since."""
    items = reviews(200, labeled=False, classes=("odd", *["pos", "neg"] * 4))
    truth = {item["id"]: "odd" if true_class(item["text"]) == "odd" else "other" for item in items}
    pool_id = server.pool(items, name="search", classes=[{"name": "odd", "description": "A purple walrus"}, "other"])
    for size in (30, 50, 60):
        answer(server, pool_id, server.select(pool_id, size=size, target="odd")["ids"], truth)
    server.select(pool_id, size=3, target="odd", annotator="ann")
    server.change(pool_id, rename_classes={"odd": "wanted"}, target="wanted")
    return [(pool_id, "selections", {"size": 5, "target": "wanted", "strategy": "random", "recall": 0.8})]


def _team_project(server):
    """People who agree, differ and are overruled, suggestions, and merged, renamed and removed classes."""
    items, truth = partly_unclear_reviews(60)
    pool_id = server.pool(items, name="team", guidelines="Judge the film, not the plot.")
    anns = server.select(pool_id, size=10, annotator="ann")["ids"]
    answer(server, pool_id, anns[:8], truth, annotator="ann")
    bobs = server.select(pool_id, size=10, annotator="bob", overlap=0.6)["ids"]
    server.label(pool_id, dict.fromkeys(bobs[2:], "good"), annotator="bob")
    server.label(pool_id, {bobs[-1]: "fine", bobs[-2]: "neg"}, annotator="cat")
    server.label(pool_id, {bobs[-2]: None}, annotator="cat")
    server.label(pool_id, {bobs[-3]: "odd"}, annotator="lead", final=True)
    server.skip(pool_id, bobs[-4], annotator="cat")
    server.label(pool_id, {f"u{n}": truth[f"u{n}"] for n in range(20)}, source="model", annotator="a rule")
    server.change(pool_id, rename_classes={"fine": "good"}, add_classes=["unused", "spare"])
    server.change(pool_id, rename_classes={"good": "pos", "neg": "bad"}, remove_classes=["unused"])
    server.change(pool_id, class_descriptions={"bad": "Not worth seeing"})
    server.edit(pool_id, {"id": "l0", "split": "validation"}, {"id": "l1", "split": "candidate", "meta": {"a": 1}})
    request = {"size": 6, "strategy": "margin", "model": LINEAR, "annotator": "ann", "overlap": 0.3}
    return [(pool_id, "selections", request), (pool_id, "models", {"model": LINEAR})]


def _multi_label_project(server):
    candidates = tagged(200, labeled=False)
    truth = {item["id"]: true_tags(item["text"]) for item in candidates}
    pool_id = server.pool(tagged(60) + candidates, name="tags", multi_label=True)
    picks = server.select(pool_id, size=6, annotator="ann")["ids"]
    answer(server, pool_id, picks, truth, annotator="ann")
    server.label(pool_id, {picks[0]: ["pos", "extra"], picks[1]: []}, annotator="bob")
    answer(server, pool_id, server.select(pool_id, size=70, purpose="check")["ids"], truth)
    assert server.result(server.start(pool_id, "completions", model=LINEAR))["counts"]["model"]
    server.change(pool_id, rename_classes={"extra": "pos", "odd": "strange"})
    return [(pool_id, "completions", {"model": LINEAR})]


def _uploaded_files(server):
    """Original records: a table's rows, joined columns and JSON, with edits and a deletion."""
    rows = [f'{item["id"]},=web,"{item["text"]}",{item["label"]},007' for item in reviews(8)]
    table = "\n".join(["key,from,body,label,code", *rows])
    lines = "\n".join(json.dumps(item | {"tags": ["a", {"b": 1.5}]}) for item in reviews(8))
    uploads = [
        (table, {"id_column": "key", "text_column": "body"}),
        (table, {"id_column": "key", "text_column": ["from", "body"]}),
        (lines, {}),
    ]
    for content, options in uploads:
        pool_id = server.call("POST", "/v1/pools", 201, content=content, params=options)["id"]
        server.select(pool_id, size=6, strategy="random")
        server.edit(pool_id, {"id": "l0", "text": "an edited text"}, {"id": "l1", "meta": {"code": "008"}})
        server.label(pool_id, {"l2": "neg"})
        server.delete(pool_id, "l3")


def _extend_holds(folder, database_url):
    """What a store answers must not depend on the day on which it is opened."""
    url = database_url.replace("postgresql:", "postgresql+psycopg:") or f"sqlite:///{folder}/entropick.db"
    engine = sqlalchemy.create_engine(url)
    with engine.begin() as connection:
        assert connection.exec_driver_sql(f"UPDATE reservations SET until = {YEAR_2100}").rowcount
    engine.dispose()


def _leave_jobs_unfinished(server, pool_id):
    """An evaluation in mid-run, a selection whose scoring is spread over the two workers, and a queued audit."""

    def start_endless(seed):
        return server.start(pool_id, size=1, model=ENDLESS | {"seed": seed})

    def is_running(job_id):
        return server.job(job_id)["status"] == "running"

    sizes = list(range(2, 12))
    evaluation = server.start(pool_id, "evaluations", **EVALUATION, sizes=sizes, successor=LINEAR)
    until(lambda: (server.job(evaluation)["result"] or {}).get("points"))
    endless = [start_endless(1), start_endless(2)]
    until(lambda: all(map(is_running, endless)))
    selection = server.start(pool_id, size=5, strategy="margin", model={"kind": "linear", "ngrams": False})
    endless.append(start_endless(3))  # It goes ahead of the selection's scoring.
    server.call("POST", f"/v1/jobs/{endless[0]}/cancel")
    until(lambda: is_running(endless[2]))
    audit = server.start(pool_id, "audits", size=3, model=LINEAR)
    return [evaluation, selection, audit], endless


def _pool_views(pool_id):
    views = ["", "/items?limit=1000", "/items?q=great", "/items?disputed=true", "/history?limit=1000", "/agreement"]
    views += ["/rounds", "/checks", "/label-studio/health"]
    views += ["/export", "/export?format=csv", "/export?original=true&current=true"]
    return [f"/v1/pools/{pool_id}{view}" for view in views]


def _job_views(job):
    path, pool_path = f"/v1/jobs/{job['id']}", f"/v1/pools/{job['pool_id']}"
    if not job["result"] or job["kind"] == "training":
        return [path]
    if job["kind"] == "completion":
        completion, export = f"{pool_path}/completions/{job['id']}", f"{pool_path}/export?completion={job['id']}"
        some_ids = "&".join(f"id=u{number}" for number in range(40))
        return [path, completion, f"{completion}/labels?{some_ids}", export, f"{export}&format=csv&guess_open=true"]
    exports = ["", "?format=jsonl", *(["?original=true"] if job["kind"] == "selection" else [])]
    return [path, *(f"{path}/export{query}" for query in exports)]


def _answers(server, unfinished):
    paths, models = [], {}
    for pool in server.call("GET", "/v1/pools")["pools"]:
        paths += _pool_views(pool["id"])
    for listed in server.call("GET", "/v1/jobs?limit=1000")["jobs"]:
        if listed["id"] in unfinished:
            continue
        job = server.job(listed["id"])
        paths += _job_views(job)
        if (model := (job["result"] or {}).get("model")) and model["id"]:
            models[model["id"]] = {"embeddings": [list(range(10))]} if model["kind"] == "provided" else NEW_TEXTS
    requests = [("GET", path, None) for path in paths]
    for model_id, body in models.items():
        requests += [("GET", f"/v1/models/{model_id}", None), ("POST", f"/v1/models/{model_id}/predict", body)]
    answers = []
    for method, path, body in requests:
        response = server.http.request(method, path, json=body).raise_for_status()
        content = response.text if "/export" in path else response.json()
        answers.append({"method": method, "path": path, "body": body, "answer": content})
    return answers


def _record_store(target, database, database_url):
    variables = {"ENTROPICK_DATABASE_URL": database_url, "ENTROPICK_ENCODERS": HUB_NAME}
    with TemporaryDirectory() as folder:
        # While no encoder is allowed, the default model stands on none.
        with Server(folder, ENTROPICK_DATABASE_URL=database_url) as server:
            _uploaded_files(server)
            projects = (_finished_project, _search_project, _team_project, _multi_label_project)
            next_requests = [request for project in projects for request in project(server)]
        with Server(folder, workers=2, ENTROPICK_SPLIT_ITEMS="10", **variables) as server:
            pool_id = _labeling_project(server)
            _other_pools(server)
            _label_studio_project(server)
            unfinished, endless = _leave_jobs_unfinished(server, pool_id)
        _extend_holds(folder, database_url)
        with Server(folder, workers=0, **variables) as server:
            for job_id in endless:
                server.call("POST", f"/v1/jobs/{job_id}/cancel")
            unfinished += [server.start(pool_id, kind, **request) for pool_id, kind, request in next_requests]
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


def _record_picks(target, server, encoder_server):
    fixed, improvable = {}, {}
    for name, scenario in SCENARIOS.items():
        fixed[name], improvable[name] = scenario(encoder_server if name in NEED_AN_ENCODER else server)
    (target / "picks.json").write_text(json.dumps(fixed))
    (target / "improvable-picks.json").write_text(json.dumps(improvable))


def _record_models(folder, *servers):
    folder.mkdir()
    predictions = {}
    for name, server, model_id in trained_models(*servers):
        model_file = server.http.get(f"/v1/models/{model_id}/export").raise_for_status().content
        (folder / f"{name}.entropick").write_bytes(without_encoder(model_file))
        predictions[name] = server.call("POST", f"/v1/models/{model_id}/predict", json=inputs_for(name))["predictions"]
    (folder / "predictions.json").write_text(json.dumps(predictions))


def _record_requests(target):
    with (
        TemporaryDirectory() as folder,
        Server(f"{folder}/plain") as server,
        Server(f"{folder}/encoder", ENTROPICK_ENCODERS=HUB_NAME) as encoder_server,
    ):
        (target / "openapi.json").write_text(json.dumps(server.call("GET", "/openapi.json")))
        _record_picks(target, server, encoder_server)
        _record_models(target / "models", server, encoder_server)


def record(target):
    target.mkdir()
    (target / "interface.json").write_text(json.dumps(describe_interface()))
    _record_requests(target)
    _record_store(target, "sqlite", "")
    with Postgres() as postgres:
        _record_store(target, "postgresql", postgres.new_database())


if __name__ == "__main__":
    record(Path(__file__).with_name(sys.argv[1]))
