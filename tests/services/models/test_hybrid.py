import csv
import random

import numpy as np
import pytest

from entropick.services.models.hybrid.pool_shape import name_phrases
from tests.samples import OPPOSITE, TICKETS, codes, reviews, texts, true_class, truth_of

ANIMALS = ["my dog barks all night", "the kitten sleeps", "a horse in the stable", "wolves hunt deer"]
MEALS = ["we ate pizza", "fresh bread and cheese", "a bowl of soup for dinner", "pasta with tomato sauce"]


def guesses(server, pool_id, **request):
    result = server.select(pool_id, size=10_000, strategy="margin", duplicates="keep", **request)
    return {item["id"]: item["predicted_label"] for item in result["items"]}, result


def accuracy(server, pool_id, items):
    guessed, _ = guesses(server, pool_id)
    return np.mean([guessed[item["id"]] == true_class(item["text"]) for item in items if item["id"] in guessed])


def test_class_names_are_enough_for_a_model_that_predicts(each_server):
    pool_id = each_server.pool(texts(*ANIMALS, *MEALS), classes=["animals", "food"])
    result = each_server.select(pool_id, size=8)
    assert {item["id"]: item["predicted_label"] for item in result["items"]} == {
        f"x{number}": "animals" if number < 4 else "food" for number in range(8)
    }
    assert (result["model"]["kind"], result["model"]["train_items"], result["strategy"]) == ("hybrid", 0, "blend")
    answer = each_server.call("POST", f"/v1/models/{result['model']['id']}/predict", json={"texts": ["a puppy"]})
    assert answer["predictions"][0]["label"] == "animals"


def test_descriptions_stand_in_for_names_that_mean_nothing(server):
    classes = [{"name": "c1", "description": "Pets and wild animals"}, {"name": "c2", "description": "Food, meals"}]
    guessed, _ = guesses(server, server.pool(texts(*ANIMALS, *MEALS), classes=classes))
    assert [guessed[f"x{number}"] for number in range(8)] == ["c1"] * 4 + ["c2"] * 4


def test_meaningless_names_claim_nothing(server):
    _, result = guesses(server, server.pool(texts(*ANIMALS, *MEALS), classes=["c1", "c2"]))
    assert [item["confidence"] for item in result["items"]] == pytest.approx([0.5] * 8)


def test_confidence_without_labels_is_not_above_accuracy(server):
    with TICKETS.open() as file:
        truth = {row["id"]: row for row in csv.DictReader(file) if row["label"]}
    items = [{"id": row["id"], "text": row["text"]} for row in truth.values()]
    guessed, result = guesses(server, server.pool(items, classes=["account", "billing", "shipping"]))
    right = np.mean([label == truth[item_id]["label"] for item_id, label in guessed.items()])
    assert right > 0.7 and np.mean([item["confidence"] for item in result["items"]]) < right


def test_a_class_without_examples_is_predicted_from_its_name(server):
    labeled = [{"text": text, "label": "animals"} for text in ANIMALS] + [{"text": t, "label": "food"} for t in MEALS]
    pool_id = server.pool(labeled + texts("a football match", "a dog"), classes=["animals", "food", "football"])
    guessed, result = guesses(server, pool_id)
    assert guessed == {"x0": "football", "x1": "animals"} and "class_without_examples" in codes(result)


def test_labels_overrule_misleading_names(server):
    swapped = {"pos": "awful", "neg": "great"}
    labeled = [item | {"label": swapped[item["label"]]} for item in reviews(40)]
    guessed, result = guesses(server, server.pool(labeled + texts("great", "awful"), classes=["great", "awful"]))
    assert guessed == {"x0": "awful", "x1": "great"} and result["model"]["settings"]["name_weight"] < 0.2


@pytest.mark.parametrize(
    ("names", "phrases"),
    [
        (["card_arrival", "lostCard"], ["card arrival", "lost card"]),
        (["LABEL_0", "LABEL_1"], ["", ""]),
        (["spam", "not spam"], ["spam", "not spam"]),
        (["1 star", "2 stars", "5_stars"], ["star", "2 stars", "5 stars"]),
        (["好", "差"], ["好", "差"]),
    ],
)
def test_names_are_spelled_as_words(names, phrases):
    assert name_phrases(names) == phrases


def test_suggestions_alone_make_a_model_and_stay_candidates(server):
    items = reviews(200, labeled=False, classes=("pos", "odd"))
    pool_id = server.pool(items)
    server.label(pool_id, truth_of(items[:100]), source="model")
    assert len(guesses(server, pool_id)[0]) == 200
    assert accuracy(server, pool_id, items[100:]) > 0.95


def test_suggestions_that_people_contradict_lose_their_weight(server):
    items = reviews(200, labeled=False)
    pool_id = server.pool(items)
    server.label(pool_id, {item["id"]: OPPOSITE[true_class(item["text"])] for item in items}, source="model")
    server.label(pool_id, truth_of(items[:40]))
    assert accuracy(server, pool_id, items) > 0.95


def test_poor_suggestions_that_no_labeled_text_has_do_not_outweigh_the_labels(server):
    items = reviews(150, labeled=False)
    pool_id = server.pool(reviews(60) + items)
    truth = truth_of(items)
    server.label(pool_id, truth | {key: OPPOSITE[truth[key]] for key in list(truth)[::3]}, source="model")
    picks = server.select(pool_id, size=150, strategy="margin", duplicates="keep")["items"]
    assert sum(pick["predicted_label"] == truth[pick["id"]] for pick in picks) >= 148


def test_random_suggestions_change_no_pick(server):
    items, generator = reviews(400, labeled=False), random.Random(0)
    plain, suggested = (server.pool(items, classes=["pos", "neg"]) for _ in range(2))
    server.label(suggested, {item["id"]: generator.choice(["pos", "neg"]) for item in items}, source="model")
    result = server.select(suggested, size=20)
    assert result["ids"] == server.select(plain, size=20)["ids"] and "suggestions_look_random" in codes(result)


def test_a_few_suggestions_of_a_rare_class_are_not_called_random(server):
    items = reviews(400, labeled=False)
    pool_id = server.pool(items, classes=["pos", "neg"])
    rare = {item["id"]: "pos" for item in items[:6:2]}
    server.label(pool_id, {item["id"]: "neg" for item in items} | rare, source="model")
    assert "suggestions_look_random" not in codes(server.select(pool_id, size=20))


def test_people_are_sent_to_the_doubtful_suggestions(server):
    items = reviews(400, labeled=False)
    wrong = {item["id"] for item in items[::5]}
    truth = truth_of(items)
    pool_id = server.pool(items)
    server.label(
        pool_id, {key: OPPOSITE[label] if key in wrong else label for key, label in truth.items()}, source="model"
    )
    assert len(wrong & set(server.select(pool_id, size=20)["ids"])) >= 8  # At random, 4 would be.


def test_with_many_labels_it_holds_some_out_and_still_learns(server):
    items = reviews(50, labeled=False)
    _, result = guesses(server, pool_id := server.pool(reviews(1200) + items))
    assert result["model"]["validation_items"] >= 100 and accuracy(server, pool_id, items) == 1


def test_a_large_training_set_is_picked_by_influence(server):
    pool_id = server.pool(reviews(40) + reviews(1500, labeled=False))
    result = server.select(pool_id, size=1100, purpose="train", duplicates="keep")
    assert result["strategy"] == "influence" and len(set(result["ids"])) == 1100
    assert abs(result["profile"]["pick_classes"]["pos"] - 550) < 50
