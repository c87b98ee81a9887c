"""Run by scripts/check-label-studio, and not with the other tests: Label Studio takes minutes to install and start."""

import os
import secrets
import subprocess

import httpx2
import pytest

from tests.fake_label_studio import CONFIG, MULTIPLE_CONFIG, choice
from tests.samples import reviews, tagged, true_class, true_tags
from tests.servers import ENTROPICK, clean_environment, free_port, running, until

TOKEN = secrets.token_hex(20)
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
CALLS_LOOPBACK = {"ML_BLOCK_LOCAL_IP": "false", "SSRF_PROTECTION_ENABLED": "false"}


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("label-studio"), free_port()
    command = [
        os.environ["LABEL_STUDIO_PROGRAM"],
        "start",
        "--no-browser",
        "--internal-host=127.0.0.1",
        f"--port={port}",
    ]
    command += [
        "--username=admin@example.com",
        f"--password={secrets.token_hex(9)}",
        f"--user-token={TOKEN}",
        "--enable-legacy-api-token",
    ]
    environment = clean_environment(LABEL_STUDIO_BASE_DATA_DIR=str(folder), **OFFLINE, **CALLS_LOOPBACK)
    http = httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers={"Authorization": f"Token {TOKEN}"}, timeout=120)

    def answers():
        try:
            return http.get("/health").is_success
        except httpx2.TransportError:
            return False

    def call(method, path, **options):
        response = http.request(method, f"/api/{path}", **options)
        assert response.is_success, response.text[:500]
        return response.json() if response.content else None

    with (folder / "log").open("w") as log, running(command, env=environment, stdout=log, stderr=log), http:
        until(answers, seconds=400)
        call.url = str(http.base_url)
        yield call


def new_project(studio, count):
    project = studio("POST", "projects/", json={"title": f"Reviews {count}", "label_config": CONFIG})["id"]
    tasks = [{"data": {"text": item["text"], "item_id": item["id"]}} for item in reviews(count, labeled=False)]
    studio("POST", f"projects/{project}/import", json=tasks)
    return project


def annotate(studio, task, label):
    return studio("POST", f"tasks/{task['id']}/annotations/", json={"result": choice(label)})


