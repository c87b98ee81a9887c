import csv
import io
import random

import pytest

from tests.samples import codes, refusal

TOPICS = {
    "refund": "refund money back charged twice overcharged repay reimburse",
    "theft": "stolen thief robbed burglar pickpocket mugged looted snatched",
    "weather": "rain sunny cloud storm forecast wind snow thunder",
    "sport": "goal match team coach score league striker referee",
    "food": "soup bread cheese dinner recipe oven salad pasta",
    "music": "guitar song album concert drummer chorus melody piano",
}
CLASSES = [{"name": "wanted", "description": "The customer wants their money back"}, "other"]
COUNTS = {"refund": 40, "weather": 110, "sport": 110, "food": 110, "music": 110}


def messages(counts, prefix=""):
    generator = random.Random(prefix)
    return [
        {"id": f"{topic}-{prefix}{number}", "text": " ".join(generator.sample(TOPICS[topic].split(), 4))}
        for topic, count in counts.items()
        for number in range(count)
    ]


def truth(item_id):
    return "wanted" if item_id.startswith(("refund", "theft")) else "other"


class Search:
    def __init__(self, server, counts=COUNTS, classes=CLASSES, labeled=(), **request):
        self.server, self.request = server, {"purpose": "find", "target": "wanted", **request}
        items = [item | ({"label": truth(item["id"])} if item["id"] in labeled else {}) for item in messages(counts)]
        self.id = server.pool(items, classes=classes)

    def ask(self, size=40, **request):
        return self.server.select(self.id, size=size, **self.request | request)

    def answer(self, ids, **fields):
        self.server.label(self.id, {item_id: truth(item_id) for item_id in ids}, **fields)

    def until_reached(self, size=40):
        while not (result := self.ask(size))["recall"]["reached"]:
            self.answer(result["ids"])
        return result["recall"]


def test_a_search_starts_from_the_description_and_ends_before_the_pool_does(each_server):
    search = Search(each_server)
    first = search.ask(20)
    assert (first["purpose"], first["strategy"], first["stopping"]) == ("find", "likeliest", None)
    assert {truth(item_id) for item_id in first["ids"]} == {"wanted"} and codes(first) == []
    assert first["model"]["id"] and first["items"][0]["predicted_label"] == "wanted"
    recall = first["recall"]
    assert (recall["found"], recall["target"], recall["confidence"], recall["reached"]) == (0, 0.95, 0.95, False)
    assert f"about {recall['more_to_read']} more" in recall["detail"]

    recall = search.until_reached()
    assert recall["found"] == 40 and recall["unread"] > 50
    assert not search.ask(recall=0.999, confidence=0.999)["recall"]["reached"]


def test_a_search_starts_from_one_example_or_from_negatives(server):
    with_example = Search(server, classes=None, labeled=["refund-0"]).ask(10)
    assert {truth(item_id) for item_id in with_example["ids"]} == {"wanted"} and with_example["recall"]["found"] == 1

    negatives = [f"{topic}-{number}" for topic in ("weather", "sport", "food", "music") for number in range(3)]
    with_negatives = Search(server, classes=["wanted", "other"], labeled=negatives).ask(10)
    assert len(with_negatives["ids"]) == 10 and with_negatives["recall"]["found"] == 0


def test_a_second_cluster_is_found_before_the_stop(server):
    search = Search(server, COUNTS | {"theft": 6}, labeled=["refund-0"])
    assert search.until_reached(20)["found"] == 46


def test_a_used_up_pool_is_reached_even_if_it_came_fully_labeled(server):
    counts = {"refund": 3, "food": 5}
    result = Search(server, counts, labeled=[item["id"] for item in messages(counts)]).ask(recall=1)
    assert result["ids"] == [] and (result["recall"]["found"], result["recall"]["reached"]) == (3, True)


def test_copies_of_a_found_text_are_picked_too(server):
    items = [{"id": str(n), "text": "refund my money"} for n in range(4)] + messages({"food": 20})
    items[0]["label"] = "wanted"
    assert sorted(server.select(server.pool(items), size=3, target="WANTED")["ids"]) == ["1", "2", "3"]


def test_labels_that_no_search_asked_for_are_no_evidence(server):
    search = Search(server)
    search.answer([item["id"] for item in messages(COUNTS | {"refund": 25})][:-10])
    assert not search.ask()["recall"]["reached"]


def test_hidden_labels_change_nothing(server):
    items = messages(COUNTS)
    hidden = [item | {"label": truth(item["id"]), "split": "candidate"} for item in items]
    first, second = (
        server.select(server.pool(pool, classes=CLASSES), size=9, target="wanted") for pool in (items, hidden[::-1])
    )
    assert (first["ids"], first["recall"]) == (second["ids"], second["recall"])


