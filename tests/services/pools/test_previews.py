"""What a preview guesses about a file, and what it knows of the pool that the file is from or for."""

import json

import pytest

from tests.files import as_parquet
from tests.samples import texts

ADDRESS = "https://example.org/a/very/long/address/of/a/page/which/nobody/would/label"
QUESTION = "What did you think of the service that you got today?"
RECORDS = [{"key": f"a{number}f", "message": f"where is my card {number}", "tags": {"a": 1}} for number in range(300)]


def preview(server, content, name="a.csv", **options):
    return server.call("POST", "/v1/previews", files={"file": (name, content)}, data=options)


@pytest.mark.parametrize(
    ("content", "columns", "is_data"),
    [
        (f"url,tweet\n{ADDRESS}1,so late\n{ADDRESS}2,lost my bag\n", [2], False),
        ("asked,said\n" + "".join(f"how was it,{word}\n" for word in ("quite good", "very slow", "fine")), [2], False),
        (f"Timestamp,{QUESTION}\n2031-01-01,slow but kind\n", [2], False),
        ("user,评论\nanna,送餐很快2次都是\nanna,味道不错\n", [2], False),
        ("Abstract,Title\nWe gave it to many mice.,Mice\n", [2, 1], False),
        ("ham,see you at noon\nspam,win a prize\nham,on my way\n", [2], True),
        ("my card is lost,3\nwhere is it,1\n", [1], True),
        ("my card is lost\nwhere is it\n", [1], True),
        ("comment\nwhere is it\n", [1], False),
    ],
)
def test_the_wordiest_column_is_the_guess(server, content, columns, is_data):
    found = preview(server, content)
    assert found["error"]["code"] == "column_not_found"
    assert (found["guess"]["text_columns"], found["guess"]["first_row_is_data"]) == (columns, is_data)


@pytest.mark.parametrize(
    ("content", "name", "first_text"),
    [
        ("The report of May 2031\nticket,message\nT1,my card\nT2,is lost\n", "message", "my card"),
        ("Report,\nticket,message\nT1,my card\nT2,is lost\n", "message", "my card"),
        (",message\n0,my card\n1,is lost\n", "message", "my card"),
        ("comment\nhello, there\nwell, yes\n", "comment", "hello, there"),
    ],
)
def test_the_guessed_column_is_found_below_a_title(server, content, name, first_text):
    guess = preview(server, content)["guess"]
    assert guess["columns"][guess["text_columns"][0] - 1] == name
    assert preview(server, content, text_column=name)["items"][0]["text"] == first_text


def test_records_and_parquet_get_a_guess_too(server):
    files = {"a.jsonl": "\n".join(map(json.dumps, RECORDS)), "a.json": json.dumps(RECORDS[:2])}
    files["a.parquet"] = as_parquet([list(record.values()) for record in RECORDS], names=list(RECORDS[0]))
    for name, content in files.items():
        found = preview(server, content, name)
        assert (found["columns"], found["guess"]["text_columns"]) == (["key", "message", "tags"], [2])


def test_a_key_that_the_first_record_lacks_is_a_column_too(server):
    assert preview(server, '{"text": "a"}\n{"text": "b", "mood": "glad"}', "a.jsonl")["columns"] == ["text", "mood"]


@pytest.mark.parametrize("content", ["a,b\n1,2\n", "a,b\n", "text,essay\nhi,a far longer cell\n"])
def test_nothing_is_guessed_without_words_or_without_need(server, content):
    assert preview(server, content)["guess"] is None


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_pools_export_tells_of_its_pool(server, kind):
    pool_id = server.pool(texts("a"), name="Q3: what's new?", classes=["b", "a"], goal={"max_error": 0.02})
    server.change(pool_id, target="a")
    export = server.http.get(f"/v1/pools/{pool_id}/export", params={"format": kind}).content
    found = preview(server, export, f"renamed.{kind}")
    pool = found["pool"]
    assert (pool["name"], pool["target"], pool["goal"]["max_error"]) == ("Q3: what's new?", "a", 0.02)
    assert found["classes"] == ["b", "a"]


def test_texts_that_a_pool_has_are_told_of_before_they_are_added(server):
    pool_id = server.pool([{"id": "1", "text": "één"}, {"id": "2", "text": "two"}, {"id": "3", "text": "gone"}])
    server.call("POST", f"/v1/pools/{pool_id}/items/delete", json={"ids": ["3"]})
    [warning] = preview(server, "text\néén\ntwo\ngone\nnew\n", pool_id=pool_id)["warnings"]
    assert (warning["code"], warning["params"]) == ("texts_would_repeat", {"count": 2, "among": 4})
    assert preview(server, "id,text\n9,two\n", pool_id=pool_id)["warnings"] == []
    server.call("POST", "/v1/previews?pool_id=missing", 404, content="text\na\n")
