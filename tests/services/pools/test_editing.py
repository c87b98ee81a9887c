from itertools import count

import pytest

from tests.endless import start_endless
from tests.samples import codes, refusal, reviews, texts
from tests.servers import until


def test_classes_are_described_added_swapped_merged_and_removed(each_server):
    items = [{"text": label, "label": label} for label in "aab"]
    pool_id = each_server.pool(items, classes=["a", {"name": "b", "description": "Bees"}, "c"])
    pool = each_server.change(pool_id, name="N", guidelines="G", rename_classes={"A": "b", "b": "a"}, add_classes=["d"])
    assert (pool["class_counts"], pool["class_descriptions"]) == ({"b": 2, "a": 1, "c": 0, "d": 0}, {"a": "Bees"})
    assert "2 texts" in refusal(each_server.http.patch(f"/v1/pools/{pool_id}", json={"remove_classes": ["c", "b"]}))

    pool = each_server.change(
        pool_id, rename_classes={"b": "A"}, remove_classes=["c"], class_descriptions={"d": "Dees"}
    )
    assert (pool["class_counts"], pool["class_descriptions"]) == ({"a": 3, "d": 0}, {"a": "Bees", "d": "Dees"})
    assert len(each_server.items(pool_id, label="a")) == 3
    copy = each_server.call("GET", f"/v1/pools/{each_server.copy_of(pool_id)}")
    for name in ("name", "guidelines", "class_counts", "class_descriptions"):
        assert copy[name] == pool[name]
    assert each_server.change(pool_id, name="N")["version"] == pool["version"]


def test_a_class_that_only_a_minority_chose_cannot_be_removed(server):
    answers = [{"annotator": who, "label": label} for who, label in zip("xyz", "aab", strict=True)]
    pool_id = server.pool([{"text": "t", "annotations": answers}])
    assert "answer" in refusal(server.http.patch(f"/v1/pools/{pool_id}", json={"remove_classes": ["b"]}))


def test_an_added_class_leaves_an_open_pool_open(server):
    pool_id = server.pool(texts("t"))
    server.change(pool_id, add_classes=["a"])
    assert server.label(server.copy_of(pool_id), {"x0": "b"})["class_counts"] == {"a": 0, "b": 1}


def test_old_and_queued_jobs_keep_the_names_that_they_had(server):
    pool_id = server.pool(reviews(20))
    finished = server.start(pool_id, size=4)
    model_id = server.result(finished)["model"]["id"]
    blocker, queued = start_endless(server), server.start(pool_id, size=4, seed=1)
    server.change(pool_id, rename_classes={"pos": "good", "neg": "bad"})
    server.call("POST", f"/v1/jobs/{blocker}/cancel")
    assert (
        server.result(queued)["model"]["classes"]
        == server.call("GET", f"/v1/models/{model_id}")["classes"]
        == ["neg", "pos"]
    )
    assert {pick["label"] for pick in server.exported(finished)} == {"neg", "pos"}
    assert server.select(pool_id, size=4)["model"]["classes"] == ["bad", "good"]


def test_a_new_spelling_does_not_reach_an_old_version(server):
    pool_id = server.pool(texts("one", "two"))
    server.label(pool_id, {"x0": "Spam", "x1": "ham"})
    job_id = server.start(pool_id, size=2, purpose="train", strategy="random")
    server.result(job_id)
    server.label(pool_id, {"x0": None})
    assert server.label(pool_id, {"x0": "SPAM"})["classes"] == ["ham", "SPAM"]
    assert {pick["label"] for pick in server.exported(job_id)} == {"Spam", "ham"}


def test_items_are_edited_moved_and_deleted(each_server):
    pool_id = each_server.pool(reviews(6) + texts("great", "awful", " "))
    job_id = each_server.start(pool_id, size=9)
    each_server.result(job_id)
    each_server.edit(
        pool_id,
        {"id": "x2", "text": "superb", "meta": {"a": 1}},
        {"id": "l0", "split": "validation"},
        {"id": "l1", "split": "candidate"},
    )
    pool = each_server.delete(pool_id, "x0", "l2")
    assert (pool["counts"]["items"], pool["class_counts"]) == (7, {"neg": 3, "pos": 2})
    result = each_server.select(pool_id, size=9)
    assert (sorted(result["ids"]), result["model"]["validation_items"]) == (["l1", "x1", "x2"], 1)
    assert each_server.items(pool_id, q="superb", split="candidate")[-1]["meta"] == {"a": 1}

    each_server.call("POST", f"/v1/pools/{pool_id}/items", json=texts("another text under the old id"))
    assert sorted(each_server.result(job_id)["ids"]) == ["x0", "x1"]
    assert [pick["id"] for pick in each_server.exported(job_id)] == ["x1"]
    assert each_server.http.get(f"/v1/jobs/{job_id}/report").status_code == 200


@pytest.mark.parametrize(
    ("second", "named"),
    [({"id": "nobody"}, "'nobody'"), ({"id": "x1", "split": "train"}, "needs a label"), ({"id": "x0"}, "twice")],
)
def test_one_bad_change_stores_none(server, second, named):
    pool_id = server.pool(texts("one", "two"))
    body = {"items": [{"id": "x0", "text": "new"}, second]}
    assert named in refusal(server.http.patch(f"/v1/pools/{pool_id}/items", json=body))
    assert server.items(pool_id)[0]["text"] == "one"


def test_an_item_without_an_id_gets_a_free_one(each_server):
    pool_id = each_server.pool([{"id": n, "text": "t"} for n in (1, 2, 3)])
    each_server.call("POST", f"/v1/pools/{pool_id}/items", json=["t", "t", {"id": "4", "text": "t"}])
    assert [item["id"] for item in each_server.items(pool_id)] == ["1", "2", "3", "3-2", "4-2", "4"]
    items = each_server.items(each_server.pool([*["t"] * 8200, {"id": "0", "text": "t"}]))
    assert (items[0]["id"], items[-1]["id"]) == ("0-2", "0")


def test_picking_among_labeled_items_is_explained_and_can_be_asked_for(server):
    assert "already_labeled" in codes(server.select(server.pool(reviews(20)), size=2, purpose="label"))
    pool_id = server.pool(reviews(40) + texts("great", "awful"))
    result = server.select(pool_id, size=10, purpose="train")
    assert len(result["ids"]) == 2 and "prune" in result["warnings"][0]["detail"]
    assert [item_id[0] for item_id in server.select(pool_id, size=10, prune=True)["ids"]] == ["l"] * 10


def test_a_move_to_skipped_and_back_keeps_the_label(server):
    pool_id = server.pool([{"id": "x", "text": "t", "label": "a"}])
    assert server.edit(pool_id, {"id": "x", "split": "skipped"})["counts"]["labeled"] == 0
    for each in (server.copy_of(pool_id), pool_id):
        assert server.edit(each, {"id": "x", "split": "train"})["class_counts"] == {"a": 1}


def test_a_selection_finishes_while_texts_keep_being_edited(server):
    pool_id = server.pool(reviews(40) + reviews(3000, labeled=False))
    job_id = server.start(pool_id, size=200, annotator="ann")
    edit_numbers = count()

    def ends_after_an_edit():
        server.edit(pool_id, {"id": "u0", "text": f"edit {next(edit_numbers)}"})
        return server.job(job_id)["finished_at"]

    until(ends_after_an_edit)
    assert server.job(job_id)["status"] == "succeeded"
