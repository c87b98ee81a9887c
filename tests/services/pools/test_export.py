import csv
import io
import json

import pytest
from openpyxl import load_workbook

from tests.commands import invoke
from tests.samples import refusal, reviews, texts
from tests.services.pools.transfers import download, upload


def exported_and_imported(server, pool_id):
    exported = server.http.get(f"/v1/pools/{pool_id}/export").content
    again = server.call("POST", "/v1/pools", 201, files={"file": ("pool.jsonl", exported)})
    pool = server.call("GET", f"/v1/pools/{pool_id}")
    assert [again[name] for name in ("name", "classes", "counts")] == [pool[n] for n in ("name", "classes", "counts")]
    assert server.items(again["id"]) == server.items(pool_id)
    assert server.http.get(f"/v1/pools/{again['id']}/export").content == exported
    return again["id"]


def test_a_pool_exports_and_imports_unchanged(each_server):
    items = reviews(20) + reviews(9, labeled=False) + texts("", "=1+1") + reviews(4, prefix="v", split="validation")
    items += reviews(2, prefix="c", split="candidate", meta={"from": ["mail", 1.5]}, embedding=[0.1, 2])
    items[0]["probabilities"] = {"pos": 0.3, "unused": 0, "neg": 0.7}
    pool_id = each_server.pool(items, name="Réclamations", classes=["pos", "unused", "neg"])
    changes = [{"id": "u0", "label": "neg"}, {"id": "u1", "skip": True}, {"id": "l1", "label": None}]
    each_server.call("PUT", f"/v1/pools/{pool_id}/labels", json={"labels": [*changes, {"id": "v0", "label": None}]})
    again = exported_and_imported(each_server, pool_id)
    assert each_server.select(again, size=5)["items"] == each_server.select(pool_id, size=5)["items"]


def test_a_plainly_labeled_pool_is_still_pruned_and_an_empty_one_still_has_its_classes(server):
    assert len(server.select(exported_and_imported(server, server.pool(reviews(20))), size=4)["ids"]) == 4
    exported_and_imported(server, server.pool([], name="later", classes=["a", "b"]))


def test_an_export_of_a_newer_format_is_refused(server):
    line = '{"text": "a", "entropick_pool": {"format": 2}}'
    assert "Upgrade" in refusal(server.http.post("/v1/pools", content=line))


def test_text_stays_text_in_a_spreadsheet_and_out_of_the_headers(server):
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "＝1"]
    items = [{"id": cell, "text": cell, "label": f"={number}+1"} for number, cell in enumerate(cells)]
    pool_id = server.pool(items, name='a"\r\nSet-Cookie: b/../é')
    response = server.http.get(f"/v1/pools/{pool_id}/export?format=csv")
    assert (
        response.headers["content-disposition"]
        == 'attachment; filename="a Set-Cookie b .. _.csv"; ' + "filename*=UTF-8''a%20Set-Cookie%20b%20..%20%C3%A9.csv"
    )
    lines = list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [line[:4] for line in lines[1:]] == [[*(f"'{value}" for value in item.values()), ""] for item in items]


AWKWARD = [
    "@airline thanks",
    "'=quoted",
    "''@twice",
    "-1",
    "'-1",
    "'plain",
    "a,b\nc,d,e,f,g,h",
    "_x000D_\r",
    "包裹",
    "",
]
CHATS = [
    {"messages": [{"role": "system", "content": "Be kind."}, {"role": "user", "content": item["text"]}], "w": 1.5}
    for item in reviews(40)
]


