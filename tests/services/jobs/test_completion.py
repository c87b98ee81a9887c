import csv
import io
import json

import pytest

from tests.samples import OPPOSITE, codes, refusal, reviews, texts, truth_of


class Project:
    """A pool of clear texts, and a fifth whose class no model can tell."""

    def __init__(self, server, count=600, extra=()):
        self.server = server
        items = reviews(count, labeled=False)
        self.truth = truth_of(items)
        for number, item in enumerate(items):
            if number % 5 == 0:
                item["text"] = "the film plot"
        self.id = server.pool([*reviews(40), *items, *extra])

    def label(self, ids, **fields):
        return self.server.label(self.id, {item_id: self.truth[item_id] for item_id in ids}, **fields)

    def draw(self, size=150, **request):
        return self.server.select(self.id, size=size, purpose="check", **request)["ids"]

    def complete(self, **request):
        self.job_id = self.server.start(self.id, "completions", **request)
        return self.server.result(self.job_id)

    def file(self, **query):
        path = f"/v1/pools/{self.id}/export"
        return self.server.http.get(path, params={"completion": self.job_id, **query}).raise_for_status().content

    def rows(self, **query):
        return {row["id"]: row for row in map(json.loads, self.file(**query).splitlines())}


@pytest.fixture
def project(server):
    return Project(server)


def test_a_pool_is_finished_within_its_bound(each_server):
    project = Project(each_server, extra=texts(" "))
    each_server.skip(project.id, "u1")
    project.label(project.draw())
    result = project.complete()
    counts = result["counts"]
    assert counts["human"] == 190 and counts["model"] > 350 and counts["open"] > 0 and sum(counts.values()) == 639
    assert 0 < result["error_bound"] <= 0.05 and result["model"]["train_items"] == 40
    accuracy = result["accuracy"]
    assert accuracy["items"] == 150 and accuracy["low"] < accuracy["estimate"] < accuracy["high"]
    assert sum(recall["items"] for recall in result["recall"].values()) == 150

    open_ids = {key for key, row in project.rows().items() if row["source"] is None} - {"x0", "u1"}
    picked = []
    while ids := each_server.select(project.id, size=30, completion=project.job_id)["ids"]:
        project.label(ids)
        picked += ids
    assert sorted(picked) == sorted(open_ids) and len(picked) == counts["open"]

    rows = project.rows()
    by_model = {key: row for key, row in rows.items() if row["source"] == "model"}
    assert len(by_model) == counts["model"] and all(row["label"] == row["predicted_label"] for row in by_model.values())
    assert sum(row["label"] != project.truth[key] for key, row in by_model.items()) <= result["error_bound"] * 639
    assert [key for key, row in rows.items() if row["label"] is None] == ["u1", "x0"]
    assert "Error against the share" in each_server.http.get(f"/v1/jobs/{project.job_id}/report").text


def test_checks_are_kept_from_others_and_become_validation(each_server):
    project = Project(each_server, 100)
    first, top_up = project.draw(40), project.draw(40)
    others = each_server.select(project.id, size=99, duplicates="keep")["ids"]
    assert len({*first, *top_up, *others}) == 100 == len(first + top_up + others)
    assert sum(int(key[1:]) % 5 == 0 for key in first) > 1  # copies of one text
    project.label(first)
    assert {item["id"] for item in each_server.items(project.id, split="validation")} == set(first)
    stopping = each_server.select(project.id, size=1)["stopping"]
    assert stopping["accuracy"]["items"] == 40 and set(stopping["precision"]) == {"neg", "pos"}


def test_an_annotator_gets_their_open_checks_back(project):
    first = project.draw(10, annotator="ann")
    project.label(first[:4], annotator="ann")
    assert project.draw(10, annotator="ann")[:6] == first[4:]


@pytest.mark.parametrize("option", [{"strategy": "margin"}, {"balance": True}, {"prune": True}])
def test_a_check_cannot_be_steered(project, option):
    response = project.server.http.post(
        f"/v1/pools/{project.id}/selections", json={"size": 5, "purpose": "check", **option}
    )
    assert next(iter(option)) in refusal(response)


def test_without_checks_of_our_own_nothing_is_labeled_and_the_advice_gives_enough(server):
    project = Project(server, extra=reviews(200, prefix="v", split="validation"))
    result = project.complete()
    assert result["counts"]["model"] == 0 and codes(result) == ["too_few_checks", "validation_not_drawn"]
    needed = result["advice"]["checks_needed"]
    assert str(needed) in result["advice"]["detail"]
    project.label(project.draw(needed - 1))
    assert project.complete()["counts"]["model"] == 0
    project.label(project.draw(1))
    assert project.complete()["counts"]["model"] > 0


