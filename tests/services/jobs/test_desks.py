"""One person may work in several tabs, and each has its own batch."""

import pytest

from tests.loops import LoopProject
from tests.samples import codes, reviews

PURPOSES = [{"purpose": "finish"}, {"purpose": "label", "duplicates": "keep"}, {"target": "pos"}]


def release(server, pool_id, expect=204, **holder):
    return server.call("POST", f"/v1/pools/{pool_id}/release", expect, json=holder)


@pytest.mark.parametrize("name", ["first", None])
@pytest.mark.parametrize("purpose", PURPOSES, ids=["finish", "label", "find"])
def test_two_desks_share_texts_only_when_nothing_else_is_left(server, purpose, name):
    pool_id = server.pool(reviews(12, labeled=False), classes=["pos", "neg"])

    def ask(desk, annotator=name):
        return server.select(pool_id, size=6, annotator=annotator, desk=desk, **purpose)["ids"]

    left, right = ask("left"), ask("right")
    assert len({*left, *right}) == 12 and ask("left") == left

    release(server, pool_id, annotator=name, desk="right")
    assert set(ask("colleague's", "second")) == set(right)
    assert set(ask("right")) == set(left)  # The left one may have been closed.
    release(server, pool_id, annotator=name, desk="right")
    assert ask("another", "third") == []


def test_a_release_ends_the_batches_that_it_names_and_moves_the_revision_on(each_server):
    project = LoopProject(each_server, count=12)
    for desk in ("left", "right"):
        project.ask(6, annotator="first", desk=desk)

    def revision():
        return each_server.call("GET", f"/v1/pools/{project.id}")["revision"]

    waiting = revision()
    assert "held_by_others" in codes(project.ask(annotator="second")["progress"])
    release(each_server, project.id, annotator="second", desk="left")
    [fault] = release(each_server, project.id, 422)["params"]["faults"]
    assert fault == {"field": "body.annotator", "type": "missing", "message": "Field required"}
    assert revision() == waiting  # Or else a screen that asks at each revision would never rest.

    release(each_server, project.id, annotator="first")
    assert revision() > waiting and len(project.ask(annotator="second")["ids"]) == 12
