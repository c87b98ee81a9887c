"""The loop through the API. These are single draws, so the bound's rate is left to the simulation."""

import pytest

from tests.loops import LoopProject
from tests.samples import codes, refusal, reviews, tagged, texts, true_tags, truth_of
from tests.servers import until


@pytest.fixture
def project(server):
    return LoopProject(server)


def test_a_pool_is_finished_by_answering_what_one_is_given(each_server):
    project = LoopProject(each_server)
    before = project.progress()
    assert (before["done"], before["completion"], before["error_bound"], before["answers"]) == (False, None, None, 0)
    assert before["counts"] == {"human": 0, "model": 0, "open": 800}

    given, stages = [], []
    while (batch := project.ask(60))["ids"]:
        progress, left = batch["progress"], batch["progress"]["answers_left"]
        assert progress["answers"] == len(given) and len(batch["ids"]) <= left["high"] <= 800 - len(given)
        assert left["low"] <= left["estimate"] <= left["high"] and not progress["done"]
        given += batch["ids"]
        stages.append(progress["stage"])
        project.answer(batch["ids"])

    progress = batch["progress"]
    assert progress == project.progress() == project.ask()["progress"]
    assert progress["done"] and progress["error_bound"] <= 0.05 and stages[0] == "teach" and "check" in stages
    assert progress["counts"] == {"human": len(given), "model": 800 - len(given), "open": 0} and len(given) < 600
    rows = project.rows()
    assert {key for key, row in rows.items() if row["source"] == "human"} == set(given)
    assert sum(row["label"] != project.truth[key] for key, row in rows.items()) < 100
    completed = each_server.call("GET", f"/v1/pools/{project.id}/completions/{progress['completion']}")
    assert completed == progress["counts"] | {"error_bound": progress["error_bound"]}


def test_checks_carry_no_guess_and_stay_checks_when_they_are_given_back(server):
    project = LoopProject(server, vague=0)
    batch = project.run_until("check")
    assert {(pick["predicted_label"], pick["confidence"], pick["entropy"]) for pick in batch["items"]} == {(None,) * 3}
    assert "completion" in refusal(server.http.get(f"/v1/pools/{project.id}/export?completion={project.job_id}"))
    server.call("POST", f"/v1/jobs/{project.job_id}/release")
    assert not set(batch["ids"]) & set(server.select(project.id, size=800, duplicates="keep")["ids"])
    assert project.ask(annotator="next")["ids"] == batch["ids"]
    project.answer(batch["ids"])
    assert sorted(project.checks()) == sorted(batch["ids"])


def test_a_team_never_shares_a_text_and_outwaits_someone_who_left(each_server):
    project = LoopProject(each_server, vague=0)
    abandoned = project.ask(10, annotator="gone", reserve_seconds=3600)["ids"]
    assert project.ask(10, annotator="gone")["ids"] == abandoned
    seen = set(abandoned)
    while True:
        jobs = {name: each_server.start(project.id, size=40, purpose="finish", annotator=name) for name in "ab"}
        batches = {name: each_server.result(job_id) for name, job_id in jobs.items()}
        if not any(batch["ids"] for batch in batches.values()):
            break
        for name, batch in batches.items():
            assert not seen & set(batch["ids"])
            seen |= set(batch["ids"])
            project.answer(batch["ids"], annotator=name)
        seen = set(abandoned)
    waiting = batches["a"]["progress"]
    assert not waiting["done"] and "held_by_others" in codes(waiting) and "held" in waiting["detail"]
    assert not set(abandoned) & set(project.checks())
    each_server.call("POST", f"/v1/pools/{project.id}/release", 204, json={"annotator": "gone"})
    assert project.run_until("done", "a")["progress"]["done"]


def test_a_hold_that_runs_out_frees_its_texts(project):
    abandoned = project.ask(5, annotator="gone", reserve_seconds=0.01)["ids"]
    until(lambda: set(abandoned) <= set(project.ask(5, annotator="here")["ids"]))


