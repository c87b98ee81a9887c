import pytest

from entropick.services.labels.agreement import independent_answers
from entropick.services.labels.records import Action, LabelRecord
from entropick.services.store.contents import pools
from entropick.services.store.labeling import second_opinions
from tests.samples import BESIDE, refusal, reviews, texts
from tests.server_store import store_of

CONVABUSE = BESIDE / "data/convabuse.jsonl.gz"


def state(server, pool_id, item_id="x0"):
    [item] = server.items(pool_id, id=item_id)
    return item["label"], item["split"]


@pytest.mark.parametrize("split", ["train", "validation", "candidate"])
def test_an_undo_leaves_the_label_that_came_with_the_file(server, split):
    pool_id = server.pool([{"id": "x0", "text": "t", "label": "a", "split": split}])
    server.label(pool_id, {"x0": "b"}, annotator="ann")
    assert state(server, pool_id) == ("b", split.replace("candidate", "train"))
    server.label(pool_id, {"x0": None}, annotator="ann")
    assert state(server, pool_id) == ("a", split)


def test_a_validation_item_stays_one_through_a_skip_and_an_export(server):
    pool_id = server.pool([{"id": "x0", "text": "t", "label": "a", "split": "validation"}])
    server.skip(pool_id, "x0")
    for each in (server.copy_of(pool_id), pool_id):
        server.skip(each, "x0", False)
        server.label(each, {"x0": "b"})
        assert state(server, each) == ("b", "validation")


def test_a_repeated_answer_makes_no_new_version(server):
    pool_id = server.pool([{"id": "x0", "text": "t", "label": "a"}])
    assert server.label(pool_id, {"x0": "a"})["version"] == 1
    assert [server.label(pool_id, {"x0": "b"}, annotator="ann")["version"] for _ in range(2)] == [2, 2]


def test_the_history_is_newest_first_filters_pages_and_keeps_old_spellings(each_server):
    pool_id = each_server.pool(texts("one", "two"))
    for labels, who in (({"x0": "Spam"}, "ann"), ({"x0": None}, "ann"), ({"x1": "SPAM"}, "bob")):
        each_server.label(pool_id, labels, annotator=who)

    def history(**query):
        page = each_server.call("GET", f"/v1/pools/{pool_id}/history", params=query)
        return [(entry["id"], entry["annotator"], entry["label"]) for entry in page["history"]], page["next_cursor"]

    newest, cursor = history(limit=1)
    assert newest == history(annotator="bob")[0] == [("x1", "bob", "SPAM")]
    assert history(cursor=cursor) == history(id="x0") == ([("x0", "ann", None), ("x0", "ann", "Spam")], None)


def test_agreement_matches_a_worked_example(each_server):
    answers = {"ann": "aabb", "bob": "aaba", "cat": "   ab"}
    pool_id = each_server.pool(texts(*"12345"))
    for who, labels in answers.items():
        each_server.label(pool_id, {f"x{n}": label for n, label in enumerate(labels) if label != " "}, annotator=who)
    # Nine answers are compared, six of them a. Only the fourth item has disagreement: four differing pairs over two.
    assert each_server.call("GET", f"/v1/pools/{pool_id}/agreement") == {
        "alpha": pytest.approx(1 - 2 / (2 * 6 * 3 / 8)),
        "items": 4,
        "annotators": [
            {"name": "ann", "labels": 4, "agreement": 0.75},
            {"name": "bob", "labels": 4, "agreement": 0.875},
            {"name": "cat", "labels": 2, "agreement": 0.5},
        ],
    }


def figures(server, pool_id):
    agreement = server.call("GET", f"/v1/pools/{pool_id}/agreement")
    ratings = {each["name"]: each["agreement"] for each in agreement["annotators"] if each["agreement"] is not None}
    return agreement["alpha"], agreement["items"], ratings


def disputed_pool(server):
    """Two people differ on x3 and x4, and only ann has answered x5."""
    pool_id = server.pool(texts(*"012345"))
    for who, labels in {"ann": "aabbab", "bob": "aabab"}.items():
        server.label(pool_id, {f"x{n}": label for n, label in enumerate(labels)}, annotator=who)
    return pool_id


# Ten answers are compared, six of them a. Each of the two disputes has a disagreement of 2.
DISPUTED_FIGURES = (pytest.approx(1 - 4 / (2 * 6 * 4 / 9)), 5, {"ann": 0.6, "bob": 0.6})
RULINGS = {"x3": "b", "x4": "a", "x5": "a"}


@pytest.mark.parametrize(
    "ruling",
    [{"annotator": "bob", "final": True}, {"annotator": "lead", "final": True}, {"final": True}, {}],
    ids=["an annotator's", "a reviewer's", "a nameless final", "overruling"],
)
def test_settling_disputes_and_taking_that_back_leave_agreement_as_it_was(each_server, ruling):
    pool_id = disputed_pool(each_server)
    each_server.label(pool_id, RULINGS, **ruling)
    assert figures(each_server, pool_id) == DISPUTED_FIGURES
    for afterwards in (dict.fromkeys(RULINGS), RULINGS):
        each_server.label(pool_id, afterwards, annotator=ruling.get("annotator"))
        assert figures(each_server, pool_id) == DISPUTED_FIGURES


@pytest.mark.parametrize("ruling", [{"annotator": "lead", "final": True}, {}])
def test_a_settled_pools_export_has_the_same_agreement(server, ruling):
    pool_id = disputed_pool(server)
    server.label(pool_id, RULINGS, **ruling)
    assert figures(server, server.copy_of(pool_id)) == DISPUTED_FIGURES


