"""What a screen needs to follow a pool: its revision, its progress and the model's labels."""

from tests.loops import LoopProject
from tests.samples import reviews, truth_of
from tests.servers import until


def pool_of(project):
    return project.server.call("GET", f"/v1/pools/{project.id}")


def listed_model_labels(project):
    return {item["id"]: item["model_label"] for item in project.server.items(project.id) if item["model_label"]}


def test_a_finished_loop_shows_in_the_revision_the_items_and_the_progress(server):
    project = LoopProject(server, vague=0, goal={"max_error": 0.08})
    assert (project.progress()["guarantee"], listed_model_labels(project)) == (None, {})
    assert server.items(project.id, by_model=True) == []
    before = pool_of(project)
    while ids := project.ask()["ids"]:
        project.answer(ids)
        before = pool_of(project)
    after, progress, labels = pool_of(project), project.progress(), listed_model_labels(project)
    assert after["version"] == before["version"] and after["revision"] > before["revision"]
    assert labels == project.model_labels() and len(labels) == progress["counts"]["model"] > 0
    assert progress["goal"] == after["goal"] and progress["texts_added"] == 0
    most_wrong = round(progress["error_bound"] * 800)
    assert progress["guarantee"] == {
        "most_wrong": most_wrong,
        "confidence": 0.95,
        "second_looks": False,
        "loops": "one",
    }

    answered, skipped, edited, *untouched = labels
    server.label(project.id, {answered: "pos"}, annotator="first")
    server.label(project.id, {answered: "neg"}, annotator="second")
    server.skip(project.id, skipped)
    server.edit(project.id, {"id": edited, "text": "another text"})
    server.change(project.id, rename_classes={"pos": "good"})
    project.add(5, "v")
    assert listed_model_labels(project) == {key: labels[key].replace("pos", "good") for key in untouched}
    assert [item["id"] for item in server.items(project.id, by_model=True)] == untouched
    good = server.items(project.id, by_model=True, label="Good")
    assert [item["id"] for item in good] == [key for key in untouched if labels[key] == "pos"] != []
    assert server.items(project.id, by_model=True, label="pos") == []
    progress = project.progress()
    assert [progress[name] for name in ("disputed", "ties", "skipped", "texts_added")] == [1, 1, 1, 5]


def test_a_completion_by_hand_shows_too(server):
    project = LoopProject(server, count=400, vague=0)
    project.answer(list(project.truth)[:100])
    project.answer(server.select(project.id, size=100, purpose="check")["ids"])
    before = pool_of(project)["revision"]
    job_id = server.start(project.id, "completions")
    model_count = server.result(job_id)["counts"]["model"]
    assert pool_of(project)["revision"] > before and project.progress()["completed_by_hand"] == job_id
    assert len(listed_model_labels(project)) == model_count > 0


def test_progress_judges_a_search_as_its_next_batch_will(server):
    items = reviews(40, labeled=False)
    truth = truth_of(items)
    project = LoopProject(server, items=items, truth=truth, classes=["pos", "neg"])
    assert project.progress()["search"] is None
    server.change(project.id, target="pos")
    assert (project.progress()["search"]["found"], project.progress()["search"]["unread"]) == (0, 40)

    request = {"size": 25, "target": "pos", "recall": 0.8}
    project.answer(server.select(project.id, **request)["ids"])
    search = project.progress()["search"]
    assert search == server.select(project.id, **request)["recall"] | {"label": "pos"} and search["found"]
    server.change(project.id, rename_classes={"pos": "good"})
    assert project.progress()["search"] == search | {"label": "good"}


def test_an_evaluation_says_how_long_it_may_still_take(server):
    request = {"simulate": True, "strategies": ["random"], "successor": {"kind": "linear"}, "repeats": 20}
    job_id = server.start(server.pool(reviews(200)), "evaluations", **request)

    def estimated_or_ended():
        job = server.job(job_id)
        return job if job["progress"]["seconds_left"] is not None or job["finished_at"] else None

    job = until(estimated_or_ended)
    assert job["status"] == "running" and job["progress"]["seconds_left"] >= 0
    assert server.call("POST", f"/v1/jobs/{job_id}/cancel")["progress"]["seconds_left"] is None
