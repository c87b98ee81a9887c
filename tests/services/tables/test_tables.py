import gzip

import pytest

from entropick.services.errors import EntropickError
from tests.files import CSV, EXPECTED, JSONL, read, rows
from tests.samples import refusal


@pytest.mark.parametrize(
    "data",
    [
        CSV,
        JSONL,
        "\ufeff" + CSV,
        "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
        "[\n" + JSONL.replace("}\n{", "},\n{") + "]",
        CSV.encode("utf-16"),
        CSV.encode("utf-16-le"),
        CSV.encode("cp1252"),
        gzip.compress(CSV.encode()),
        gzip.compress(JSONL.encode()),
        'ID; Text ;LABEL\r\n007;Crème, brûlée;NA\r\n;;\r\n8;"two\nlines";\r\n',
        "Export of May, all teams, unsorted\n" + CSV,
        'Export of May\n\nlabel\tid\ttext\nNA\t007\tCrème, brûlée\n\t8\t"two\nlines"\n',
    ],
)
def test_every_form_gives_the_same_items(data):
    assert rows(data) == EXPECTED


def test_what_was_assumed_is_a_warning():
    assert read(CSV)[1] == []
    assert read(CSV.encode("cp1252"))[1] == ["encoding_assumed"]
    assert read("text,label\na,x\n,\nb,\n")[1] == ["blank_rows"]
    assert read("Title\n" + CSV)[1] == ["title_skipped"]
    assert read("a,b\nc,d\n", text_column=["1"], label_column="2")[1] == ["header_assumed"]
    assert read("text,sentiment\na,pos\n")[1] == ["no_label_column"]


def test_odd_looking_utf8_is_still_utf8():
    text = "Ã©¿½†‡ ☃☃☃ ±±±§§§ \x85" * 20
    assert rows(f"text\n{text}\n") == [(None, text, None)]


def test_columns_are_named_or_numbered_and_the_rest_goes_to_meta():
    options = {"text_column": ["title", "body"], "label_column": "topic"}
    for data in ("title,body,topic,lang\na,b,c,en\n", '{"title": "a", "body": "b", "topic": "c", "lang": "en"}'):
        [item], _ = read(data, **options)
        assert (item.text, item.label, item.meta) == ("a b", "c", {"lang": "en"})
    assert rows('x\t"a\n', header=False, text_column=["2"], label_column="1", quote="none") == [(None, '"a', "x")]


def test_the_word_text_in_a_later_row_does_not_choose_the_delimiter():
    assert rows("text\tlabel\ncall, text, or email\tneg\n") == [(None, "call, text, or email", "neg")]


def test_a_space_after_each_comma_is_no_part_of_an_id():
    assert rows("text, id, label\nfoo, a1, x\n") == [("a1", "foo", "x")]


def test_a_quoted_line_break_of_any_kind_is_text():
    for end in ("\r", "\n", "\r\n"):
        assert rows(f'label,text\nx,"a{end}b"\n') == [(None, f"a{end}b", "x")]


def test_a_title_is_left_out_above_any_header():
    assert rows("My export\ntext\na\n") == rows("Export,May\ntext,topic\na,b\n", header=True) == [(None, "a", None)]


def test_a_byte_order_mark_goes_under_a_named_encoding_too():
    assert rows(("\ufeff" + CSV).encode("utf-16-be"), encoding="utf-16-be") == EXPECTED


def test_a_preview_survives_a_column_name_that_is_no_text(server):
    assert server.call("POST", "/v1/previews?encoding=utf-7", content="text,+2AA-\na,b\n")["columns"] == ["text", "?"]


def test_one_column_keeps_its_commas():
    assert rows("text\nyes, please\n") == [(None, "yes, please", None)]


