"""Files from other programs, and the options that they need."""

import csv
import io
import json

import pytest

from entropick.services.errors import InvalidError
from entropick.services.tables.tools.label_studio import parse_config
from tests.fake_label_studio import CONFIG, choice, stamped
from tests.files import lines, read, rows
from tests.samples import codes, refusal

PAIRS = [("a lost parcel", "post"), ("a wrong bill", "money")]


def table(records):
    file = io.StringIO()
    writer = csv.DictWriter(file, list(records[0]))
    writer.writeheader()
    writer.writerows({k: v if isinstance(v, str | int) else json.dumps(v) for k, v in row.items()} for row in records)
    return file.getvalue()


def region(tag, kind, **value):
    return {"from_name": tag, "to_name": "text", "type": kind, "value": value}


def tasks(data=lambda text: {"text": text}, result=choice):
    pairs = enumerate(PAIRS, 1)
    return json.dumps(
        [{"id": n, "data": data(text), "annotations": [{"result": result(label)}]} for n, (text, label) in pairs]
    )


def flat(fields):
    return [{"id": n, "annotator": 1, "annotation_id": n, **fields(*pair)} for n, pair in enumerate(PAIRS, 1)]


def two_tags(label):
    return [*choice(label), region("mood", "choices", choices=["calm"])]


def per_region(label):
    return [region("part", "choices", choices=["other"], start=0, end=1)]


SAME_PAIRS = {
    "fastText": ("__label__post a lost parcel\n\n__label__money\ta wrong bill\n", {}),
    "Qualtrics": (
        'Q1,Q2\nTopic?,Why?\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n'
        "post,a lost parcel\nmoney,a wrong bill\n",
        {"text_column": ["Q2"], "label_column": "Q1"},
    ),
    "spaCy": (lines(*({"text": t, "cats": {"x": 0.0, c: 1.0}} for t, c in PAIRS)), {"label_column": "cats"}),
    "doccano's cats": (lines(*({"text": t, "cats": [c], "Comments": []} for t, c in PAIRS)), {"label_column": "cats"}),
    "older doccano": (
        lines(*({"text": t, "annotations": [{"label": c, "user": 1}, {"label": c, "user": 2}]} for t, c in PAIRS)),
        {"label_column": "annotations"},
    ),
    "chat": (
        lines(
            *(
                {"m": [{"from": "system", "value": "x"}, {"role": "user", "content": [{"text": t}]}], "label": c}
                for t, c in PAIRS
            )
        ),
        {"text_column": ["m"]},
    ),
    "an optional key": (
        lines({"ask": "a lost", "more": "parcel", "label": "post"}, {"ask": "a wrong bill", "label": "money"}),
        {"text_column": ["ask", "more"]},
    ),
    "one of two tags": (tasks(result=two_tags), {"label_column": "label"}),
    "beside a region's choice": (tasks(result=lambda label: per_region(label) + choice(label)), {}),
    "a nested text": (tasks(lambda text: {"doc": {"body": text}}), {}),
    "a named nested text": (tasks(lambda text: {"doc": {"body": text, "by": "x"}}), {"text_column": ["doc.body"]}),
    "a repeated id": (tasks(lambda text: {"id": 5, "text": text}), {}),
    "JSON_MIN with another key": (json.dumps(flat(lambda t, c: {"review": t, "topic": c})), {}),
    "CSV with another key and a repeated id": (
        table(flat(lambda t, c: {"id": "x", "doc": {"body": t}, "topic": c})),
        {},
    ),
}


@pytest.mark.parametrize("name", SAME_PAIRS)
def test_each_source_gives_the_same_texts_and_labels(server, name):
    data, options = SAME_PAIRS[name]
    pool = server.call("POST", "/v1/pools", 201, content=data, params=options)
    assert [(item["text"], item["label"]) for item in server.items(pool["id"])] == PAIRS


def test_a_taxonomy_gives_its_paths_in_each_export():
    flat_rows = flat(lambda text, label: {"text": text, "topic": [{"taxonomy": [["help", label]]}]})
    full = tasks(result=lambda label: [region("topic", "taxonomy", taxonomy=[["help", label]])])
    for data in (full, json.dumps(flat_rows), table(flat_rows)):
        assert [label for _, _, label in rows(data)] == ["help / post", "help / money"]


def test_ris_gives_titles_with_their_abstracts():
    data = "Provider: a database\r\n\r\nTY  - JOUR\r\nID  - 1\r\nTI  - Moss\r\nAB  - It is green.\r\nER  - \r\n"
    first, second = read(data + "\r\nTY  - BOOK\r\nID  - 1\r\nT1  - Ferns\r\nER  - \r\n", "found.ris")[0]
    assert (first.text, first.meta["ris_id"], second.text) == ("Moss It is green.", "1", "Ferns")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("我的订单在哪里\n请把钱退给我\n", "gbk"),
        ("荷物がまだ届いていません\n", "cp932"),
        ("café\n", "cp1252"),
        ("è\n", "cp1252"),
    ],
)
def test_older_encodings_are_read_and_named(text, encoding):
    items, warnings = read(text.encode(encoding), "notes.txt")
    assert ([item.text for item in items], warnings) == (text.split(), ["encoding_assumed"])