def test_answers_after_a_pick_that_was_passed_over_wait_for_it(server):
    search = Search(server)
    search.answer(search.ask(30)["ids"])
    search.answer(search.ask(30)["ids"])
    passed_over, *rest = search.ask(380)["ids"]
    search.answer(rest)
    result = search.ask()
    assert not result["recall"]["reached"] and "answers_not_counted" in codes(result)
    search.answer([passed_over])
    assert search.ask()["recall"]["reached"]


@pytest.mark.parametrize("way", ["held", "held for labeling", "checks", "excluded"])
def test_texts_out_of_reach_hold_the_stop_back_until_they_are_read(server, way):
    search = Search(server)
    search.answer(search.ask(45)["ids"])
    others = {"held": {"annotator": "first"}, "held for labeling": {"annotator": "first", "purpose": "label"}}
    request = (others | {"checks": {"purpose": "check"}}).get(way, {})
    kept_out = search.ask(10, **request, target=None if "purpose" in request else "wanted")["ids"]
    excluded = kept_out if way == "excluded" else []
    result = search.ask(380, exclude=excluded)
    search.answer(result["ids"])
    assert "texts_out_of_reach" in codes(result) and not search.ask(1, exclude=excluded)["recall"]["reached"]
    search.answer(kept_out)
    assert search.ask()["recall"]["reached"]


def test_a_skip_that_is_taken_back_withdraws_the_stop(server):
    search = Search(server, COUNTS | {"refund": 50})
    for number in range(5):
        server.skip(search.id, f"refund-{number}")
    assert search.until_reached(60)["found"] == 45
    server.label(search.id, {f"refund-{number}": None for number in range(5)})
    assert not search.ask()["recall"]["reached"]


@pytest.mark.parametrize("change", ["add", "edit"])
def test_texts_that_came_later_withdraw_the_stop(server, change):
    search = Search(server)
    search.until_reached(60)
    if change == "add":
        server.call("POST", f"/v1/pools/{search.id}/items", json=messages({"refund": 5}, "new"))
    else:
        server.edit(search.id, *({"id": item_id, "text": "refund my money"} for item_id in search.ask(5)["ids"]))
    assert not search.ask()["recall"]["reached"]


def test_a_renamed_target_keeps_its_evidence(server):
    search = Search(server)
    search.until_reached(60)
    server.change(search.id, rename_classes={"wanted": "refunds"})
    assert search.ask(target="refunds")["recall"]["reached"]


def read_nearly_enough(search):
    """Find all 40 and read a dry stretch. Return the rejected ids, and how many more the search asks for."""
    search.answer(search.ask(50)["ids"])
    rejected = search.ask(280)["ids"]
    search.answer(rejected)
    recall = search.ask(1)["recall"]
    assert recall["found"] == 40 and not recall["reached"]
    return rejected, recall["more_to_read"]


@pytest.mark.parametrize("renaming", [{"theft": "wanted"}, {"wanted": "theft"}, {"wanted": "crime", "theft": "crime"}])
def test_a_merge_into_the_target_starts_the_evidence_again(server, renaming):
    search = Search(server, classes=[*CLASSES, "theft"])
    search.until_reached(60)
    server.change(search.id, rename_classes=renaming)
    [search.request["target"]] = set(renaming.values())
    result = search.ask()
    assert not result["recall"]["reached"]
    assert "target_merged" in codes(result) or renaming == {"wanted": "theft"}  # That class was never searched for.

    server.label(search.id, dict.fromkeys(search.ask(result["recall"]["more_to_read"])["ids"], "other"))
    assert search.ask()["recall"]["reached"]


def test_a_merge_of_other_classes_keeps_the_evidence(server):
    search = Search(server, classes=[*CLASSES, "theft"])
    search.until_reached(60)
    server.change(search.id, rename_classes={"theft": "other"})
    assert search.ask()["recall"]["reached"]


@pytest.mark.parametrize("change", ["delete", "relabel", "skip", "blank", "withdraw and relabel"])
def test_finds_that_are_gone_leave_no_dry_stretch(server, change):
    search = Search(server, labeled=[f"refund-{number}" for number in range(30)])
    dry = search.ask(250, strategy="random")["ids"]
    server.label(search.id, dict.fromkeys(dry, "other"))
    finds = search.ask(5)["ids"]
    server.label(search.id, dict.fromkeys(finds, "wanted"))
    before = search.ask(1, recall=0.8)["recall"]
    assert not before["reached"]

    if change == "delete":
        server.delete(search.id, *finds)
    elif change == "skip":
        server.edit(search.id, *({"id": item_id, "split": "skipped"} for item_id in finds))
    elif change == "blank":
        server.edit(search.id, *({"id": item_id, "text": " "} for item_id in finds))
    else:
        if change == "withdraw and relabel":
            server.label(search.id, dict.fromkeys(finds))
        server.label(search.id, dict.fromkeys(finds, "other"))
    after = search.ask(1, recall=0.8)["recall"]
    assert after["found"] == 30 and after["more_to_read"] >= before["more_to_read"]