@pytest.mark.parametrize(
    ("data", "options", "named"),
    [
        ('\ufeffid; text\n007;"Big" sale\n008;next\n', {}, ["Line 2", "quote=none"]),
        ('id,text\n1,ok\n2,"never closed\n3,swallowed\n', {}, ["Line 3"]),
        ("id,foo,bar\n1,2,3\n", {}, ["'id', 'foo', 'bar'", "text_column"]),
        ("text,label\na,b\nc,d,e\n", {}, ["Line 3", "3 cell"]),
        ("id,body,channel\n1,hi,email\n2,late,text\n3,refund,phone\n", {}, ["'id', 'body', 'channel'"]),
        ('id\ttext\n1\t"Big sale\n2\tplain\n3\tscreen 15"\n', {}, ["Lines 2 to 4", "quote=none"]),
        ("Export,May\ntext,topic\na,b\n", {}, ["line 2 is the header", "header=true"]),
        (bytes(range(9)) * 50, {}, ["not text"]),
        ("text,text\na,b\n", {}, ["columns 1 and 2"]),
        ("text\na\n", {"label_column": "topic"}, ["'topic'"]),
        ('{"text": "a"}\n', {"label_column": "topic"}, ["'topic'"]),
        ('{"text": "a"}\n\n{"text": \n', {}, ["Line 3"]),
        ('{"items": [\n{"text": "a"},\n]}', {}, ["Line 3"]),
        ("[" * 100_000, {}, ["nested"]),
        (b"text\n\xe9", {"encoding": "utf-8"}, ["encoding"]),
        (gzip.compress(CSV.encode())[:-9], {}, ["gzip"]),
        ("id,text", {}, ["no rows"]),
        (" \n", {}, ["empty"]),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_place(data, options, named):
    with pytest.raises(EntropickError) as refused:
        read(data, **options)
    assert refused.value.status == 422
    assert all(part in refused.value.detail for part in named), refused.value.detail


@pytest.mark.parametrize(
    "request_options",
    [
        {"content": CSV},
        {"content": JSONL, "headers": {"Content-Type": "application/x-ndjson"}},
        {"files": {"file": ("pool.csv", CSV.encode())}},
        {"files": {"file": ("p.csv", CSV.replace("text", "body").encode())}, "params": {"text_column": "body"}},
        {"files": {"file": ("p.csv", CSV.replace("text", "body").encode())}, "data": {"text_column": "body"}},
    ],
)
def test_tables_upload_as_the_body_or_as_a_file(server, request_options):
    pool = server.call("POST", "/v1/pools", 201, **request_options)
    items = server.call("GET", f"/v1/pools/{pool['id']}/items")["items"]
    assert [(item["id"], item["text"], item["label"]) for item in items] == EXPECTED


def test_a_multipart_body_needs_its_file(server):
    assert "'file'" in refusal(server.http.post("/v1/pools", files={"table": ("p.csv", b"text\na")}))


def test_numbers_keep_their_spelling_beside_an_embedding():
    items, _ = read('{"text": "a", "embedding": [0.50, 2]}\n{"id": 1.10, "text": 2.50, "embedding": [0.50, 2]}\n')
    assert [(item.id, item.text) for item in items] == [(None, "a"), ("1.10", "2.50")]
    assert [item.embedding for item in items] == [[0.5, 2.0]] * 2


@pytest.mark.parametrize(
    "field",
    ['"embedding": [Infinity]', '"meta": {"embedding": [1e999, -1e999]}', '"meta": {"embeddings": [[1], [1e999]]}'],
)
def test_a_number_that_is_not_finite_is_refused_in_an_embedding_too(field):
    with pytest.raises(EntropickError, match="not a finite number"):
        read(f'{{"text": "a", {field}}}')


def test_a_letter_far_into_a_file_still_settles_its_encoding(server):
    body = ("text\n" + "plain words\n" * 100_000 + "crème\n").encode("cp1252")
    pool_id = server.call("POST", "/v1/pools", 201, content=body)["id"]
    assert server.call("GET", f"/v1/pools/{pool_id}/items?cursor=100000")["items"][0]["text"] == "crème"
