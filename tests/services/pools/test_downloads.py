import asyncio
import csv
import io
import json

import pytest

from entropick.api import downloads
from entropick.client import Client
from entropick.services.jobs.finishing.export import export_completed
from entropick.services.jobs.following import export_job
from entropick.services.pools import export
from entropick.services.settings import Settings
from entropick.services.store.engine.database import Store
from entropick.services.tables.export_formats import ExportOptions
from entropick.services.tables.writing import FileOptions, as_table
from tests.commands import invoke
from tests.samples import refusal, reviews, texts
from tests.services.pools.transfers import download, upload


def rows(server, path, **query):
    response = download(server, path, **query)
    if "csv" in response.headers["content-type"]:
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    return list(map(json.loads, response.text.splitlines()))


def finished_job(server, pool_id, *kind, **request):
    job_id = server.start(pool_id, *kind, **request)
    server.result(job_id)
    return job_id


@pytest.mark.parametrize("query", [{}, {"format": "csv"}, {"original": True}, {"original": True, "current": True}])
@pytest.mark.parametrize("multi_label", [False, True])
def test_label_keeps_the_items_that_have_it_now(server, query, multi_label):
    labels = {"a": ["Find", "other"] if multi_label else "Find", "b": "other", "c": None, "d": None}
    items = [{"id": name, "text": name, "label": label} for name, label in labels.items()]
    pool_id = server.pool(items, multi_label=multi_label)
    server.label(pool_id, {"d": "Find"})
    assert [row["id"] for row in rows(server, f"pools/{pool_id}", label="find", **query)] == ["a", "d"]
    assert "'Find', 'other'" in refusal(server.http.get(f"/v1/pools/{pool_id}/export", params=query | {"label": "x"}))


def test_label_keeps_a_completions_labels_too(server, tmp_path):
    items = reviews(20) + reviews(10, labeled=False)
    pool_id = server.pool(items)
    query = {"completion": finished_job(server, pool_id, "completions"), "guess_open": True}
    wanted = [row["id"] for row in rows(server, f"pools/{pool_id}", **query) if row["label"] == "pos"]
    assert 10 < len(wanted) < 20
    for form in ({}, {"format": "csv"}, {"original": True}):
        assert [row["id"] for row in rows(server, f"pools/{pool_id}", label="pos", **query, **form)] == wanted

    (tmp_path / "a.json").write_text(json.dumps(items))
    table = invoke("complete", tmp_path / "a.json", "--label=pos", f"--url={server.url}").stdout
    assert [row["id"] for row in csv.DictReader(io.StringIO(table.lstrip("\ufeff")))] == wanted


def test_a_training_cut_can_carry_todays_labels_and_class_names(server):
    pool_id = server.pool(reviews(20))
    job = f"jobs/{finished_job(server, pool_id, size=6, purpose='train')}"
    then = rows(server, job)
    positive = [row["id"] for row in then if row["label"] == "pos"]
    assert positive and [row["id"] for row in rows(server, job, label="pos", original=True)] == positive

    new_names = {"pos": "neg", "neg": "bad"}
    server.call("PATCH", f"/v1/pools/{pool_id}", json={"rename_classes": new_names})
    assert rows(server, job) == then
    renamed = [row | {name: new_names[row[name]] for name in ("label", "predicted_label")} for row in then]
    assert rows(server, job, current=True) == renamed
    originals = rows(server, job, current=True, original=True, label="neg")
    assert [(row["id"], row["entropick_label"]) for row in originals] == [(item_id, "neg") for item_id in positive]


@pytest.mark.parametrize(
    ("name", "stem"), [("a.csv", "a"), ("x" * 200, "x" * 150), ('"/\r\n', "download"), ("-rf", "rf")]
)
def test_a_jobs_download_is_not_named_like_the_upload(server, name, stem):
    job_id = finished_job(server, server.pool(reviews(2), name=name), size=1)
    disposition = download(server, f"jobs/{job_id}").headers["content-disposition"]
    assert disposition == f'attachment; filename="{stem}-selection.csv"'


@pytest.mark.parametrize("multi_label", [False, True])
def test_an_export_is_the_pool_as_it_was_when_it_began(each_server, monkeypatch, multi_label):
    server = each_server
    monkeypatch.setattr(export, "ITEMS_PER_READ", 2)
    store = Store(Settings(data_dir=server.data_dir, database_url=server.environment.get("ENTROPICK_DATABASE_URL")))
    pool_id = server.pool(reviews(20) + reviews(8, labeled=False), multi_label=multi_label)
    server.label(pool_id, {"u4": "neg", "u5": "merged", "u6": "removed"}, annotator="first")
    server.label(pool_id, {"u4": "pos", "u5": "pos"}, annotator="second")
    server.label(pool_id, {"u4": "neg"}, annotator="second")
    completion = finished_job(server, pool_id, "completions")
    selection = finished_job(server, pool_id, size=8, purpose="train", prune=True)

    def begin():
        for form in ({"format": "jsonl"}, {"format": "csv"}, {"format": "csv", "original": True, "label": "pos"}):
            options = ExportOptions(**form, current=True)
            yield export.export_pool(store, pool_id, options).chunks
            yield export_completed(store, pool_id, completion, options, guess_open=True).chunks
            yield export_job(store, selection, options).chunks

    expected = [b"".join(chunks) for chunks in begin()]
    begun = [(next(chunks), chunks) for chunks in begin()]
    server.label(pool_id, {"u6": None}, annotator="first")
    server.change(pool_id, rename_classes={"pos": "neg", "neg": "pos", "merged": "neg"}, remove_classes=["removed"])
    server.label(pool_id, {"u4": "merged", "u7": "new", "l19": "new"}, annotator="second")
    assert [first + b"".join(rest) for first, rest in begun] == expected
    assert b"".join(next(begin())) != expected[0]


