"""Files as people save them."""

import csv
import gzip
import io
import json
import re
import zipfile
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entropick.services.errors import EntropickError
from tests.commands import invoke
from tests.files import CSV, EXPECTED, HEADER, JSONL, as_csv, as_parquet, read, rows, workbook
from tests.samples import BESIDE, codes, refusal

PUBLIC_FILES = BESIDE / "files"
public = pytest.mark.skipif(not PUBLIC_FILES.exists(), reason="there are no public tables beside this checkout")


def upload(server, name, data, **options):
    return server.http.post("/v1/pools", files={"file": (name, data)}, params={"name": name} | options)


FILES = {
    "p.csv": CSV.encode(),
    "p.tsv": as_csv([HEADER, *EXPECTED], delimiter="\t").encode(),
    "unicode.txt": as_csv([HEADER, *EXPECTED], delimiter="\t").encode("utf-16"),
    "mac.csv": as_csv([HEADER, *EXPECTED], delimiter="|", lineterminator="\r", quoting=csv.QUOTE_ALL).encode(),
    "p.json": json.dumps([dict(zip(HEADER, row, strict=True)) for row in EXPECTED], indent=2).encode(),
    "p.jsonl": JSONL.encode(),
    "p.xlsx": workbook(Sheet=[HEADER, *EXPECTED]),
    "titled.xlsx": workbook(Empty=[], May=[["Tickets"], [], ["ID", "Text ", "LABEL"], EXPECTED[0], [], EXPECTED[1]]),
    "p.parquet": as_parquet(EXPECTED),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_pool_with_no_option(server, name):
    data = FILES[name]
    answers = [upload(server, name, data), upload(server, f"{name}.gz", gzip.compress(data))]
    for answer in [*answers, server.http.post("/v1/pools", content=data)]:
        assert answer.status_code == 201, answer.text
        assert [(i["id"], i["text"], i["label"]) for i in server.items(answer.json()["id"])] == EXPECTED


def test_the_command_line_reads_a_workbook_and_names_its_own_flag(server, tmp_path):
    (tmp_path / "p.xlsx").write_bytes(workbook(A=[["id", "text"], ["a", "one"]], B=[["id", "text"], ["b", "two"]]))
    command = ["select", tmp_path / "p.xlsx", "--size=1", f"--url={server.url}"]
    assert "--sheet" in invoke(*command).stderr
    assert invoke(*command, "--sheet=B").stdout == "b\n"


def test_the_command_line_reads_plain_lines(server, tmp_path):
    (tmp_path / "p.txt").write_text("my card is lost\nwhere is my parcel\n")
    assert sorted(invoke("select", tmp_path / "p.txt", "--size=2", f"--url={server.url}").stdout.split()) == [
        "0",
        "1",
    ]


def test_plain_lines_are_one_text_each():
    lines = ['"Big" sale, today', "Call, text, or write", "[sic] a; b", "line\x85break"]
    data = "\r\n".join([*lines[:2], "", *lines[2:]])
    assert rows(data, "notes.txt") == rows(data, "notes.csv", delimiter="none") == [(None, t, None) for t in lines]
    assert "lines_assumed" in read(data)[1]
    assert rows("text\nonly this\n", "notes.txt") == [(None, "only this", None)]


@pytest.mark.parametrize(
    "data",
    [
        "good film\t1\nbad film\t0\n",
        'review,label\n"a\nb\nc\nd",x\n"e\nf\ng\nh",y',
        '"review", "label"\n"good film", "pos"',
        "{'items': [{'text': 'a'}]}",
    ],
)
def test_a_text_file_that_looks_like_a_table_is_not_read_as_lines(data):
    with pytest.raises(EntropickError, match="Line"):
        read(data, "reviews.txt")


def test_a_table_typed_with_spaces_is_a_table_or_at_least_a_warning():
    data = "good film; pos\nbad film; neg"
    assert [text for _, text, _ in rows(f"text; sentiment\n{data}", "a.txt")] == ["good film", "bad film"]
    assert read(data, "a.txt")[1] == ["lines_assumed"]
    assert read(data, "a.txt", delimiter="none", quote="none")[1] == []


def test_a_formula_gives_its_result_or_else_stays_as_written():
    data, file = workbook(S=[["text", "label"], ["plain", "a"], ["=) nice", "=B2"], ["=1", "=2"]]), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            part = re.sub(rb"><f>B2</f>.*?</c>", b' t="str"><f>B2</f><v>a</v></c>', old.read(name))
            new.writestr(name, re.sub(rb"><f>2</f>.*?</c>", b' t="str"><f>2</f><v></v></c>', part))
    assert rows(file.getvalue()) == [(None, "plain", "a"), (None, "=) nice", "a"), (None, "=1", None)]
    assert read(file.getvalue())[1] == ["cells_retyped"]


def test_a_workbooks_cells_are_read_as_they_show():
    def formats(book):
        book["S"]["A2"].number_format = "000"

    lines = [[*HEADER, "seen"], [7, 42, 1.0, date(2031, 12, 24)], [8.5, "a_x000D_b", True], [9, None, "NA"]]
    items, warnings = read(workbook(formats, S=lines))
    assert [(i.id, i.text, i.label) for i in items] == [("007", "42", "1"), ("8.5", "a\rb", "TRUE"), ("9", "", "NA")]
    assert (items[0].meta, warnings) == ({"seen": "2031-12-24"}, ["cells_retyped"])


def test_the_sheet_with_the_texts_is_read_and_the_others_are_named():
    data = workbook(Notes=[["Read me"]], Data=[HEADER, *EXPECTED])
    assert rows(data) == rows(data, sheet="2") == EXPECTED
    assert read(data)[1] == ["sheets_skipped"]


def test_one_far_cell_costs_no_memory():
    def stray(book):
        book["S"]["XFD131072"].number_format = "0.0"

    assert rows(workbook(stray, S=[HEADER, *EXPECTED])) == EXPECTED


def test_parquet_keeps_its_types_in_meta():
    [item], _ = read(as_parquet([(7, "a", 0, [1, 2], float("nan"))], (*HEADER, "tags", "score")))
    assert (item.id, item.label, item.meta) == ("7", "0", {"tags": [1, 2]})


@pytest.mark.parametrize(
    ("data", "options", "named"),
    [
        (workbook(A=[HEADER, *EXPECTED], B=[HEADER, *EXPECTED]), {}, "'A', 'B' may hold the texts. Set sheet"),
        (FILES["p.xlsx"], {"sheet": "June"}, "only 'Sheet'"),
        (workbook(S=[["id", "body"], [1, "a"]]), {}, "'id', 'body'"),
        (workbook(S=[]), {}, "No visible sheet"),
        (FILES["p.xlsx"][:-200], {}, "no XLSX workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), {}, "Save it as XLSX"),
        (FILES["p.parquet"][:-20], {}, "damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(9)) * 50, {}, "not text, but image/png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(server, data, options, named):
    assert named in refusal(upload(server, "file", data, **options))


@public
@pytest.mark.parametrize(
    ("name", "options", "count", "classes"),
    [
        ("sms_spam.csv", {"text_column": "v2", "label_column": "v1"}, 5572, 2),
        ("airline_Tweets.csv", {"label_column": "airline_sentiment"}, 14640, 3),
        ("phrasebank_all-data.csv", {"label_column": "sentiment"}, 4846, 3),
        ("agnews_test.csv", {"header": False, "text_column": [2, 3], "label_column": 1}, 7600, 4),
        ("imdb_labelled.txt", {"header": False, "text_column": 1, "label_column": 2, "quote": "none"}, 1000, 2),
        ("10kgnad_test.csv", {"header": False, "text_column": 2, "label_column": 1, "quote": "'"}, 1028, 9),
    ],
)
def test_a_public_table_gives_all_its_rows(server, name, options, count, classes):
    pool = upload(server, name, (PUBLIC_FILES / name).read_bytes(), **options).json()
    assert (pool.get("counts"), len(pool["classes"])) == ({"items": count, "labeled": count, "unlabeled": 0}, classes)
    assert ("encoding_assumed" in codes(pool)) == name.startswith(("sms", "phrasebank"))


@public
@pytest.mark.parametrize(
    ("name", "options", "named"),
    [
        ("imdb_labelled.txt", {"header": False, "text_column": 1, "label_column": 2}, "quote=none"),
        ("10kgnad_test.csv", {"header": False, "text_column": 2, "label_column": 1}, "quote"),
        ("airline_Tweets.csv", {"id_column": "tweet_id"}, "5.70"),
    ],
)
def test_a_public_table_is_refused_and_never_misread(server, name, options, named):
    detail = refusal(upload(server, name, (PUBLIC_FILES / name).read_bytes(), **options))
    assert "line" in detail.lower() and named in detail


def tables(characters):
    """Rows with an id each. The added characters are those that separate and quote."""
    text = st.text(characters | st.sampled_from("\"',;|\t\n\\ =")).filter(lambda text: text.strip() or not text)
    return st.lists(text, min_size=1, max_size=6).map(lambda texts: [(f"r{n}", t, "x") for n, t in enumerate(texts)])


ANY_TEXT = tables(st.characters(codec="utf-8") | st.sampled_from("\r\0\x85\u2028\ufeff"))


@given(ANY_TEXT, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_survives_csv(table, delimiter, encoding):
    data = as_csv([HEADER, *table], delimiter=delimiter).encode(encoding)
    try:
        assert rows(data, "p.csv") == table
    except EntropickError as error:
        assert error.code == "ambiguous_quoting"
        assert rows(data, "p.csv", quote='"') == table


@given(ANY_TEXT, st.booleans())
def test_any_text_survives_json_lines_and_parquet(table, escaped):
    lines = [json.dumps(dict(zip(HEADER, row, strict=True)), ensure_ascii=escaped) for row in table]
    assert rows("\n".join(lines)) == rows(f"[{','.join(lines)}]") == rows(as_parquet(table)) == table


@given(tables(st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\ufffe\uffff")))
def test_any_text_survives_a_workbook(table):
    def no_formulas(book):
        for cell in book["S"]["B"]:
            cell.data_type = "s"

    assert rows(workbook(no_formulas, S=[HEADER, *table])) == table


@pytest.mark.parametrize("which", ["server", "postgres_server"])
def test_any_text_survives_the_store_and_an_export(request, which):
    server = request.getfixturevalue(which)

    @settings(max_examples=20)
    @given(ANY_TEXT)
    def check(table):
        items = [{"id": item_id, "text": text, "label": label, "meta": {text: text}} for item_id, text, label in table]
        exported = server.http.get(f"/v1/pools/{server.pool(items)}/export").content
        again = server.call("POST", "/v1/pools", 201, content=exported)["id"]
        assert [{name: item[name] for name in items[0]} for item in server.items(again)] == items

    check()