@pytest.mark.parametrize("way", ["label", "relabel", "upload", "answer an old batch"])
def test_finds_outside_the_search_do_not_hasten_its_stop(server, way):
    search = Search(server)
    if way == "answer an old batch":
        search.ask(480)
    rejected, needed = read_nearly_enough(search)
    if way == "upload":
        labeled = [item | {"label": "wanted"} for item in messages({"refund": 40}, "new")]
        server.call("POST", f"/v1/pools/{search.id}/items", json=labeled)
    else:
        unread = search.ask(25, purpose="label", target=None, strategy="random", duplicates="keep")["ids"]
        server.label(search.id, dict.fromkeys(rejected[-25:] if way == "relabel" else unread, "wanted"))
    recall = search.ask(1)["recall"]
    assert recall["found"] >= 65 and recall["more_to_read"] >= needed

    server.label(search.id, dict.fromkeys(search.ask(recall["more_to_read"])["ids"], "other"))
    assert search.ask()["recall"]["reached"]


def test_a_slip_that_is_undone_before_the_next_batch_costs_nothing(server):
    search = Search(server)
    rejected, needed = read_nearly_enough(search)
    server.label(search.id, {rejected[-1]: "wanted"})
    search.answer(rejected[-1:])
    assert search.ask(1)["recall"]["more_to_read"] == needed


def test_a_pick_whose_text_was_replaced_is_no_evidence(server):
    search = Search(server)
    rejected, needed = read_nearly_enough(search)
    server.edit(search.id, *({"id": item_id, "text": "another text"} for item_id in rejected[-50:]))
    result = search.ask(1)
    assert result["recall"]["more_to_read"] > needed and "answers_not_counted" in codes(result)


def test_unlabeled_validation_texts_are_said_to_be_left_out(server):
    search = Search(server)
    server.edit(search.id, {"id": "refund-0", "split": "validation"})
    assert "validation_left_out" in codes(search.ask())


def test_the_items_own_probabilities_rank_them(server):
    items = [{"id": str(n), "text": f"text {n}", "probabilities": {"no": 1 - n / 9, "yes": n / 9}} for n in range(9)]
    assert server.select(server.pool(items, classes=["no", "yes"]), size=3, target="yes")["ids"] == ["8", "7", "6"]


@pytest.mark.parametrize(
    ("request_fields", "cause"),
    [
        ({"purpose": "find"}, "needs a target"),
        ({"target": "wantde"}, "'wanted', 'other'"),
        ({"target": "wanted", "purpose": "label"}, "target is for purpose find"),
        ({"target": "wanted", "strategy": "margin"}, "auto or random"),
        ({"target": "wanted", "prune": True}, "leave prune out"),
        ({"recall": 0.9}, "for purpose find"),
    ],
)
def test_a_request_that_cannot_find_is_refused(server, request_fields, cause):
    path = f"/v1/pools/{Search(server, {'food': 3}).id}/selections"
    assert cause in refusal(server.http.post(path, json={"size": 1, **request_fields}))


def test_an_evaluation_gives_recall_curves_and_a_report(server, page):
    pool_id = server.pool([item | {"label": truth(item["id"])} for item in messages(COUNTS)], classes=CLASSES)
    job_id = server.start(pool_id, "evaluations", purpose="find", target="wanted", repeats=3)
    result = server.result(job_id)
    random_curve, auto = result["finding"]["curves"]
    assert result["finding"]["to_find"] == 40 and auto["read_for_95"] == 38
    assert auto["wss_95"] == pytest.approx(0.95 - 38 / 480) and abs(random_curve["wss_95"]) < 0.1
    assert auto["recall"] == sorted(auto["recall"]) and auto["recall"][-1] == random_curve["recall"][-1] == 1

    rows = list(csv.DictReader(io.StringIO(server.http.get(f"/v1/jobs/{job_id}/export").text)))
    assert len(rows) == 2 * len(result["setup"]["sizes"])
    page.goto(f"{server.url}/v1/jobs/{job_id}/report")
    assert "WSS@95 is 87.1%" in page.inner_text("h1") and page.locator("img").count() == 1
