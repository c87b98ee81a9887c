"""What the service keeps so that every browser and client sees the same: keys, the goal, and what is still open."""

import json

import pytest

from tests.samples import refusal, reviews, texts, true_class


def test_a_class_keeps_its_key(each_server):
    pool_id = each_server.pool(texts("a"), classes=["spam", "ham", "eggs"])
    each_server.change(pool_id, add_classes=["bacon"], rename_classes={"spam": "junk"})
    keys = each_server.change(pool_id, rename_classes={"ham": "junk"})["class_keys"]
    assert keys == {"junk": "1", "eggs": "3", "bacon": "4"}


@pytest.mark.parametrize(
    ("classes", "keys"),
    [
        (["5", "0", "none"], {"5": "5", "0": "0"}),
        (["1", "10", "2"], {"2": "2"}),
        (["2 stars", "bad"], {}),
        (["loan_37", "loan_4", "mp3"], {"loan_4": "4"}),
        (["billing", "shipping", "account", "2fa"], {"billing": "1", "account": "3"}),
        (["flu", "covid 19", "cold", "other"], {"cold": "3", "other": "4"}),
        (["spam", "ham", "tier_5"], {"spam": "1", "ham": "2", "tier_5": "5"}),
    ],
)
def test_a_digit_never_stands_for_another_number(server, classes, keys):
    assert server.call("GET", f"/v1/pools/{server.pool(texts('a'), classes=classes)}")["class_keys"] == keys


def test_the_target_follows_its_class_and_an_export(server):
    pool_id = server.pool(reviews(4))
    assert "'odd'" in refusal(server.http.patch(f"/v1/pools/{pool_id}", json={"target": "odd"}))
    server.change(pool_id, target="pos")
    assert server.change(pool_id, rename_classes={"pos": "good"})["target"] == "good"
    assert server.call("GET", f"/v1/pools/{server.copy_of(pool_id)}")["target"] == "good"
    assert server.change(pool_id, target=None)["target"] is None


def test_known_classes_take_a_former_name_and_refuse_a_new_one(server):
    pool_id = server.pool(reviews(4) + texts("a"))
    server.change(pool_id, rename_classes={"pos": "good"})
    assert server.label(pool_id, {"x0": "pos"}, known_classes=True)["class_counts"] == {"good": 3, "neg": 2}
    body = {"labels": [{"id": "x0", "label": "god"}], "known_classes": True}
    assert "'god'" in refusal(server.http.put(f"/v1/pools/{pool_id}/labels", json=body))


def test_a_persons_batches_are_released_and_nobody_elses(each_server):
    pool_id = each_server.pool(reviews(6, labeled=False))
    of_ann, _ = (each_server.select(pool_id, size=3, annotator=name)["ids"] for name in ("ann", "bob"))
    each_server.call("POST", f"/v1/pools/{pool_id}/release", 204, json={"annotator": "ann"})
    assert sorted(each_server.select(pool_id, size=6, annotator="eve")["ids"]) == sorted(of_ann)


def test_original_rows_come_with_the_labels_given_since(server):
    pool_id = server.pool(texts("a", "b"))
    server.label(pool_id, {"x1": "pos"})
    export = server.http.get(f"/v1/pools/{pool_id}/export", params={"original": True, "current": True})
    assert [json.loads(line)["entropick_label"] for line in export.text.splitlines()] == [None, "pos"]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_models_labels_beside_the_original_rows_upload_as_suggestions(server, format):
    pool_id = server.pool(reviews(40) + reviews(200, labeled=False))
    drawn = server.select(pool_id, size=60, purpose="check")["ids"]
    server.label(pool_id, {item["id"]: true_class(item["text"]) for item in server.items(pool_id, id=drawn)})
    job_id = server.start(pool_id, "completions")
    counts = server.result(job_id)["counts"]
    query = {"completion": job_id, "original": True, "format": format}
    rows = server.http.get(f"/v1/pools/{pool_id}/export", params=query).content
    again = server.call("POST", "/v1/pools?label_column=entropick_label&ignore_column=label", 201, content=rows)
    assert counts["model"] > 0
    assert again["counts"]["labeled"] == counts["human"]


