"""A write that says what it has seen never lands on something else."""

import pytest

from tests.team import Person


class View:
    """One pool, and writes that name the version which was read when this was made."""

    def __init__(self, server, pool_id):
        self.server, self.pool_id, self.path = server, pool_id, f"/v1/pools/{pool_id}"
        self.seen = {item["id"]: item["version"] for item in server.items(pool_id, versions=True)}

    def again(self):
        return View(self.server, self.pool_id)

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


def new_view(server):
    items = [{"id": item_id, "text": f"old wording {item_id}"} for item_id in "abc"]
    return View(server, server.pool(items, classes=["yes", "no"]))


@pytest.fixture
def view(server):
    return new_view(server)


def test_no_write_lands_on_wording_that_its_writer_never_saw(each_server):
    view = new_view(each_server)
    view.edit("first", "new wording")
    revision = each_server.call("GET", view.path)["revision"]
    refusals = [
        view.label("second", "yes", 409, ids="ab"),
        view.label("second", "yes", 409, final=True),
        view.edit("second", "other wording", 409),
        view.delete("second", "ab", 409),
    ]
    for refusal in refusals:
        assert (refusal["code"], refusal["params"]) == (
            "stale",
            {"ids": ["a"], "edited": ["a"], "settled": [], "answered": []},
        )
    assert each_server.call("GET", view.path)["revision"] == revision
    assert view.again().label("second", "yes")["revision"] > revision


def test_an_item_that_took_a_deleted_ones_id_is_another_text(server, view):
    server.delete(view.pool_id, "a")
    server.call("POST", f"{view.path}/items", json={"items": [{"id": "a", "text": "another"}]})
    assert view.label("first", "yes", 409)["params"]["edited"] == ["a"]
    view.again().label("first", "yes")


def test_a_colleagues_answer_refuses_a_final_label_but_no_plain_answer(view):
    view.label("first", "yes")
    view.label("second", "no")
    assert view.label("reviewer", "yes", 409, final=True)["params"]["answered"] == ["a"]


def test_an_answer_does_not_replace_an_unseen_one_under_the_same_name(view):
    saved_in = view.label("first", "yes")["version"]
    for other_label in ("no", None):
        assert view.label("first", other_label, 409)["params"]["answered"] == ["a"]
    assert view.item()["label"] == "yes"
    view.seen["a"] = saved_in
    view.label("first", "no")
    assert view.item()["label"] == "no"


def test_of_two_reviewers_the_later_does_not_overrule_the_earlier_unseen(view):
    view.label("first", "yes", final=True)
    assert view.label("second", "no", 409, final=True)["params"]["settled"] == ["a"]
    view.again().label("second", "no", final=True)
    assert view.item()["label"] == "no"


def test_a_correction_of_a_settled_answer_says_so(server, view):
    view.label("first", "yes")
    view.again().label("reviewer", "yes", final=True)
    assert view.label("first", "no", 409)["params"]["settled"] == ["a"]
    [warning] = view.again().label("first", "no")["warnings"]
    assert (warning["code"], warning["params"]) == ("settled", {"ids": ["a"]})
    assert server.call("GET", view.path)["warnings"] == view.again().label("first", "yes")["warnings"] == []


def test_a_write_can_be_sent_again_after_a_lost_answer(view):
    for _ in range(2):
        view.label("reviewer", "yes", final=True, ids="b")
        view.edit("reviewer", "new wording")
    assert len(view.history(edits=True)["history"]) == 2


def test_a_suggestion_or_a_renaming_makes_no_view_stale(server, view):
    server.label(view.pool_id, {"a": "no"}, source="model")
    server.change(view.pool_id, rename_classes={"no": "never"})
    assert view.again().seen == view.seen
    view.label("reviewer", "yes", final=True)


def test_only_a_write_that_names_its_view_is_tested(server, view):
    assert "cannot be blank" in view.edit("first", " \n", 422)["detail"]
    server.label(view.pool_id, {"a": "yes"}, final=True, annotator="reviewer")
    assert server.label(view.pool_id, {"a": "no"}, annotator="first")["warnings"] == []
    server.edit(view.pool_id, {"id": "a", "text": ""})
    assert view.item()["text"] == ""


def test_two_leads_overwrite_only_the_settings_that_they_have_seen(server, view):
    first = {"guidelines": "Be kind.", "goal": {"max_error": 0.02}, "class_descriptions": {"yes": "It is."}}
    seen = {"guidelines": None, "goal": {"max_error": 0.05}, "class_descriptions": {"yes": None}}
    for _ in range(2):
        view.change(**first, seen=seen)
    second = {"guidelines": "Be quick.", "goal": {"max_error": 0.1}, "class_descriptions": {"yes": "So it is."}}
    for field, value in second.items():
        refusal = view.change(409, **{field: value}, name="renamed", seen={field: seen[field]})
        assert (refusal["code"], refusal["params"]) == ("stale", {"fields": [field]})
    server.label(view.pool_id, {"a": "yes"})
    pool = view.change(goal={"confidence": 0.9}, seen={"goal": {"confidence": 0.95}})
    assert (pool["name"], pool["guidelines"], pool["goal"]["max_error"]) == (None, "Be kind.", 0.02)


def test_the_history_says_who_edited_and_deleted_but_keeps_no_wording(each_server):
    view = new_view(each_server)
    view.label("first", "yes")
    view.edit("second", "new wording")
    view.again().label("first", "no")
    view.delete("third", "bc")

    def rows(**query):
        changes = view.history(**query)["history"]
        assert all(change["at"] for change in changes)
        return [(change["action"], change["id"], change["annotator"], change["count"]) for change in changes]

    label, edit, deletion = ("label", "a", "first", 1), ("edited", "a", "second", 1), ("deleted", "", "third", 2)
    assert rows() == [label, label]
    assert rows(edits=True) == [deletion, label, edit, label]
    assert rows(edits=True, labels=False) == [deletion, edit]
    assert rows(edits=True, id="a") == [label, edit, label]
    assert rows(edits=True, annotator="second") == [edit]
    assert rows(edits=True, cursor=view.history(edits=True, limit=2)["next_cursor"]) == [edit, label]
    assert "wording" not in str(view.history(edits=True))

    view.again().delete(None, "a")
    assert rows(edits=True) == [("deleted", "", None, 1), deletion]


def test_what_nobody_can_have_seen_is_refused(view):
    view.seen["a"] = view.item()["version"]
    assert "versions=true" in view.label("first", "yes", 422)["detail"]
    view.seen["a"] = "later"
    assert "seen" in view.label("first", "yes", 422)["detail"]
    assert "seen.goal.max_error" in view.change(422, seen={"goal": {"max_error": 5}})["detail"]


def test_a_held_texts_version_does_not_tell_whether_a_colleague_has_answered(server, view):
    person = Person(server, view.pool_id, "second")
    held = person.run(size=3, strategy="random", duplicates="keep")["result"]["ids"]
    view.label("first", "yes")
    [version] = {item["version"] for item in person.get("/items", id=held, versions=True)["items"]}
    person.answer("a", "no", seen=version)
