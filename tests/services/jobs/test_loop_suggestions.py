"""How the loop uses an LLM's answers, through the API."""

import random

from tests.loops import LoopProject
from tests.samples import OPPOSITE, tagged, true_tags


def unreadable(server, count, classes=("pos", "neg")):
    """No model can tell these texts' classes, so all that the loop saves comes from the suggestions."""
    generator = random.Random(0)
    truth = {f"u{number}": generator.choice(classes) for number in range(count)}
    return LoopProject(server, items=[{"id": key, "text": f"w{key}x"} for key in truth], truth=truth)


def suggest(project, answers):
    entries = [{"id": key, "label": label, "confidence": confidence} for key, (label, confidence) in answers.items()]
    project.server.call("PUT", f"/v1/pools/{project.id}/labels", json={"labels": entries, "source": "model"})


def wrong_count(project):
    return sum(label != project.truth[key] for key, label in project.model_labels().items())


def test_a_habit_of_one_class_is_corrected(server):
    project = unreadable(server, 600, ["pos", "neg", "odd"])
    server.label(
        project.id, {key: {"odd": "even"}.get(label, label) for key, label in project.truth.items()}, source="model"
    )
    progress = project.run_until("done")["progress"]
    assert progress["answers"] < 350 and "odd" in project.model_labels().values() and wrong_count(project) == 0


def test_people_read_what_the_llm_is_unsure_of_and_progress_says_how_often_it_agrees(server):
    project, generator = unreadable(server, 800), random.Random(1)
    answers = {key: (label, 0.9) for key, label in project.truth.items()}
    answers |= {key: (generator.choice(list(OPPOSITE)), 0.6) for key in list(answers)[:240]}
    suggest(project, answers)
    assert project.progress()["suggestion_agreement"] is None

    progress = project.run_until("done")["progress"]
    assert progress["answers"] < 500 and wrong_count(project) <= 40
    agreement, truly = progress["suggestion_agreement"], sum(answers[key][0] == project.truth[key] for key in answers)
    assert abs(agreement["estimate"] - truly / 800) < 0.05 and "agree with people" in progress["detail"]


def test_suggestions_that_come_after_the_checks_get_a_sample_of_their_own(server):
    project = LoopProject(server, count=1600, vague=4, goal={"max_error": 0.15})
    project.answer(project.run_until("check", size=800)["ids"])
    server.change(project.id, goal={"max_error": 0.03})
    left_without = project.progress()["answers_left"]["high"]
    server.label(
        project.id,
        {item["id"]: project.truth[item["id"]] for item in server.items(project.id, split="candidate")},
        source="model",
    )
    before = project.progress()["answers"]
    progress = project.run_until("done", size=100)["progress"]
    assert progress["answers"] - before < 0.75 * left_without and progress["error_bound"] <= 0.03


def test_suggestions_that_nobody_has_compared_are_not_believed(server):
    project = LoopProject(server, count=900, vague=0)
    project.answer(list(project.truth)[:300])
    suggest(project, {key: (OPPOSITE[project.truth[key]], 1) for key in list(project.truth)[300:]})
    assert project.ask()["progress"]["stage"] == "teach"
    assert project.run_until("done")["progress"]["answers"] < 300 and wrong_count(project) <= 45


def test_a_handful_of_suggestions_does_not_hold_up_the_checks(server):
    project = LoopProject(server, count=900, vague=0)
    project.answer(list(project.truth)[:300])
    suggested = {key: (project.truth[key], 1) for key in list(project.truth)[300:330]}
    suggest(project, suggested)
    batch = project.ask()["ids"]
    assert len(batch) == 5 and suggested.keys() >= set(batch)
    project.answer(batch)
    assert project.ask()["progress"]["stage"] == "check"


def test_labels_by_hand_alone_put_no_low_ceiling_on_the_agreement(server):
    project = unreadable(server, 200)
    hardest = list(project.truth)[:20]
    suggest(project, {key: (OPPOSITE[label] if key in hardest else label, 1) for key, label in project.truth.items()})
    project.answer(hardest)
    progress = project.progress()
    assert round(progress["suggestion_agreement"]["high"], 2) == 0.9 and "0% and 90%" in progress["detail"]


def test_with_several_labels_a_text(server):
    items = tagged(400, labeled=False)
    project = LoopProject(
        server, items=items, truth={item["id"]: true_tags(item["text"]) for item in items}, multi_label=True
    )
    suggest(project, {key: (label, 0.8) for key, label in project.truth.items()})
    progress = project.run_until("done")["progress"]
    assert progress["answers"] < 250 and progress["suggestion_agreement"]["estimate"] == 1
