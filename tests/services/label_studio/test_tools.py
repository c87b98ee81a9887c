"""Labeling tools' files, webhooks and the ML backend."""

import json
import random

import pytest

from entropick.services.errors import InvalidError
from tests.endless import start_endless
from tests.fake_label_studio import CONFIG, choice, stamped
from tests.files import lines, read, rows
from tests.samples import BESIDE, reviews, texts
from tests.servers import Server

RECORDINGS = BESIDE / "label-studio"
recorded = pytest.mark.skipif(
    not RECORDINGS.exists(), reason="there are no recordings of Label Studio beside this checkout"
)


def states(server, pool_id):
    return {
        item["id"]: item["label"] or item["split"] for item in server.call("GET", f"/v1/pools/{pool_id}/items")["items"]
    }


def test_label_studio_json_gives_votes_and_a_skip_is_no_label():
    notes = [stamped(result=choice(label)) for label in ("a", "b")]
    tasks = [
        {"id": 1, "data": {"review": "x"}, "annotations": notes},
        {"id": 2, "data": {"review": "y"}, "annotations": [stamped(result=choice("a"), was_cancelled=True)]},
    ]
    assert rows(json.dumps(tasks)) == [("1", "x", "b"), ("2", "y", None)]
    assert read(json.dumps(tasks))[1] == ["annotators_disagree"]


def test_a_flat_export_finds_its_label_column_and_merges_repeats():
    table = "annotation_id,annotator,id,source,sentiment,text,updated_at\n"
    table += ",,1,web,,x,\n7,1,2,app,b,y,2026-02\n6,2,2,app,a,y,2026-01\n"
    assert rows(table) == rows(table.replace("source", "label")) == [("1", "x", None), ("2", "y", "b")]


def test_doccano_and_prodigy_files_need_no_options():
    doccano = lines(
        {"id": 9, "item_id": "a", "text": "x", "label": ["pos"], "Comments": []}, {"id": 10, "text": "y", "label": []}
    )
    assert rows(doccano) == [("a", "x", "pos"), ("10", "y", None)]
    prodigy = lines(
        {"text": "x", "_input_hash": 1, "accept": ["pos"], "answer": "accept"},
        {"text": "y", "_input_hash": 2, "accept": ["pos"], "answer": "ignore"},
        {"text": "z", "_input_hash": 3, "label": "pos", "answer": "reject"},
        {"text": "z", "_input_hash": 3, "label": "neg", "answer": "accept"},
    )
    assert (rows(prodigy), read(prodigy)[1]) == (
        [(None, "x", "pos"), (None, "y", None), (None, "z", "neg")],
        ["rejected_answers"],
    )
    for record in ({"label": ["a", "b"]}, {"accept": ["a", "b"], "answer": "accept"}):
        with pytest.raises(InvalidError, match="'k' has several labels"):
            read(lines({"id": "k", "text": "x", **record}))


@recorded
@pytest.mark.parametrize("name", [path.name for path in sorted(RECORDINGS.glob("export*"))])
def test_every_recorded_export(name):
    data = (RECORDINGS / name).read_bytes()
    if "multilabel" in name:
        with pytest.raises(InvalidError, match=r"'(my-7|10)' has several labels"):
            read(data, name)
        return
    labels = {item_id: label for item_id, _, label in rows(data, name)}
    assert {i: label for i, label in labels.items() if label} == {
        "doc-0": "other",
        "doc-1": "billing",
        "doc-3": "shipping",
        "doc-8": "shipping",
    }
    assert (
        len(labels)
        == len(rows(data, name))
        == 4 + 2 * ("all_tasks" in name) + (name in ("export.json", "export_all_tasks.json"))
    )


@recorded
def test_every_recorded_webhook_in_any_order_and_twice(server):
    events = [json.loads(path.read_text())["body"] for path in sorted(RECORDINGS.glob("webhook_*"))]
    outcomes = []
    for order in (events, events[::-1] + events):
        pool_id = server.pool([])
        for event in order:
            server.call("POST", f"/v1/pools/{pool_id}/label-studio/webhook", json=event)
        items = server.call("GET", f"/v1/pools/{pool_id}/items")["items"]
        outcomes.append({item["text"]: item["label"] for item in items if item["label"]})
        assert sum(item["split"] != "skipped" for item in items) == 9
    assert outcomes[0] == outcomes[1] and sorted(outcomes[0].values()) == ["billing", "billing", "other"]
    assert outcomes[0]["I was charged twice for one order."] == "other"


def test_webhooks_that_come_twice_or_late_do_no_harm(each_server):
    tasks = [stamped(id=n, data={"text": f"text {n}"}) for n in range(4)]
    notes = [stamped(id=n, task=n, result=choice("pos")) for n in range(4)]
    events = [
        {"action": "ANNOTATION_CREATED", "task": task, "annotation": note}
        for task, note in zip(tasks, notes, strict=True)
    ]
    events += [
        {"action": "TASKS_CREATED", "tasks": tasks},
        {
            "action": "ANNOTATION_UPDATED",
            "task": tasks[0],
            "annotation": notes[0] | {"result": choice("neg"), "updated_at": stamped()["updated_at"]},
        },
        {"action": "ANNOTATIONS_DELETED", "annotations": [{"id": 1}]},
        {"action": "TASKS_DELETED", "tasks": [{"id": 2}]},
    ]
    for seed in range(4):
        pool_id = each_server.pool([])
        for event in random.Random(seed).sample(events * 2, 2 * len(events)):
            each_server.call(
                "POST", f"/v1/pools/{pool_id}/label-studio/webhook", json=event | {"project": {"label_config": CONFIG}}
            )
        assert {"2": "skipped"} | states(each_server, pool_id) == {
            "0": "neg",
            "1": "candidate",
            "2": "skipped",
            "3": "pos",
        }


