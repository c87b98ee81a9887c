"""A large append is written in steps, and is still all or nothing."""

import pytest

from entropick.services.errors import InvalidError
from entropick.services.items import Item
from entropick.services.store.contents import pools
from entropick.services.store.uploading import appends
from entropick.services.store.uploading.appends import (
    AppendUnderWayError,
    StaleAppendError,
    SteppedAppend,
    append_items,
)
from tests.samples import refusal, reviews
from tests.server_store import store_of

COUNT = 9000  # more than one segment


@pytest.fixture
def store(each_server):
    with store_of(each_server) as store:
        yield store


def written_append(store, pool_id, **fields):
    with pools.editing(store, pool_id) as edit:
        append = SteppedAppend(edit)
    append.write(store, [(f"Row {row}", Item(id=f"new{row}", text="t", **fields)) for row in range(COUNT)])
    return append


def publish(store, pool_id, append):
    with pools.editing(store, pool_id) as edit:
        append.publish(edit, [])


def test_labels_are_saved_during_an_append_whose_items_stay_hidden(each_server, store):
    pool_id = each_server.pool(reviews(2) + reviews(2, labeled=False))
    append = written_append(store, pool_id, annotations=[{"annotator": "a", "label": "pos"}])

    pool = each_server.label(pool_id, {"u0": "neg"}, annotator="b")
    assert pool["counts"] == {"items": 4, "labeled": 3, "unlabeled": 1}
    assert len(each_server.items(pool_id)) == 4 and each_server.items(pool_id, id="new0") == []
    assert each_server.select(pool_id, size=9)["ids"] == ["u1"]
    hidden = each_server.http.put(f"/v1/pools/{pool_id}/labels", json={"labels": [{"id": "new0", "label": "pos"}]})
    assert "no item" in refusal(hidden)

    publish(store, pool_id, append)
    pool = each_server.call("GET", f"/v1/pools/{pool_id}")
    assert pool["class_counts"] == {"neg": 2, "pos": COUNT + 1}
    own, last = each_server.items(pool_id, id=["u0", f"new{COUNT - 1}"])
    assert [[(note["annotator"], note["label"]) for note in item["annotations"]] for item in (own, last)] == [
        [("b", "neg")],
        [("a", "pos")],
    ]
    assert each_server.label(pool_id, {"new0": "neg"}, annotator="a")["class_counts"] == {"neg": 3, "pos": COUNT}


def test_a_class_that_is_added_meanwhile_never_takes_the_labels_of_the_append(each_server, store):
    pool_id = each_server.pool(reviews(2) + reviews(1, labeled=False))
    append = written_append(store, pool_id, label="theirs")
    each_server.label(pool_id, {"u0": "ours"})
    with pytest.raises(StaleAppendError):
        publish(store, pool_id, append)
    append.discard(store)
    assert each_server.call("GET", f"/v1/pools/{pool_id}")["class_counts"] == {"neg": 1, "ours": 1, "pos": 1}


def test_the_next_append_waits_for_a_live_one_and_clears_a_dead_one_away(each_server, store, monkeypatch):
    pool_id = each_server.pool(reviews(2))
    dead = written_append(store, pool_id)

    def append_one():
        with pools.editing(store, pool_id) as edit:
            append_items(edit, [("Row 1", Item(id="new0", text="later"))])

    with pytest.raises(AppendUnderWayError):
        append_one()
    monkeypatch.setattr(appends, "SILENCE_SECONDS", 0)
    append_one()
    with pytest.raises(StaleAppendError):
        publish(store, pool_id, dead)
    dead.discard(store)
    assert [item["text"] for item in each_server.items(pool_id)][2:] == ["later"]
    with pytest.raises(InvalidError):
        append_one()


def test_a_fault_in_the_last_row_stores_nothing_and_the_mended_file_is_stored_once(each_server):
    pool_id, items = each_server.pool(reviews(2)), reviews(COUNT, labeled=False)
    path = f"/v1/pools/{pool_id}/items"
    assert "'l0'" in refusal(each_server.http.post(path, json={"items": [*items, {"id": "l0", "text": "t"}]}))
    assert len(each_server.items(pool_id)) == 2
    for _ in range(2):
        pool = each_server.call("POST", path, json={"items": items}, headers={"Idempotency-Key": pool_id})
        assert (pool["counts"]["items"], pool["version"]) == (COUNT + 2, 2)
