"""A write that says what it has seen never lands on something else."""

import pytest


class Desk:
    """One pool, and writes that name the version which was read when this was made."""

    def __init__(self, server, pool_id):
        self.server, self.pool_id, self.path = server, pool_id, f"/v1/pools/{pool_id}"
        self.seen = {item["id"]: item["version"] for item in server.items(pool_id)}

    def again(self):
        return Desk(self.server, self.pool_id)

    def label(self, annotator, label, expect=200, *, final=False, ids="a"):
        entries = [{"id": item_id, "label": label, "final": final, "seen": self.seen[item_id]} for item_id in ids]
        return self.server.call("PUT", f"{self.path}/labels", expect, json={"labels": entries, "annotator": annotator})

    def edit(self, annotator, text, expect=200):
        body = {"items": [{"id": "a", "text": text, "seen": self.seen["a"]}], "annotator": annotator}
        return self.server.call("PATCH", f"{self.path}/items", expect, json=body)

    def delete(self, annotator, ids, expect=200):
        body = {"ids": list(ids), "seen": {item_id: self.seen[item_id] for item_id in ids}, "annotator": annotator}
        return self.server.call("POST", f"{self.path}/items/delete", expect, json=body)

    def change(self, expect=200, **changes):
        return self.server.call("PATCH", self.path, expect, json=changes)

    def item(self, item_id="a"):
        return self.server.items(self.pool_id, id=item_id)[0]

    def history(self, **query):
        return self.server.call("GET", f"{self.path}/history", params=query)


def new_desk(server):
    items = [{"id": item_id, "text": f"old wording {item_id}"} for item_id in "abc"]
    return Desk(server, server.pool(items, classes=["yes", "no"]))


@pytest.fixture
def desk(server):
    return new_desk(server)


def test_no_write_lands_on_wording_that_its_writer_never_saw(each_server):
    desk = new_desk(each_server)
    desk.edit("first", "new wording")
    revision = each_server.call("GET", desk.path)["revision"]
    refusals = [
        desk.label("second", "yes", 409, ids="ab"),
        desk.label("second", "yes", 409, final=True),
        desk.edit("second", "other wording", 409),
        desk.delete("second", "ab", 409),
    ]
    for refusal in refusals:
        assert (refusal["code"], refusal["params"]) == (
            "stale",
            {"ids": ["a"], "edited": ["a"], "settled": [], "answered": []},
        )
    assert each_server.call("GET", desk.path)["revision"] == revision
    assert desk.again().label("second", "yes")["revision"] > revision


def test_an_item_that_took_a_deleted_ones_id_is_another_text(server, desk):
    server.delete(desk.pool_id, "a")
    server.call("POST", f"{desk.path}/items", json={"items": [{"id": "a", "text": "another"}]})
    assert desk.label("first", "yes", 409)["params"]["edited"] == ["a"]
    desk.again().label("first", "yes")


def test_a_colleagues_answer_refuses_a_final_label_but_no_plain_answer(desk):
    desk.label("first", "yes")
    desk.label("second", "no")
    assert desk.label("reviewer", "yes", 409, final=True)["params"]["answered"] == ["a"]


def test_of_two_reviewers_the_later_does_not_overrule_the_earlier_unseen(desk):
    desk.label("first", "yes", final=True)
    assert desk.label("second", "no", 409, final=True)["params"]["settled"] == ["a"]
    desk.again().label("second", "no", final=True)
    assert desk.item()["label"] == "no"


def test_a_correction_of_a_settled_answer_says_so(server, desk):
    desk.label("first", "yes")
    desk.again().label("reviewer", "yes", final=True)
    assert desk.label("first", "no", 409)["params"]["settled"] == ["a"]
    [warning] = desk.again().label("first", "no")["warnings"]
    assert (warning["code"], warning["params"]) == ("settled", {"ids": ["a"]})
    assert server.call("GET", desk.path)["warnings"] == desk.again().label("first", "yes")["warnings"] == []


def test_a_write_can_be_sent_again_after_a_lost_answer(desk):
    for _ in range(2):
        desk.label("reviewer", "yes", final=True, ids="b")
        desk.edit("reviewer", "new wording")
    assert len(desk.history(edits=True)["history"]) == 2


def test_a_suggestion_or_a_renaming_makes_no_view_stale(server, desk):
    server.label(desk.pool_id, {"a": "no"}, source="model")
    server.change(desk.pool_id, rename_classes={"no": "never"})
    assert desk.again().seen == desk.seen
    desk.label("reviewer", "yes", final=True)


def test_only_a_write_that_names_its_view_is_tested(server, desk):
    assert "cannot be blank" in desk.edit("first", " \n", 422)["detail"]
    server.label(desk.pool_id, {"a": "yes"}, final=True, annotator="reviewer")
    assert server.label(desk.pool_id, {"a": "no"}, annotator="first")["warnings"] == []
    server.edit(desk.pool_id, {"id": "a", "text": ""})
    assert desk.item()["text"] == ""


def test_two_leads_overwrite_only_the_settings_that_they_have_seen(server, desk):
    first = {"guidelines": "Be kind.", "goal": {"max_error": 0.02}, "class_descriptions": {"yes": "It is."}}
    seen = {"guidelines": None, "goal": {"max_error": 0.05}, "class_descriptions": {"yes": None}}
    for _ in range(2):
        desk.change(**first, seen=seen)
    second = {"guidelines": "Be quick.", "goal": {"max_error": 0.1}, "class_descriptions": {"yes": "So it is."}}
    for field, value in second.items():
        refusal = desk.change(409, **{field: value}, name="renamed", seen={field: seen[field]})
        assert (refusal["code"], refusal["params"]) == ("stale", {"fields": [field]})
    server.label(desk.pool_id, {"a": "yes"})
    pool = desk.change(goal={"confidence": 0.9}, seen={"goal": {"confidence": 0.95}})
    assert (pool["name"], pool["guidelines"], pool["goal"]["max_error"]) == (None, "Be kind.", 0.02)


def test_the_history_says_who_edited_and_deleted_but_keeps_no_wording(each_server):
    desk = new_desk(each_server)
    desk.label("first", "yes")
    desk.edit("second", "new wording")
    desk.again().label("first", "no")
    desk.delete("third", "bc")

    def rows(**query):
        changes = desk.history(**query)["history"]
        assert all(change["at"] for change in changes)
        return [(change["action"], change["id"], change["annotator"], change["count"]) for change in changes]

    label, edit, deletion = ("label", "a", "first", 1), ("edited", "a", "second", 1), ("deleted", "", "third", 2)
    assert rows() == [label, label]
    assert rows(edits=True) == [deletion, label, edit, label]
    assert rows(edits=True, id="a") == [label, edit, label]
    assert rows(edits=True, annotator="second") == [edit]
    assert rows(edits=True, cursor=desk.history(edits=True, limit=2)["next_cursor"]) == [edit, label]
    assert "wording" not in str(desk.history(edits=True))

    desk.again().delete(None, "a")
    assert rows(edits=True) == [("deleted", "", None, 1), deletion]


def test_a_goal_that_is_out_of_range_or_a_version_that_is_no_number_is_refused(desk):
    desk.seen["a"] = "later"
    assert "seen" in desk.label("first", "yes", 422)["detail"]
    assert "seen.goal.max_error" in desk.change(422, seen={"goal": {"max_error": 5}})["detail"]
