import csv
import io
import json

import pytest

from tests.commands import invoke
from tests.samples import refusal, reviews
from tests.services.pools.test_export import download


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