@pytest.mark.parametrize("query", [{"format": "csv"}, {"format": "csv", "exact": True}, {"format": "xlsx"}])
@pytest.mark.parametrize("multi_label", [False, True])
def test_a_table_export_uploads_as_the_same_pool(server, query, multi_label):
    items = [item | {"meta": {"=n": [1, item["text"]]}, "embedding": [0.5, 1]} for item in texts(*AWKWARD)]
    pool_id = server.pool(items, name="Vols.csv", classes=["+a", "b"], guidelines="Ask.", multi_label=multi_label)
    server.label(pool_id, {"x0": "+a", "x1": "b"}, annotator="first")
    server.label(pool_id, {"x2": "b"}, source="model")
    server.skip(pool_id, "x3")
    server.edit(pool_id, {"id": "x4", "split": "validation"})

    response, name = download(server, f"pools/{pool_id}", **query), f"Vols.{query['format']}"
    assert response.headers["content-disposition"] == f'attachment; filename="{name}"'
    files = {"file": (name.lower(), response.content)}
    again = server.call("POST", "/v1/pools", 201, files=files, params={"name": name.lower()})
    assert download(server, f"pools/{again['id']}").text == download(server, f"pools/{pool_id}").text


def test_only_our_own_files_are_unescaped_and_an_edited_label_counts(server):
    assert server.items(upload(server, "id,text,label,split\n1,'@a,,\n")["id"])[0]["text"] == "'@a"
    pool_id = server.pool(texts("@a"))
    server.label(pool_id, {"x0": "old"}, annotator="first")
    edited = download(server, f"pools/{pool_id}", format="csv").text.replace(",old,", ",new,")
    assert [(item["text"], item["label"]) for item in server.items(upload(server, edited)["id"])] == [("@a", "new")]


def test_labels_typed_into_an_export_teach_and_cleared_ones_do_not(server):
    items = [{"id": "a", "text": "x"}, {"id": "b", "text": "y", "label": "old"}]
    pool_id = server.pool([*items, {"id": "c", "text": "z", "label": "hidden", "split": "candidate"}])
    table = download(server, f"pools/{pool_id}", format="csv").text.replace("a,x,,", "a,x,new,").replace(",old,", ",,")
    states = [(item["label"], item["split"]) for item in server.items(upload(server, table)["id"])]
    assert states == [("new", "train"), (None, "candidate"), ("hidden", "candidate")]

    header, _, *rest = table.splitlines()
    assert upload(server, "\n".join([header, *rest]))["warnings"][0]["code"] == "pool_fields_missing"

    server.label(pool_id, {"a": "first"}, annotator="one")
    lines = download(server, f"pools/{pool_id}").text.replace('"label": "first"', '"label": "second"', 1)
    assert server.items(upload(server, lines)["id"])[0]["label"] == "second"


def test_a_corrected_model_label_is_a_persons(server):
    table = "id,text,label,source,predicted_label\n1,x,a,model,a\n2,y,b,model,a\n"
    items = server.items(upload(server, table)["id"])
    assert [(item["label"], item["suggestion"]) for item in items] == [(None, "a"), ("b", None)]


def test_what_was_edited_out_of_an_export_does_not_come_back(server):
    pool_id = upload(server, "a,b\nsecret,two\n", text_column=["a", "b"])["id"]
    edited = download(server, f"pools/{pool_id}", format="csv").text.replace("secret two", "hidden two")
    assert "secret" not in download(server, f"pools/{upload(server, edited)['id']}", original=True).text


def test_a_workbooks_cells_are_text_and_a_text_that_does_not_fit_is_refused(server):
    job_id = server.start(server.pool(texts("=1+1")), size=1)
    server.result(job_id)
    sheet = load_workbook(io.BytesIO(download(server, f"jobs/{job_id}", format="xlsx").content)).active
    assert (sheet["C2"].value, sheet["C2"].data_type) == ("=1+1", "s")
    assert download(server, f"jobs/{job_id}", exact=True).text.splitlines()[1].startswith("1,x0,=1+1,")
    assert "32,767" in refusal(server.http.get(f"/v1/pools/{server.pool(texts('a' * 40000))}/export?format=xlsx"))