def test_a_tie_goes_to_a_third_person(server):
    project = LoopProject(server, count=10)
    project.answer(project.truth, annotator="a")
    project.mislabel(["u3"], annotator="b")
    stuck = project.ask(annotator="a")
    assert stuck["ids"] == [] and codes(stuck["progress"]) == ["needs_another_person"]
    assert not project.progress()["done"] and project.progress()["answers_left"]["estimate"] == 1
    [pick] = project.ask(annotator="c")["items"]
    assert (pick["id"], pick["predicted_label"]) == ("u3", None)
    assert project.ask(annotator="d")["ids"] == []
    server.skip(project.id, "u3", annotator="c")
    assert project.ask(annotator="c")["ids"] == [] and project.ask(annotator="d")["ids"] == ["u3"]
    project.answer(["u3"], annotator="d")
    assert project.ask()["progress"]["done"] and project.progress()["error_bound"] == 0


def test_corrected_checks_raise_the_bound_for_good_and_start_another_loop(finished):
    before, checks = finished.progress(), finished.checks()
    finished.mislabel(checks[:30])
    after = finished.progress()
    assert not after["done"] and after["error_bound"] > 0.05 and codes(after) == ["bound_above_goal"]
    assert (after["completion"], after["answers"]) == (before["completion"], 0) and after["answers_left"]["low"] > 0
    finished.answer(checks[:30])
    assert finished.progress()["error_bound"] == after["error_bound"]
    finished.server.delete(finished.id, *checks[:30])
    assert finished.progress()["error_bound"] > after["error_bound"]
    again = finished.run_until("done")["progress"]
    assert again["error_bound"] <= 0.05 and again["completion"] != before["completion"]


def test_a_check_that_is_changed_to_the_guess_still_counts_against_the_model(server):
    project = LoopProject(server, vague=0)
    checks = project.run_until("check", size=800)["ids"]
    project.mislabel(checks[::4])
    project.answer(set(checks) - set(checks[::4]))
    left = project.ask(1)["progress"]["answers_left"]
    project.answer(checks[::4])
    assert left["estimate"] > 0 and project.progress()["answers_left"] == left


@pytest.mark.parametrize("change", ["skip", "stricter error", "stricter confidence"])
def test_the_bound_speaks_of_the_pool_as_it_is_now(finished, change):
    server, before = finished.server, finished.progress()
    if change == "skip":
        entries = [{"id": key, "skip": True} for key in list(finished.model_labels())[:400]]
        server.call("PUT", f"/v1/pools/{finished.id}/labels", json={"labels": entries})
    else:
        server.change(finished.id, goal={"max_error": 0.002} if "error" in change else {"confidence": 0.99999999})
    after = finished.progress()
    assert after["error_bound"] >= before["error_bound"] and not after["done"]
    goal = server.call("GET", f"/v1/pools/{finished.id}")["goal"]
    assert finished.run_until("done")["progress"]["error_bound"] <= goal["max_error"]


def test_finished_labels_follow_edits_and_renames_and_outlast_added_texts(finished):
    server, before = finished.server, finished.model_labels()
    edited, corrected, *_ = before
    server.edit(finished.id, {"id": edited, "text": "great and lovely"})
    finished.mislabel([corrected])
    finished.add(300, "v")
    assert finished.progress()["counts"]["open"] == 301 and not finished.progress()["done"]
    finished.run_until("check")
    server.change(finished.id, rename_classes={"neg": "bad"})
    finished.truth = {key: label.replace("neg", "bad") for key, label in finished.truth.items()}
    progress = finished.run_until("done")["progress"]
    assert progress["answers"] <= 301 and progress["error_bound"] <= 0.05
    after = finished.model_labels()
    assert corrected not in after
    assert all(after[key] == before[key].replace("neg", "bad") for key in set(before) - {edited, corrected})