def test_pools_are_searched_by_name_and_jobs_by_kind(each_server):
    ids = [each_server.pool(reviews(8), name=name) for name in ("Ärger 100%", "ärger im Mai", "100 Fragen")]
    for words, found in (("ÄRGER", [ids[1], ids[0]]), ("100% ärg", [ids[0]])):
        assert [pool["id"] for pool in each_server.call("GET", "/v1/pools", params={"q": words})["pools"]] == found
    audit = each_server.call("POST", f"/v1/pools/{ids[0]}/audits", 202, json={})
    for kind, found in (("audit", [audit["id"]]), ("selection", [])):
        jobs = each_server.call("GET", "/v1/jobs", params={"pool_id": ids[0], "kind": kind})["jobs"]
        assert [job["id"] for job in jobs] == found


def test_a_lost_check_is_not_counted_as_answered(server):
    pool_id = server.pool(reviews(20) + reviews(30, labeled=False))
    drawn = [check for _ in range(2) for check in server.select(pool_id, size=3, purpose="check")["ids"]]
    server.label(pool_id, dict.fromkeys(drawn, "pos"))

    def counts():
        checks = server.call("GET", f"/v1/pools/{pool_id}/checks")
        return checks["drawn"], checks["answered"], checks["waiting"]

    server.edit(pool_id, {"id": drawn[0], "meta": {"seen": True}})
    assert counts() == (6, 6, 0)
    server.edit(pool_id, {"id": drawn[0], "text": "another text"})
    assert counts() == (6, 5, 0)
    server.edit(pool_id, {"id": drawn[1], "split": "train"})
    assert counts() == (6, 4, 0)
    server.delete(pool_id, drawn[5])
    assert counts() == (6, 3, 0)


def test_waiting_checks_and_a_completions_present_counts(each_server):
    pool_id = each_server.pool(reviews(20) + reviews(30, labeled=False))
    classes = {item["id"]: true_class(item["text"]) for item in each_server.items(pool_id)}
    answered, skipped, *waiting = each_server.select(pool_id, size=5, purpose="check", annotator="ann")["ids"]
    each_server.label(pool_id, {answered: classes[answered]})
    each_server.skip(pool_id, skipped)
    checks = each_server.call("GET", f"/v1/pools/{pool_id}/checks?limit=2")
    assert (checks["drawn"], checks["answered"], checks["waiting"]) == (5, 1, 3)
    assert [(check["id"], check["annotator"]) for check in checks["items"]] == [(each, "ann") for each in waiting[:2]]

    job_id = each_server.call("POST", f"/v1/pools/{pool_id}/completions", 202, json={})["id"]
    result = each_server.result(job_id)
    then = result["counts"] | {"error_bound": pytest.approx(result["error_bound"])}
    each_server.label(pool_id, {waiting[0]: classes[waiting[0]]})
    now = each_server.call("GET", f"/v1/pools/{pool_id}/completions/{job_id}")
    assert now == then | {"human": then["human"] + 1, "open": then["open"] - 1}


def test_picks_download_as_they_were_or_as_they_are(server):
    pool_id = server.pool(reviews(20) + reviews(10, labeled=False))
    job_id = server.start(pool_id, size=3)
    labeled, skipped, untouched = server.result(job_id)["ids"]
    server.label(pool_id, {labeled: "pos"})
    server.skip(pool_id, skipped)

    def labels(**options):
        lines = server.http.get(f"/v1/jobs/{job_id}/export", params={"format": "jsonl", **options}).text.splitlines()
        return {row["id"]: row["label"] for row in map(json.loads, lines)}

    assert labels() == {labeled: None, skipped: None, untouched: None}
    assert labels(current=True) == {labeled: "pos", skipped: None, untouched: None}
    assert labels(only_open=True) == {untouched: None}