def test_a_csv_says_how_many_cells_got_an_apostrophe(server, tmp_path):
    items = texts("@a", "=b", "-1", "plain")
    with Client(server.url, progress=False) as client:
        pool = client.create_pool(items)
        job_id = pool.select(size=4).job_id
        for file in (pool.export("csv"), pool.export("csv", original=True), client.export(job_id)):
            assert [(warning.code, warning.params) for warning in file.warnings] == [("formulas_escaped", {"count": 2})]
        assert pool.export("csv", exact=True).warnings == pool.export("xlsx").warnings == []
    [warning] = json.loads(download(server, f"pools/{pool.id}", format="csv").headers["Entropick-Warnings"])
    assert warning["params"] == {"count": 2}

    (tmp_path / "a.csv").write_text("text\n@a\nb\n")
    command = ["select", tmp_path / "a.csv", "--size=2", "--original", f"--url={server.url}"]
    said = invoke(*command).stderr
    assert "1 cell " in said and "--exact" in said and "XLSX" in said
    assert "apostrophe" not in invoke(*command, "--exact").stderr


@pytest.mark.parametrize(("whole", "code"), [(False, "formulas_not_counted"), (True, "formulas_escaped")])
def test_a_large_csv_is_only_held_back_on_request(monkeypatch, whole, code):
    monkeypatch.setattr(downloads, "AHEAD_BYTES", 8)
    monkeypatch.setattr(downloads, "BLOCK_BYTES", 4)

    async def body_of(response):
        return b"".join([block async for block in response.body_iterator])

    file = as_table([{"text": "a"}] * 20 + [{"text": "=b"}], ["text"], FileOptions(format="csv"))
    response = downloads.stream(file, count_escapes=whole)
    assert [warning["code"] for warning in json.loads(response.headers["Entropick-Warnings"])] == [code]
    assert asyncio.run(body_of(response)) == b"text\r\n" + b"a\r\n" * 20 + b"'=b\r\n"


@pytest.mark.parametrize("form", ["jsonl", "csv", "xlsx"])
@pytest.mark.parametrize("fields", [{}, {"multi_label": True}, {"classes": ["zoo", "gone", "mid", "art"]}])
def test_a_pool_keeps_its_goal_its_keys_and_its_name(server, form, fields):
    pool_id = server.pool(texts("a", "b", "c", "d"), name="Q1: what/why?", goal={"max_error": 0.02}, **fields)
    server.label(pool_id, {"x3": "zoo", "x2": "gone", "x1": "mid", "x0": "art"})
    server.change(pool_id, rename_classes={"gone": "art"})
    pool = server.call("GET", f"/v1/pools/{pool_id}")
    assert pool["class_keys"] == {"zoo": "1", "mid": "3", "art": "4"}

    file = download(server, f"pools/{pool_id}", format=form)
    assert f'"Q1 what why.{form}"' in file.headers["content-disposition"]
    files = {"file": (f"Q1 what why.{form}", file.content)}
    again = server.call("POST", "/v1/pools", 201, files=files, params={"name": "Q1 what why"})
    for name in ("name", "goal", "class_keys", "classes", "counts", "warnings"):
        assert again[name] == pool[name]
    assert download(server, f"pools/{again['id']}").text == download(server, f"pools/{pool_id}").text


@pytest.mark.parametrize("new_count", [1, 2500])
def test_adding_known_texts_without_ids_warns(each_server, new_count):
    path = f"/v1/pools/{each_server.pool(texts('a', 'b', 'c', ' '))}/items"

    def warned(items):
        pool = each_server.http.post(path, json={"items": items}).raise_for_status().json()
        return [warning["params"] for warning in pool["warnings"] if warning["code"] == "texts_already_in_pool"]

    assert warned([{"id": "again", "text": "a"}, {"text": " "}, {"text": "twice"}, {"text": "twice"}]) == []
    added = [*(f"new {number}" for number in range(new_count)), "b", "a", "a"]
    assert warned([{"text": text} for text in added]) == [{"count": 3, "examples": ["a", "b"]}]


def test_a_cut_that_would_miss_the_labeled_rows_warns(server):
    def left_out(pool_id, **request):
        result = server.select(pool_id, purpose="train", strategy="random", **request)
        return [warning["params"] for warning in result["warnings"] if warning["code"] == "labeled_items_left_out"]

    one_blank = server.pool(reviews(40) + reviews(1, labeled=False))
    assert left_out(one_blank, size=1) == [{"candidates": 1, "labeled": 40, "suggested": 0}]

    pool_id = server.pool(reviews(20) + reviews(30, labeled=False))
    assert left_out(pool_id, size=5) == []
    completion = finished_job(server, pool_id, "completions")
    finished = upload(server, download(server, f"pools/{pool_id}", completion=completion, guess_open=True).text)["id"]
    assert left_out(finished, size=5) == [{"candidates": 30, "labeled": 20, "suggested": 30}]
    assert left_out(finished, size=5, prune=True) == []
