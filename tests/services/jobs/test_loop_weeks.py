"""A finished pool that gets more texts, through the API."""

from tests.loops import LoopProject
from tests.samples import CUES, codes, refusal
from tests.servers import until

NEW_TEXTS = [f"{first} {second} zebra cactus" for first in CUES["odd"] for second in CUES["odd"] if first != second]


def test_each_week_takes_up_only_its_own_texts(finished):
    first, before = finished.progress()["completion"], finished.rows()
    first_checks = finished.progress()["accuracy"]["items"]
    finished.add(500, "v", vague=0)
    batch = finished.ask()
    assert all(key.startswith("v") for key in batch["ids"]) and "new_topic" not in codes(batch["progress"])
    assert batch["progress"]["completion"] == first and finished.rows().items() >= before.items()

    progress = finished.run_until("done")["progress"]
    assert progress["answers"] < 250 and progress["error_bound"] <= 0.05 and "own confidence" in progress["detail"]
    assert finished.rows().items() >= before.items() and progress["accuracy"]["items"] > first_checks
    finished.add(3, "w", vague=0)
    assert sorted(finished.ask()["ids"]) == ["w0", "w1", "w2"]
    finished.run_until("done")
    assert list(finished.rows(only_added=True)) == ["w0", "w1", "w2"]
    assert list(finished.rows(progress["completion"], only_added=True)) == [f"v{number}" for number in range(500)]
    assert finished.rows(first, only_added=True) == before
    assert "completion" in refusal(finished.server.http.get(f"/v1/pools/{finished.id}/export?only_added=true"))


def test_a_new_topic_is_read_first_and_the_rest_of_its_class_is_found(finished):
    new = [{"id": f"n{number}", "text": text} for number, text in enumerate(NEW_TEXTS)]
    finished.truth |= {item["id"]: "odd" for item in new}
    finished.server.call("POST", f"/v1/pools/{finished.id}/items", json={"items": new})
    finished.add(600, "v", vague=0)
    batch, first_job_id = finished.ask(10), finished.job_id
    [warning] = [own for own in finished.progress()["warnings"] if own["code"] == "new_topic"]
    assert {finished.truth[key] for key in batch["ids"] + warning["params"]["examples"]} == {"odd"}
    assert {"zebra", "cactus"} <= set(warning["params"]["words"]) and 20 <= warning["params"]["size"] <= 45

    finished.run_until("done")
    assert sum(row["label"] == "odd" for row in finished.rows().values()) >= len(new) - 2
    finished.server.delete(finished.id, *(item["id"] for item in new))
    until(lambda: "zebra" not in str([finished.progress(), finished.server.job(first_job_id)]))
    finished.add(100, "w", vague=0)
    assert "new_topic" not in codes(finished.ask()["progress"])


def test_a_new_topic_is_announced_until_it_has_a_class_or_is_deleted(finished):
    server, new = finished.server, [{"id": f"n{number}", "text": text} for number, text in enumerate(NEW_TEXTS)]
    server.call("POST", f"/v1/pools/{finished.id}/items", json={"items": new})
    finished.add(600, "v", vague=0)
    assert finished.progress()["texts_added"] == 600 + len(new)
    assert "new_topic" in codes(finished.ask(10)["progress"])
    server.change(finished.id, add_classes=["odd"])
    assert "new_topic" not in codes(finished.progress())
    server.change(finished.id, remove_classes=["odd"])
    assert "new_topic" in codes(finished.progress())
    server.delete(finished.id, *(item["id"] for item in new))
    assert "new_topic" not in codes(finished.progress())


def test_a_loop_whose_budget_is_raised_still_exports_what_it_added(finished):
    finished.add(300, "v", vague=3)
    for budget in (10, 30):
        finished.server.change(finished.id, goal={"max_answers": budget})
        assert finished.run_until("done")["progress"]["answers"] == budget
        assert len(finished.rows(only_added=True)) == 300


def test_the_first_batch_of_a_pool_with_no_classes_covers_its_topics(server):
    subjects = [
        "invoice refund",
        "football match",
        "rain forecast",
        "guitar concert",
        "vaccine doctor",
        "laptop battery",
    ]
    sizes = [400, 200, 30, 20, 15, 15]
    items = [
        {"id": f"{subject} {number}", "text": f"{subject} {subject} number {number}"}
        for subject, size in zip(subjects, sizes, strict=True)
        for number in range(size)
    ]
    ids = LoopProject(server, items=items).ask(12)["ids"]
    assert {key.rpartition(" ")[0] for key in ids} == set(subjects)