@pytest.mark.parametrize("budget", [1, 60, 150])
def test_a_small_budget_still_labels_every_text(server, budget):
    project = LoopProject(server, vague=3, goal={"max_answers": budget})
    held = project.ask(budget - 1 or 1, annotator="a")["ids"]
    extra = project.ask(annotator="b")["ids"]
    assert len(held) + len(extra) <= budget
    project.answer(held + extra)
    progress = project.run_until("done")["progress"]
    assert progress["answers"] == budget and progress["counts"]["open"] == 0 and "budget_spent" in codes(progress)
    assert 0.05 < progress["error_bound"] < 1 and project.progress()["done"]
    assert all(row["label"] for row in project.rows().values())

    server.change(project.id, goal={"max_answers": budget + 40})
    assert not project.progress()["done"] and project.progress()["answers_left"]["high"] <= 40
    assert project.run_until("done")["progress"]["answers"] == budget + 40


def test_a_budget_counts_all_that_is_held_and_waits_to_learn_from_it(server):
    project = LoopProject(server, vague=3, classes=["pos", "neg"], goal={"max_answers": 100})
    assert len(server.select(project.id, size=200, annotator="a")["ids"]) == 200
    assert len(project.ask(90, annotator="a")["ids"]) == 90
    waiting = project.ask(annotator="b")
    assert waiting["ids"] == [] and codes(waiting["progress"]) == ["held_by_others"]
    assert len(project.ask(200, annotator="a")["ids"]) == 100


def test_a_check_that_was_drawn_by_hand_carries_no_guess_either(server):
    project = LoopProject(server, count=400, classes=["pos", "neg"])
    checks = server.select(project.id, size=40, purpose="check")["ids"]
    picks = {pick["id"]: pick["predicted_label"] for pick in project.ask()["items"]}
    assert {key for key, guess in picks.items() if guess is None} == picks.keys() & checks != set()


def test_useless_probabilities_are_outlearned_and_good_suggestions_are_used(server):
    items = reviews(600, labeled=False)
    truth = truth_of(items)
    misleading = [item | {"probabilities": {"pos": 0.99, "neg": 0.01}} for item in items]
    project = LoopProject(server, items=misleading, truth=truth)
    assert project.run_until("done", size=50)["progress"]["answers"] < 400

    project = LoopProject(server, items=[{"id": key, "text": f"w{key}x"} for key in truth], truth=truth)
    server.label(project.id, truth, source="model")
    assert project.run_until("done", size=50)["progress"]["answers"] < 400
    assert project.model_labels().items() <= truth.items()


def test_several_labels_a_text_and_a_named_model(server):
    items = tagged(500, labeled=False)
    truth = {item["id"]: true_tags(item["text"]) for item in items}
    project = LoopProject(server, items=items, truth=truth, multi_label=True)
    assert project.run_until("done", size=60)["progress"]["counts"]["model"] > 100
    assert sum(sorted(label) != truth[key] for key, label in project.model_labels().items()) < 60
    linear = LoopProject(server, vague=0).run_until("done", model={"kind": "linear"})
    assert linear["progress"]["counts"]["model"] > 300


@pytest.mark.parametrize("completed", [False, True])
def test_checks_by_hand_count_unless_a_completion_has_looked_at_them(server, completed):
    project = LoopProject(server, vague=0)
    project.answer(server.select(project.id, size=100)["ids"])
    project.answer(server.select(project.id, size=150, purpose="check")["ids"])
    if completed:
        server.result(server.start(project.id, "completions"))
    assert (project.run_until("done")["progress"]["answers"] > 0) == completed


def test_a_pool_that_needs_no_reading_is_done_at_once(server):
    project = LoopProject(server, items=reviews(5) + texts(" "))
    assert project.progress()["done"] and project.progress()["completion"] is None
    assert project.ask()["progress"]["counts"] == {"human": 5, "model": 0, "open": 0} and len(project.rows()) == 6


@pytest.mark.parametrize("option", [{"strategy": "margin"}, {"prune": True}, {"balance": True}, {"evaluate": True}])
def test_the_loop_refuses_to_be_steered(project, option):
    body = {"size": 5, "purpose": "finish", **option}
    assert next(iter(option)) in refusal(project.server.http.post(f"/v1/pools/{project.id}/selections", json=body))