def test_check_labels_touch_neither_the_model_nor_the_order(project):
    ids = project.draw()
    project.label(ids)
    model_id, before = project.complete()["model"]["id"], project.rows()
    project.server.label(project.id, dict.fromkeys(ids, "a class that only checks have"))
    result, after = project.complete(), project.rows()
    assert result["model"]["id"] == model_id and result["accuracy"]["estimate"] == 0
    assert [row["confidence"] for row in after.values()] == [row["confidence"] for row in before.values()]


def test_labeling_the_copies_of_checks_teaches_the_model_nothing(server):
    items = [{"id": f"{n}{copy}", "text": f"w{n}x"} for n in range(300) for copy in "ab"]
    pool_id = server.pool(reviews(20) + items)
    checks = server.select(pool_id, size=100, purpose="check")["ids"]
    server.label(pool_id, {key[:-1] + copy: ["pos", "neg"][int(key[:-1]) % 2] for key in checks for copy in "ab"})
    result = server.result(server.start(pool_id, "completions"))
    assert result["model"]["train_items"] == 20 and "copies_of_checks" in codes(result)
    assert not set(checks) & set(server.result(server.start(pool_id, "audits"))["ids"])


def test_gaps_count_as_errors_and_a_release_takes_back_only_the_end(project):
    job_id = project.server.start(project.id, size=200, purpose="check")
    ids = project.server.result(job_id)["ids"]
    project.label(ids[1:120])
    held_back = project.complete()
    assert "checks_unanswered" in codes(held_back) and held_back["advice"]["action"] == "answer_checks"
    project.server.call("POST", f"/v1/jobs/{job_id}/release")
    released = project.complete()
    assert held_back["accuracy"]["low"] < 0.6 < released["accuracy"]["low"]
    assert released["advice"]["labels"] == 2 and released["counts"]["model"] > held_back["counts"]["model"] + 100


def test_lost_checks_withhold_the_labels_until_a_new_sample(project):
    ids = project.draw(100)
    project.label(ids)
    project.server.delete(project.id, *ids[:3])
    project.server.edit(project.id, {"id": ids[3], "text": "mended"}, {"id": ids[4], "split": "train"})
    project.server.skip(project.id, ids[5])
    result = project.complete()
    assert result["counts"]["model"] == 0 and {"checks_lost", "checks_skipped"} <= set(codes(result))
    project.label(project.draw(100))
    result = project.complete()
    assert result["counts"]["model"] > 200 and result["accuracy"]["items"] == 100


def test_texts_added_or_edited_after_the_draw_stay_open(project):
    ids = project.draw()
    project.label(ids)
    edited = next(key for key in project.truth if key not in ids)
    project.server.edit(project.id, {"id": edited, "text": "great lovely superb"})
    project.server.call("POST", f"/v1/pools/{project.id}/items", json={"items": texts("great superb")})
    assert "not_covered" in codes(project.complete())
    rows = project.rows()
    assert [(rows[key]["source"], rows[key]["predicted_label"]) for key in (edited, "x0")] == [(None, "pos")] * 2


def test_suggestions_count_through_the_model_if_they_came_before_the_draw(server):
    items = reviews(400, labeled=False, classes=("pos", "odd"))
    truth = truth_of(items)
    pool_id, opposite = server.pool(items), {"pos": "odd", "odd": "pos"}
    server.label(pool_id, truth, source="model")
    checks = server.select(pool_id, size=100, purpose="check")["ids"]
    server.label(pool_id, {key: truth[key] for key in checks})
    first = server.result(server.start(pool_id, "completions"))
    assert first["counts"] == {"human": 100, "model": 300, "open": 0} and first["advice"]["action"] == "done"
    server.label(pool_id, {key: opposite[label] for key, label in truth.items() if key not in checks}, source="model")
    second = server.result(server.start(pool_id, "completions"))
    assert second["model"]["id"] == first["model"]["id"] and "suggestions_after_draw" in codes(second)


