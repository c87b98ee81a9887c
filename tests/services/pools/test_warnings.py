"""A pool's warnings count rightly, and end with their causes."""

import pytest

from tests.samples import codes


def pool_of(server, pool_id):
    return server.call("GET", f"/v1/pools/{pool_id}")


@pytest.mark.parametrize(("count", "words"), [(1, "1 text is blank"), (1200, "1,200 texts are blank")])
def test_a_warning_has_the_right_plural(server, count, words):
    [warning] = pool_of(server, server.pool([{"text": ""}] * count + [{"text": "one"}]))["warnings"]
    assert words in warning["detail"]


def test_the_warning_about_blanks_ends_with_the_last_of_them(server):
    pool_id = server.pool([{"text": text} for text in ("", " ", "one")])
    assert "blank_texts" in codes(server.delete(pool_id, "0"))
    assert "blank_texts" not in codes(server.edit(pool_id, {"id": "1", "text": "two"}))


def test_the_warning_about_similar_classes_ends_once_one_has_no_labels(server):
    pool_id = server.pool([{"text": "one", "label": "top_up"}, {"text": "two", "label": "top up"}, {"text": "three"}])
    assert "similar_labels" in codes(server.label(pool_id, {"2": "other"}))
    assert "similar_labels" not in codes(server.label(pool_id, {"1": "top_up"}))


def test_no_warning_goes_on_quoting_a_deleted_text(each_server):
    pool_id = each_server.pool([{"text": "a secret"}, {"text": "another"}])

    def add():
        body, headers = {"items": [{"text": "a secret"}]}, {"Idempotency-Key": pool_id}
        return each_server.call("POST", f"/v1/pools/{pool_id}/items", json=body, headers=headers)

    assert "a secret" in str(add())
    assert "a secret" not in str([each_server.delete(pool_id, "0", "2"), add()])
    assert pool_of(each_server, pool_id)["counts"]["items"] == 1
