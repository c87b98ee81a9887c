import csv
import io
from types import SimpleNamespace

import pytest

from entropick import Client, ServiceError
from entropick.client import answers, finishing
from tests.samples import reviews, true_class


def answer(pool, batch, annotator):
    pool.label({pick.id: true_class(pick.text) for pick in batch}, annotator=annotator)


def test_batches_finish_a_pool_under_one_bar(server, capsys):
    with Client(server.url) as client:
        pool = client.create_pool(reviews(400, labeled=False), classes=["pos", "neg"], goal={"max_error": 0.1})
        read = 0
        for batch in pool.batches(annotator="first"):
            answer(pool, batch, "first")
            read += len(batch)
        progress = pool.progress()
        rows = list(csv.DictReader(io.StringIO(pool.export("csv", completion=progress.completion).decode("utf-8-sig"))))
        completed = pool.completed(progress.completion)
        shown = capsys.readouterr().err
        assert list(pool.batches()) == []

    assert progress.done and progress.answers == read < 400
    assert len(rows) == 400 and all(row["label"] for row in rows)
    assert isinstance(completed, answers.SourceCounts)
    assert (completed.human, completed.model, completed.open) == (read, 400 - read, 0)
    assert completed.error_bound == progress.error_bound <= 0.1
    assert shown.count("\n") == 1 and f"{read} of about {read} answers" in shown


def test_the_client_sets_and_changes_a_goal(client):
    pool = client.create_pool(["one"], goal={"max_error": 0.1})
    goal = pool.update(goal={"max_answers": 9}).goal
    assert (goal.max_error, goal.confidence, goal.max_answers) == (0.1, 0.95, 9)
    assert client.create_pool(["two"], goal=goal).info.goal == goal
    assert client.create_pool(["three"]).update(goal=goal).goal == goal


def test_an_unanswered_batch_comes_again_and_an_abandoned_one_is_released(client, capsys):
    pool = client.create_pool(reviews(6, labeled=False))
    batches = pool.batches("ann")
    ids = next(batches).ids
    assert next(batches).ids == ids
    batches.close()
    assert pool.select(6, purpose="finish", annotator="bob").ids == ids
    assert capsys.readouterr().err == ""


def test_a_batch_is_released_when_its_reader_raises(client):
    pool = client.create_pool(reviews(6, labeled=False))
    with pytest.raises(KeyError):
        for _ in pool.batches("ann"):
            raise KeyError
    assert len(pool.select(6, purpose="finish", annotator="bob")) == 6


def test_batches_wait_ever_longer_while_a_colleague_holds_the_rest(client, monkeypatch):
    pool = client.create_pool(reviews(6, labeled=False))
    held, pauses = pool.select(6, purpose="finish", annotator="bob"), []

    def sleep(seconds):
        pauses.append(seconds)
        if len(pauses) == 3:
            answer(pool, held, "bob")

    monkeypatch.setattr(finishing, "time", SimpleNamespace(sleep=sleep))
    assert list(pool.batches("ann")) == []
    assert pauses == [0.25, 0.5, 1] and pool.progress().done


def test_batches_raise_if_the_rest_needs_another_person(client):
    pool = client.create_pool(reviews(4))
    pool.add([{"id": "tied", "text": "a great and boring film"}])
    pool.label({"tied": "pos"}, annotator="ann")
    pool.label({"tied": "neg"}, annotator="bob")
    with pytest.raises(ServiceError, match="needs another person") as refused:
        next(pool.batches("ann"))
    assert (refused.value.code, refused.value.params) == ("needs_another_person", {"count": 1})