def test_the_export_follows_later_changes(project):
    project.label(project.draw())
    project.complete()
    by_model = [key for key, row in project.rows().items() if row["source"] == "model"]
    relabeled, edited, deleted, skipped, kept = by_model[:5]
    server = project.server
    server.label(project.id, {relabeled: "other"})
    server.edit(project.id, {"id": edited, "text": "something else"})
    server.delete(project.id, deleted)
    server.skip(project.id, skipped)
    server.change(project.id, rename_classes={"pos": "good", "neg": "bad"})
    rows = project.rows()
    assert (rows[relabeled]["label"], rows[relabeled]["source"]) == ("other", "human") and deleted not in rows
    assert rows[edited]["source"] is rows[edited]["predicted_label"] is rows[skipped]["label"] is None
    assert rows[kept]["label"] == {"pos": "good", "neg": "bad"}[project.truth[kept]]
    assert edited in server.select(project.id, size=999, completion=project.job_id)["ids"]


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_uploaded_again_the_models_labels_are_suggestions(project, form):
    project.label(project.draw())
    counts = project.complete()["counts"]
    copy = project.server.call("POST", "/v1/pools", 201, content=project.file(format=form))
    items = project.server.items(copy["id"])
    assert sum(item["label"] is not None for item in items) == counts["human"]
    assert sum(item["suggestion"] is not None for item in items) == counts["model"]
    assert all(item["meta"] is None for item in items)


def test_any_other_files_source_column_stays_in_meta(server):
    [item] = server.items(server.pool([{"text": "t", "label": "generated", "source": "model"}]))
    assert (item["label"], item["meta"]) == ("generated", {"source": "model"})


def test_an_export_with_columns_dropped_still_keeps_the_sources_apart(server):
    table = "text,label, Source,confidence\na,x, Model,0.9\nb,x,human,0.8\nc,x,,0.7\n"
    items = server.items(server.call("POST", "/v1/pools", 201, content=table)["id"])
    assert [(item["label"], item["suggestion"]) for item in items] == [(None, "x"), ("x", None), ("x", None)]
    assert [item["meta"]["confidence"] for item in items] == ["0.9", "0.8", "0.7"]


def test_the_csv_has_the_users_own_columns(server):
    project = Project(server, 10, extra=[{"id": "m", "text": "great", "meta": {"source": "=web", "tags": ["a"]}}])
    project.complete()
    row = list(csv.DictReader(io.StringIO(project.file(format="csv", guess_open=True).decode("utf-8-sig"))))[-1]
    assert (row["meta_source"], row["tags"], row["source"], row["guaranteed"]) == ("'=web", '["a"]', "model", "False")


def test_picks_from_a_completion_can_overlap_and_tell_of_what_is_newer(project):
    server = project.server
    project.complete()
    old_id = project.job_id
    first = server.select(project.id, size=4, completion=old_id, annotator="ann")["ids"]
    project.label(first, annotator="ann")
    server.call("POST", f"/v1/pools/{project.id}/items", json={"items": texts("late")})
    project.complete()
    second = server.select(project.id, size=4, completion=old_id, annotator="bob", overlap=0.5)
    assert len(set(second["ids"]) & set(first)) == 2
    assert {"newer_completion", "added_after_completion"} <= set(codes(second))


def test_only_a_finished_completion_of_the_pool_can_be_named(project):
    server, other = project.server, Project(project.server, 10)
    other.complete()
    path = f"/v1/pools/{project.id}"
    assert "no completion" in refusal(server.http.get(f"{path}/export", params={"completion": other.job_id}))
    assert "no job" in refusal(server.http.post(f"{path}/selections", json={"size": 1, "completion": "job_0"}), 404)
    unlabeled = server.pool(texts("a", "b"))
    assert "two classes" in refusal(server.http.post(f"/v1/pools/{unlabeled}/completions", json={}))


def test_the_items_own_probabilities_can_be_certified(server):
    items = [{"id": n, "text": f"t{n}", "probabilities": {"no": 0.1, "yes": 0.9}} for n in range(300)]
    pool_id = server.pool(items)
    server.label(pool_id, dict.fromkeys(server.select(pool_id, size=80, purpose="check")["ids"], "Yes"))
    assert server.result(server.start(pool_id, "completions"))["counts"] == {"human": 80, "model": 220, "open": 0}


def test_a_completions_bound_follows_the_pool(project):
    def live():
        return project.server.call("GET", f"/v1/pools/{project.id}/completions/{project.job_id}")["error_bound"]

    project.label(checks := project.draw())
    bound = project.complete()["error_bound"]
    assert live() == bound
    entries = [{"id": key, "skip": True} for key, row in project.rows().items() if row["source"] is None]
    project.server.call("PUT", f"/v1/pools/{project.id}/labels", json={"labels": entries})
    assert live() == pytest.approx(bound * 640 / (640 - len(entries))) and entries
    project.server.label(project.id, {key: OPPOSITE[project.truth[key]] for key in checks[:30]})
    assert live() > 0.1


def test_checks_that_are_changed_to_the_guess_gain_nothing(project):
    project.label(checks := project.draw())
    first = project.complete()
    rows = project.rows()
    project.server.label(project.id, {key: rows[key]["predicted_label"] for key in checks})
    second = project.complete()
    assert second["counts"] == first["counts"] and codes(second) == ["checks_changed"]