def test_an_accent_far_into_a_file_decides_its_encoding():
    assert rows(("plain words " * 50 + "\n").encode() * 4000 + "crème".encode("cp1252"), "a.txt")[-1][1] == "crème"


@pytest.mark.parametrize("name", ["", "lines.txt"])
def test_lines_that_start_with_a_placeholder_are_no_json(name):
    assert [text for _, text, _ in rows("{name} your order is late\nhello\n", name)] == [
        "{name} your order is late",
        "hello",
    ]


def test_missing_labels_and_other_names_of_splits():
    assert rows('{"text": "a", "label": NaN}') == rows("text,label\na,-1.0\n", unlabeled=["-1"]) == [(None, "a", None)]
    assert {item.split for item in read("text,label,split\na,x,dev\nb,x,Val\nc,x,test\n")[0]} == {"validation"}
    record = {"id": 9, "item_id": None, "text": "a", "label": [], "Comments": []}
    assert rows(json.dumps(record)) == [("9", "a", None)]


@pytest.mark.parametrize(
    ("data", "options", "code", "remedy"),
    [
        ("text,label\na,-1\nb,0\n", {}, "unlabeled_marker", "unlabeled=-1"),
        ("text,label\na,post.\nb,post\n", {}, "similar_labels", "'post', 'post.'"),
        ('{"text": "a", "label": "X", "answer": "reject"}', {}, "rejected_answers", "label_column=answer"),
        ("label,text,,\nx,one,two,\nx,three,,\n", {}, "cells_spilled", "From line 2 on, 1 row spills"),
        ("3,Talks fail\n4,Rocket lands\n", {"text_column": "Talks fail"}, "header_assumed", "header=false"),
        ("text\na\n", {"sheet": "May"}, "option_unused", "sheet"),
        ('{"text": "a"}', {"delimiter": ";"}, "option_unused", "delimiter"),
    ],
)
def test_a_likely_misreading_gets_a_warning_with_its_remedy(server, data, options, code, remedy):
    pool = server.call("POST", "/v1/pools", 201, content=data, params=options)
    assert remedy in pool["warnings"][codes(pool).index(code)]["detail"]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (tasks(result=two_tags), {"label_column": "lable"}, "The tags are 'label', 'mood'"),
        (tasks(result=two_tags), {}, "'label', 'mood' may hold"),
        (tasks(), {"id_column": "key"}, "no id column 'key'"),
        (tasks(result=per_region), {}, "perRegion"),
        (tasks(lambda text: {"text": f"https://example.com/{len(text)}.txt"}), {}, 'valueType="url"'),
        (json.dumps(flat(lambda t, c: {"text": t, "topic": c})), {"label_column": "topci"}, "'topic'"),
        ('{"text": "a", "answer": "accept", "accept": []}', {"text_column": "body"}, "'body'"),
        ('{"a": "x"}\n{"a": "y"}', {"text_column": ["a", "b"]}, "no text column 'b'"),
        ("text\na\n", {"ignore_column": "id"}, "no ignore column 'id'"),
        ("id,text\n1,a\n1,b\n", {}, "ignore_column=id"),
        ("text,split\na,north\n", {}, "ignore_column=split"),
        ('{"text": "a"}\n{"body": "b"}', {}, "Line 2: this record has no 'text'"),
        ('{"text": "a", "probabilities": {"x": 2, "y": 0}}', {}, ": probabilities.x: Input should be less"),
        ("text\na\n", {"delimiter": "::"}, "must be one character"),
        ("TY  - JOUR\nTI  - Cut short\n", {}, "RIS"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause_in_plain_words(server, data, options, cause):
    assert cause in refusal(server.http.post("/v1/pools", content=data, params=options))


@pytest.mark.parametrize(("tag", "attribute"), [("<Choices", 'perRegion="true"'), ("<Text", 'valueType="url"')])
def test_a_project_that_is_not_about_whole_texts_is_refused_by_name(tag, attribute):
    with pytest.raises(InvalidError, match=attribute.partition("=")[0]):
        parse_config(CONFIG.replace(tag, f"{tag} {attribute}"))


def test_the_mirror_reads_a_nested_text_and_refuses_a_nul(postgres_server):
    pool_id, config = postgres_server.pool([]), CONFIG.replace("$text", "$doc.body")

    def mirror(label):
        task = stamped(id=1, data={"doc": {"body": "a"}}, annotations=[stamped(id=1, result=choice(label))])
        return postgres_server.http.put(
            f"/v1/pools/{pool_id}/label-studio/tasks", json={"label_config": config, "tasks": [task]}
        )

    assert "NUL" in refusal(mirror("p\0s"))
    mirror("pos").raise_for_status()
    assert [(item["text"], item["label"]) for item in postgres_server.items(pool_id)] == [("a", "pos")]