def test_the_backend_answers_during_training_with_the_projects_own_labels(server):
    pool_id = server.pool(
        [item | {"label": item["label"].upper()} for item in reviews(30, classes=("pos", "neg", "odd"))] + texts("a")
    )
    path = f"/v1/pools/{pool_id}/label-studio"
    request = {
        "label_config": CONFIG,
        "tasks": [{"data": data} for data in ({"text": "lovely"}, {"text": "walrus awful origami"}, {})],
    }
    assert server.call("POST", f"{path}/predict", json=request) == {"results": [[], [], []]}
    model_id = server.result(server.call("POST", f"{path}/webhook", json={"action": "START_TRAINING"})["job_id"])[
        "model"
    ]["id"]

    endless = start_endless(server)
    assert server.http.get(f"{path}/health").json()["status"] == "UP"
    assert server.http.post(f"{path}/setup", json={"access_token": "secret"}).json() == {"model_version": model_id}
    results = server.call("POST", f"{path}/predict", json=request)["results"]
    assert server.call("POST", f"/v1/jobs/{endless}/cancel")["status"] == "cancelled"  # so it ran throughout
    assert [result and result["result"] for result in results] == [choice("pos"), choice("neg"), []]
    assert (
        server.call("POST", f"/v1/models/{model_id}/predict", json={"text": "walrus"})["predictions"][0]["label"]
        == "ODD"
    )


@pytest.mark.parametrize("tool", ["label-studio", "doccano", "argilla", "prodigy"])
def test_picks_export_for_each_tool_in_rank_order(server, tool):
    job_id = server.start(server.pool(reviews(8) + reviews(9, labeled=False)), size=5)
    ids, body = server.result(job_id)["ids"], server.http.get(f"/v1/jobs/{job_id}/export?format={tool}").text
    records = json.loads(body) if tool == "label-studio" else map(json.loads, body.splitlines())
    assert [record.get("external_id") or record.get("data", record)["item_id"] for record in records] == ids
    if tool in ("label-studio", "doccano"):
        assert [(item_id, label) for item_id, _, label in rows(body)] == [(item_id, None) for item_id in ids]


def test_annotations_alone_train_a_model_and_a_skip_erases_no_label(server):
    pool_id = server.pool([{"id": "0", "text": "great", "label": "pos", "split": "train"}])
    path, project = f"/v1/pools/{pool_id}/label-studio/webhook", {"label_config": CONFIG}
    for number, text, skip in ((0, "great", True), (1, "awful", False)):
        task, note = (
            stamped(id=number, data={"text": text}),
            stamped(id=number, result=choice("neg"), was_cancelled=skip),
        )
        answer = server.call(
            "POST", path, json={"action": "ANNOTATION_CREATED", "project": project, "task": task, "annotation": note}
        )
    assert states(server, pool_id) == {"0": "pos", "1": "neg"}
    assert server.result(answer["job_id"])["model"]["train_items"] == 2


def test_annotations_are_named_answers_beside_other_peoples(server):
    pool_id = server.pool([{"id": "1", "text": "great"}])
    server.label(pool_id, {"1": "pos"}, annotator="ann")
    notes = [stamped(id=n, result=choice("neg"), completed_by=user) for n, user in enumerate([7, {"id": 8}])]
    body = {"label_config": CONFIG, "tasks": [stamped(id=1, data={"text": "great"}, annotations=notes)]}
    pool = server.call("PUT", f"/v1/pools/{pool_id}/label-studio/tasks", json=body)["pool"]
    assert server.call("PUT", f"/v1/pools/{pool_id}/label-studio/tasks", json=body)["pool"] == pool
    [item] = server.items(pool_id)
    assert [answer["annotator"] for answer in item["annotations"]] == [
        "ann",
        "label-studio user 7",
        "label-studio user 8",
    ]
    body["tasks"][0]["annotations"] = []
    server.call("PUT", f"/v1/pools/{pool_id}/label-studio/tasks", json=body)
    assert (item["label"], states(server, pool_id)) == ("neg", {"1": "pos"})


def test_an_evaluation_neither_replaces_nor_evicts_the_served_model_or_its_own(tmp_path):
    with Server(tmp_path, ENTROPICK_MODELS_KEPT="1") as server:
        pool_id = server.pool(reviews(150) + texts("great"))
        model_id = server.select(pool_id, size=1)["model"]["id"]
        request = {
            "simulate": True,
            "purpose": "train",
            "strategies": ["auto", "min_entropy"],
            "sizes": [10],
            "repeats": 1,
        }
        server.result(server.start(pool_id, "evaluations", **request, successor={"embedding": "word2vec", "epochs": 1}))
        assert server.call("GET", f"/v1/pools/{pool_id}/label-studio/health")["model_version"] == model_id


def test_a_renamed_class_stays_renamed_while_the_project_offers_its_old_name(server):
    pool_id = server.pool([])
    tasks = [stamped(id=n, data={"text": f"t{n}"}, annotations=[stamped(id=n, result=choice("pos"))]) for n in (1, 2)]

    def sync(count):
        body = {"label_config": CONFIG, "tasks": tasks[:count]}
        return server.call("PUT", f"/v1/pools/{pool_id}/label-studio/tasks", json=body)["pool"]["class_counts"]

    sync(1)
    server.change(pool_id, rename_classes={"pos": "good"})
    assert sync(2) == sync(2) == {"good": 2}