def test_an_answer_that_a_final_label_replaced_follows_a_merge(server):
    pool_id = server.pool(texts("one", "two"))
    server.label(pool_id, {"x0": "a", "x1": "b"}, annotator="ann")
    server.label(pool_id, {"x0": "also a", "x1": "b"}, annotator="bob")
    server.label(pool_id, {"x0": "b"}, annotator="bob", final=True)
    server.change(pool_id, rename_classes={"also a": "a"})
    assert figures(server, pool_id) == (1, 2, {"ann": 1, "bob": 1})


def test_corrections_and_withdrawals_count_in_agreement(server):
    pool_id = disputed_pool(server)
    server.label(pool_id, {"x3": "b", "x4": None}, annotator="bob")
    assert figures(server, pool_id) == (1, 4, {"ann": 1, "bob": 1})


@pytest.mark.parametrize(
    ("disagreed_in", "expected"),
    [(1, {"ann": 4}), (2, {"ann": 4, "bob": 2}), (None, {"ann": 4, "bob": 2, "cat": 5})],
    ids=["a second look", "a third answer to a tie", "no disagreement"],
)
def test_people_who_are_asked_because_of_a_disagreement_have_no_vote(disagreed_in, expected):
    people = ["ann", "bob", "cat", "ann", "cat"]
    history = [LabelRecord(Action.LABEL, n, name, version=n) for n, name in enumerate(people, 1)]
    assert {answer.annotator: answer.label for answer in independent_answers(history, disagreed_in)} == expected


def test_of_the_loops_second_opinions_only_the_random_ones_are_votes(server):
    pool_id = server.pool(texts(*"012"))
    server.label(pool_id, {"x0": "a", "x1": "b", "x2": "a"}, annotator="ann")
    with store_of(server) as store, pools.editing(store, pool_id) as edit:
        second_opinions.record(edit.connection, edit.pool, [0, 1], is_random=True)
        second_opinions.record(edit.connection, edit.pool, [2], is_random=False)
    server.label(pool_id, {"x0": "a", "x1": "b", "x2": "b"}, annotator="bob")
    assert figures(server, pool_id) == (1, 2, {"ann": 1, "bob": 1})


@pytest.mark.skipif(not CONVABUSE.exists(), reason="ConvAbuse is not beside this checkout")
def test_convabuse_gives_its_published_alpha(each_server):
    pool = each_server.call("POST", "/v1/pools", 201, content=CONVABUSE.read_bytes())
    agreement = each_server.call("GET", f"/v1/pools/{pool['id']}/agreement")
    assert (pool["counts"]["labeled"], round(agreement["alpha"], 3)) == (4181, 0.548)
    assert sum(annotator["labels"] for annotator in agreement["annotators"]) == 12_407


def test_a_suggestion_leaves_its_item_a_candidate(server):
    pool_id = server.pool(
        [*reviews(6), {"id": "x0", "text": "great", "suggestion": "odd"}, {"id": "x1", "text": "awful"}]
    )
    pool = server.label(pool_id, {"x1": "neg"}, source="model", annotator="a rule")
    assert (pool["counts"]["labeled"], pool["classes"]) == (6, ["neg", "pos"])
    assert [(item["label"], item["suggestion"]) for item in server.items(pool_id, split="candidate")] == [
        (None, "odd"),
        (None, "neg"),
    ]
    assert sorted(server.select(pool_id, size=9)["ids"]) == ["x0", "x1"]


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_a_suggestion_keeps_its_confidence_through_an_export(each_server, form):
    server = each_server
    pool_id = server.pool(reviews(3, labeled=False))
    path = f"/v1/pools/{pool_id}/labels"
    entries = [{"id": "u0", "label": "pos", "confidence": 0.9}, {"id": "u1", "label": "neg", "confidence": 0.0}]
    assert "confidence" in server.call("PUT", path, 422, json={"labels": entries})["detail"]
    server.call("PUT", path, json={"labels": entries, "source": "model"})
    server.call("PUT", path, json={"labels": [entries[0] | {"confidence": 0.7}], "source": "model"})

    exported = server.http.get(f"/v1/pools/{pool_id}/export", params={"format": form}).content
    again = server.call("POST", "/v1/pools", 201, files={"file": (f"pool.{form}", exported)})["id"]
    assert [item["suggestion_confidence"] for item in server.items(again)] == [0.7, 0.0, None]


@pytest.mark.parametrize(
    "fields",
    [
        {"annotations": "see above"},
        {"annotations": [{"start": 1}]},
        {"suggestion": {"a": 1}},
        {"suggestion": "no class"},
    ],
)
def test_fields_of_another_shape_go_to_meta(server, fields):
    [item] = server.items(server.pool([{"text": "t", **fields}], classes=["a", "b"]))
    assert (item["meta"], item["annotations"], item["suggestion"]) == (fields, [], None)


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ({"label": None, "final": True}, "final"),
        ({"skip": True, "source": "model"}, "person"),
        ({"label": "a", "annotator": " "}, "annotator"),
    ],
)
def test_an_entry_that_makes_no_sense_is_refused(server, entry, named):
    path = f"/v1/pools/{server.pool(texts('t'))}/labels"
    assert named in refusal(server.http.put(path, json={"labels": [{"id": "x0", **entry}]}))


def test_an_audit_leaves_a_final_label_alone(server):
    items = reviews(120)
    items[0] |= {"text": "great lovely superb", "label": "neg"}
    pool_id = server.pool(items)
    assert server.result(server.start(pool_id, "audits"))["ids"][0] == "l0"
    server.label(pool_id, {"l0": "neg"}, final=True, annotator="lead")
    audit = server.result(server.start(pool_id, "audits"))
    assert "l0" not in audit["ids"] and audit["suspects"] == 0