def test_three_rounds_through_the_connector(studio, server):
    project, given = new_project(studio, 1000), {}
    personal = studio("POST", "token/", json={})["token"]

    def sync(token):
        flags = [
            f"--project={project}",
            f"--label-studio-url={studio.url}",
            f"--url={server.url}",
            "--size=12",
            "--suggest",
        ]
        run = subprocess.run(
            [ENTROPICK, "label-studio", "sync", *flags],
            env=clean_environment(LABEL_STUDIO_API_KEY=token),
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, run.stderr
        assert token not in run.stderr + run.stdout + server.log
        job = server.job(server.call("GET", "/v1/jobs?limit=1")["jobs"][0]["id"])
        items = server.call("GET", f"/v1/pools/{job['pool_id']}/items?limit=2000")["items"]
        assert len(items) == 1000 and {item["id"]: item["label"] for item in items if item["label"]} == given
        return job["result"]["items"]

    for token in (TOKEN, personal, TOKEN):
        for pick in sync(token):
            task = studio("GET", f"projects/{project}/next/")
            assert task["data"]["item_id"] == pick["id"]
            suggested = [region["value"]["choices"][0] for guess in task["predictions"] for region in guess["result"]]
            assert suggested == ([pick["predicted_label"]] if pick["predicted_label"] else [])
            given[pick["id"]] = true_class(task["data"]["text"])
            annotation = annotate(studio, task, given[pick["id"]])
    studio("DELETE", f"annotations/{annotation['id']}/")
    del given[pick["id"]]
    sync(personal)
    assert len(given) == 35


def test_watching_reads_only_what_changed(studio, server):
    from entropick import Client
    from entropick.label_studio.project import Project
    from entropick.label_studio.sync import Connector

    project = new_project(studio, 20)
    connector = Connector(Project(studio.url, TOKEN, project), Client(server.url, progress=False), {"size": 4})
    connector.sync()
    first, second = studio("GET", "tasks/", params={"project": project})["tasks"][:2]
    annotate(studio, first, "pos")
    studio("DELETE", f"tasks/{second['id']}/")
    items = {item.id: (item.label, item.split) for item in connector.client.pool(connector.sync().pool["id"]).items()}
    assert (items[first["data"]["item_id"]], items[second["data"]["item_id"]]) == (("pos", "train"), (None, "skipped"))


def test_the_backend_gives_a_pre_label_and_hears_of_annotations(studio, server):
    pool_id = server.pool(reviews(40) + reviews(5, labeled=False))
    model_id = server.select(pool_id, size=1)["model"]["id"]
    project = new_project(studio, 5)
    studio(
        "POST",
        "ml/",
        json={"project": project, "title": "Entropick", "url": f"{server.url}/v1/pools/{pool_id}/label-studio"},
    )
    task = studio("GET", f"projects/{project}/next/")
    [guess] = studio("GET", "predictions/", params={"task": task["id"]})
    assert (guess["model_version"], guess["result"]) == (model_id, choice(true_class(task["data"]["text"])))
    annotate(studio, task, "neg")
    until(lambda: server.call("GET", f"/v1/pools/{pool_id}")["class_counts"] == {"neg": 21, "pos": 20}, seconds=10)


def test_several_choices_through_the_connector_and_the_backend(studio, server):
    from entropick import Client
    from entropick.label_studio.project import Project
    from entropick.label_studio.sync import Connector

    config = MULTIPLE_CONFIG.replace("</Choices>", '<Choice value="odd"/></Choices>')
    project = studio("POST", "projects/", json={"title": "Tags", "label_config": config})["id"]
    tasks = [{"data": {"text": item["text"], "item_id": item["id"]}} for item in tagged(200, labeled=False)]
    studio("POST", f"projects/{project}/import", json=tasks)
    client, given, suggested = Client(server.url, progress=False), {}, []
    connector = Connector(Project(studio.url, TOKEN, project), client, {"size": 20}, suggest=True)
    for _ in range(3):
        for pick in connector.sync().selection:
            task = studio("GET", f"projects/{project}/next/")
            regions = [region for guess in task["predictions"] for region in guess["result"]]
            suggested.append(sorted(name for region in regions for name in region["value"]["choices"]))
            assert (task["data"]["item_id"], suggested[-1]) == (pick.id, pick.predicted_label or [])
            given[pick.id] = tags = true_tags(pick.text)
            studio("POST", f"tasks/{task['id']}/annotations/", json={"result": choice(*tags) if tags else []})
    pool = client.pool(connector.sync().pool["id"])
    assert {item.id: item.label for item in pool.items(split="train")} == given
    assert [] in given.values() and max(map(len, suggested)) > 1

    for form in ("JSON", "JSON_MIN", "CSV"):
        query = {"exportType": form, "download_all_tasks": "true"}
        headers = {"Authorization": f"Token {TOKEN}"}
        export = httpx2.get(f"{studio.url}/api/projects/{project}/export", params=query, headers=headers, timeout=120)
        copy = server.call("POST", "/v1/pools?multi_label=true", 201, content=export.content)
        assert {item["id"]: item["label"] for item in server.items(copy["id"], split="train")} == given, form

    other = studio("POST", "projects/", json={"title": "More tags", "label_config": config})["id"]
    studio("POST", f"projects/{other}/import", json=[{"text": "great superb purple walrus", "item_id": "new"}])
    studio(
        "POST", "ml/", json={"project": other, "title": "Tags", "url": f"{server.url}/v1/pools/{pool.id}/label-studio"}
    )
    task = studio("GET", f"projects/{other}/next/")
    assert [guess["result"] for guess in studio("GET", "predictions/", params={"task": task["id"]})] == [
        choice("pos", "odd")
    ]
    studio("POST", f"tasks/{task['id']}/annotations/", json={"result": choice("neg", "odd")})
    until(lambda: [item.label for item in pool.items(id="new")] == [["neg", "odd"]], seconds=10)


def test_the_exports_of_a_taxonomy_on_a_nested_text_with_a_repeated_id(studio, server):
    config = (
        '<View><Text name="text" value="$doc.body"/><Taxonomy name="topic" toName="text">'
        '<Choice value="help"><Choice value="bills"/><Choice value="parcels"/></Choice></Taxonomy></View>'
    )
    project = studio("POST", "projects/", json={"title": "Taxonomy", "label_config": config})["id"]
    expected = {"I was charged twice": "help / bills", "My parcel is late": "help / parcels"}
    tasks = []
    for text, label in expected.items():
        region = {
            "from_name": "topic",
            "to_name": "text",
            "type": "taxonomy",
            "value": {"taxonomy": [label.split(" / ")]},
        }
        tasks.append({"data": {"id": "same", "doc": {"body": text}}, "annotations": [{"result": [region]}]})
    studio("POST", f"projects/{project}/import", json=tasks)
    for form in ("JSON", "JSON_MIN", "CSV"):
        url, headers = (
            f"{studio.url}/api/projects/{project}/export?exportType={form}",
            {"Authorization": f"Token {TOKEN}"},
        )
        pool = server.call("POST", "/v1/pools", 201, content=httpx2.get(url, headers=headers, timeout=120).content)
        assert {item["text"]: item["label"] for item in server.items(pool["id"])} == expected, form
