"""Second looks, people's errors and small classes, through the API."""

import random
from itertools import cycle

import pytest

from tests.loops import LoopProject
from tests.samples import codes, reviews, truth_of


@pytest.fixture
def checked(server):
    """Of the checks, "a" has answered ten wrongly, while "b" is at work too."""
    project = LoopProject(server, vague=0)
    project.answer(project.ask(1, annotator="b")["ids"], annotator="b")
    batch = project.run_until("check", "a", size=800)["ids"]  # It may begin with a second answer to the text of "b".
    project.slips = batch[-10:]
    project.answer(batch[:-10], annotator="a")
    project.mislabel(project.slips, annotator="a")
    return project


def test_a_check_that_differs_gets_a_blind_second_look_and_then_a_third(checked):
    server = checked.server
    waiting = checked.ask(annotator="a")
    assert waiting["ids"] == [] and codes(waiting["progress"])[-1] in ("needs_another_person", "waiting_for_colleague")
    second = checked.ask(annotator="b")
    assert set(checked.slips) <= set(second["ids"]) and {pick["predicted_label"] for pick in second["items"]} == {None}
    assert {row["label"] for row in server.exported(checked.job_id)} == {None}
    checked.answer(second["ids"], annotator="b")

    while (batch := checked.ask(annotator="b"))["ids"]:
        checked.answer(batch["ids"], annotator="b")
    assert not batch["progress"]["done"] and "tied" in batch["progress"]["detail"]
    third = checked.ask(annotator="c")["ids"]
    assert sorted(third) == sorted(checked.slips)
    checked.mislabel(third[:5], annotator="c")  # This outvotes the model, but the first two people did not.
    checked.answer(third[5:], annotator="reviewer", final=True)
    progress = checked.ask(annotator="a")["progress"]
    assert progress["done"] and progress["counts"]["model"] > 400 and "first two people" in progress["detail"]


def test_a_check_fails_if_the_second_person_differs_too(checked):
    checked.mislabel(set(checked.ask(annotator="b")["ids"]), annotator="b")
    progress = checked.ask(1, annotator="a")["progress"]
    assert progress["stage"] != "check" and progress["answers_left"]["estimate"] > 50


@pytest.mark.parametrize("settling", [{"annotator": "reviewer", "final": True}, {}, {"annotator": "a"}])
def test_settling_for_the_guess_does_not_pass_a_check_that_two_people_failed(checked, settling):
    second = checked.ask(annotator="b")["ids"]
    checked.server.label(checked.id, dict.fromkeys(second, "odd"), annotator="b")
    checked.answer(second, **settling)
    assert checked.ask(1, annotator="a")["progress"]["answers_left"]["estimate"] > 50


def test_a_colleague_who_has_left_is_not_waited_for(checked):
    checked.server.call("POST", f"/v1/pools/{checked.id}/release", 204, json={"annotator": "b"})
    progress = checked.run_until("done", "a")["progress"]
    assert progress["done"] and progress["error_bound"] <= 0.05
    assert "the person asked" in progress["detail"] or not progress["counts"]["model"]


def test_a_team_that_slips_is_measured_and_nobody_careful_is_blamed(server):
    project, generator = LoopProject(server, count=2000, vague=5), random.Random(0)
    slips = {"steady": 0.02, "sound": 0.02, "careless": 0.45}
    for name in cycle(slips):
        if (batch := project.ask(200, annotator=name))["progress"]["done"]:
            break
        wrong = {key for key in batch["ids"] if generator.random() < slips[name]}
        project.mislabel(wrong, annotator=name)
        project.answer(set(batch["ids"]) - wrong, annotator=name)

    progress = batch["progress"]
    people, total = progress["people_error"], progress["total_error"]
    assert people["items"] >= 20 and people["low"] <= people["estimate"] <= people["high"]
    all_wrong = sum(row["label"] != project.truth[key] for key, row in project.rows().items()) / 2000
    assert total["low"] / 2 < all_wrong < total["high"] * 1.5
    named = [own["params"]["annotator"] for own in progress["warnings"] if own["code"] == "annotator_stands_apart"]
    assert named in ([], ["careless"])


def test_someone_who_joins_once_the_pairs_are_drawn_is_measured_too(server):
    project, answered, repeats = LoopProject(server, count=1000, vague=3), set(), []
    for name in ("first", "second", "late"):
        ids = project.ask(150, annotator=name)["ids"]
        repeats.append(len(answered.intersection(ids)))
        answered.update(ids)
        project.answer(ids, annotator=name)
    assert repeats[:2] == [0, 20] and 5 <= repeats[2] <= 20


def test_someone_who_works_alone_reads_each_text_once(server):
    project = LoopProject(server)
    progress = project.run_until("done", "alone")["progress"]
    assert progress["answers"] == progress["counts"]["human"]
    assert progress["people_error"] is progress["total_error"] is None
    assert sum(own["model"] for own in progress["classes"]) == progress["counts"]["model"]


def test_a_misspelled_class_among_the_checks_is_named_and_a_merge_mends_it(server):
    project = LoopProject(server, vague=0)
    checks = project.run_until("check", size=800)["ids"]
    server.label(project.id, {key: project.truth[key].replace("pos", "poss") for key in checks})
    assert "class_only_in_checks" in codes(project.progress())
    server.call("POST", f"/v1/jobs/{server.start(project.id, size=1, purpose='finish', annotator='x')}/cancel")
    server.change(project.id, rename_classes={"poss": "pos"})
    assert project.run_until("done", "x")["progress"]["counts"]["model"] > 400


def with_a_rare_class(server, **fields):
    rare = reviews(12, labeled=False, classes=["odd"], prefix="r")
    items = reviews(1500, labeled=False) + [item | {"text": f"{item['text']} walrus"} for item in rare]
    truth = truth_of(items)
    classes = ["pos", "neg", {"name": "odd", "description": "a purple walrus with a trombone"}, "never"]
    return LoopProject(server, items=items, truth=truth, classes=classes, **fields)


def test_a_rare_class_is_found_and_an_empty_one_is_warned_of(server):
    project = with_a_rare_class(server)
    project.answer([f"u{number}" for number in range(300)])
    progress = project.run_until("done")["progress"]
    assert sum(row["label"] == "odd" for row in project.rows().values()) >= 11 and progress["answers"] < 400
    [odd] = [own for own in progress["classes"] if own["name"] == "odd"]
    assert odd["human"] + odd["model"] >= 11 and odd["missed"]["estimate"] <= 3 < odd["missed"]["high"]
    [warning] = [own for own in progress["warnings"] if own["code"] == "class_missed"]
    assert warning["params"]["classes"] == ["never"] and warning["detail"].startswith("No text is labeled 'never'.")
