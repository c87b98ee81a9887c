from tests.loops import LoopProject
from tests.samples import reviews


def test_a_round_a_completion_and_the_progress_give_one_account(server):
    project = LoopProject(server, vague=0)
    project.answer(server.select(project.id, size=150)["ids"])
    stopping, progress = server.select(project.id, size=1)["stopping"], project.progress()
    assert (stopping["advice"], progress["stage"]) == ("consider_stopping", "check")
    assert f"about {progress['answers_left']['estimate']} more" in stopping["detail"]
    assert server.result(server.start(project.id, "completions"))["advice"]["action"] == "more_checks"


def test_own_probabilities_are_never_advised_to_train_more(server):
    items = [item | {"probabilities": {"pos": 0.6, "neg": 0.4}} for item in reviews(600, labeled=False)]
    advice = server.result(server.start(server.pool(items), "completions"))["advice"]
    assert "more_training" not in [way["action"] for way in advice["ways"]]


def test_an_estimate_rests_on_at_least_a_hundred_labels_and_names_its_method(server):
    def estimate(items):
        result = server.select(server.pool(items + reviews(5, labeled=False)), size=1, model={"kind": "linear"})
        return result["stopping"]["estimate_method"], result["stopping"]["estimate_items"]

    assert estimate(reviews(199)) == ("cross_validation", 199)
    assert estimate(reviews(200)) == ("cross_validation", 180)
    assert estimate(reviews(1000)) == ("held_out", 100)
    assert estimate(reviews(150) + reviews(1, prefix="v", split="validation")) == ("cross_validation", 150)
    assert estimate(reviews(20) + reviews(100, prefix="v", split="validation")) == ("validation", 100)