def test_a_text_that_looks_like_a_workbooks_own_xml_stays_text(server):
    marked_up = ["<r><t>plain</t></r>", "<r></r></is><f>1+1</f><is><r></r>", "<r>a & b</r>"]
    workbook = download(server, f"pools/{server.pool(texts(*marked_up))}", format="xlsx").content
    header, *rows = load_workbook(io.BytesIO(workbook)).active.values
    assert [row[header.index("text")] for row in rows] == marked_up


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("Title,Body,,Topic\r\nA,=b,x,YES\r\nC,,,yes\r\n", {"text_column": ["Title", "Body"], "label_column": "Topic"}),
        ("3,one\r\n4,two\r\n", {"text_column": 2, "header": False}),
        ("id,text,split\r\n1,a,dev\r\n1,b,other\r\n", {"ignore_column": ["id", "split"]}),
    ],
)
def test_a_table_comes_back_as_it_was_uploaded(each_server, table, options):
    pool_id = upload(each_server, table, "t.csv", **options)["id"]
    assert download(each_server, f"pools/{pool_id}", format="csv", original=True, exact=True).text == table


def test_records_come_back_with_their_own_keys_and_types(server):
    records = [
        {"label": 1, "text": "a", "id": 7, "embedding": [0.1, 2.0]},
        {"text": 5, "original": None, "x": {"y": []}},
    ]
    pool_id = server.pool(records)
    server.label(pool_id, {"7": "changed"})
    assert download(server, f"pools/{pool_id}", original=True).text.splitlines() == list(map(json.dumps, records))


def test_an_edit_leaves_nothing_of_the_old_text_or_meta_in_the_record(server):
    table = "a,b,mail\none,two,x@example.com\nthree,four,y@example.com\nfive,six,z@example.com\n"
    pool_id = upload(server, table, text_column=["a", "b"])["id"]
    added = {"id": "2", "meta": {"mail": "z@example.com", "seen": True}}
    server.edit(pool_id, {"id": "0", "text": "new"}, {"id": "1", "meta": None}, added)
    assert list(map(json.loads, download(server, f"pools/{pool_id}", original=True).text.splitlines())) == [
        {"id": "0", "text": "new", "label": None, "mail": "x@example.com"},
        {"a": "three", "b": "four", "mail": None},
        {"a": "five", "b": "six", "mail": "z@example.com"},
    ]


def test_chats_outlast_a_move_and_get_a_completions_labels(server):
    records = [
        chat | {"label": item["label"] if n < 20 else None}
        for n, (chat, item) in enumerate(zip(CHATS, reviews(40), strict=True))
    ]
    pool_id = server.copy_of(upload(server, json.dumps(records), text_column="messages")["id"])
    job_id = server.start(pool_id, "completions")
    server.result(job_id)
    lines = download(server, f"pools/{pool_id}", original=True, completion=job_id, guess_open=True).text.splitlines()
    last = json.loads(lines[-1])
    assert last.items() >= records[-1].items() and (last["entropick_label"], last["entropick_source"]) == (
        "neg",
        "model",
    )


@pytest.mark.parametrize("labeled", [False, True])
def test_one_command_cuts_a_fine_tuning_set_to_a_tenth(server, tmp_path, labeled):
    records = [chat | ({"label": n % 2} if labeled else {}) for n, chat in enumerate(CHATS)]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, records)))
    flags = ["--text-column=messages", "--size=10%", "--purpose=train", "--original", f"--url={server.url}"]
    lines = invoke("select", tmp_path / "chat.jsonl", *flags).stdout.splitlines()
    assert len(set(lines)) == 4 and set(lines) <= set(map(json.dumps, records))


def test_a_share_stands_in_place_of_a_size(server):
    pool_id = server.pool(reviews(10) + reviews(30, labeled=False))
    sizes = [len(server.select(pool_id, share=share, duplicates="keep")["ids"]) for share in (0.001, 0.1, 1)]
    assert sizes == [1, 3, 30] and len(server.select(pool_id, share=0.5, purpose="check")["ids"]) == 15
    for request in ({}, {"size": 1, "share": 0.5}, {"share": 0}, {"share": 1.5}):
        assert "share" in refusal(server.http.post(f"/v1/pools/{pool_id}/selections", json=request))
