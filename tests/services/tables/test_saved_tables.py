"""Tables as spreadsheets, survey tools, literature databases and the Hugging Face Hub save them."""

import csv
import random

import pytest

from entropick.services.errors import InvalidError
from entropick.services.tables.grids import merged_cells
from tests.files import as_csv, from_the_hub, merged, read, rows, workbook
from tests.samples import codes

PAIRS = [(None, "a lost parcel", "post"), (None, "a wrong bill", "money")]
TEAMS = {"_type": "ClassLabel", "names": ["post", "money", "login"]}


@pytest.mark.parametrize("seed", range(5))
def test_a_merged_label_holds_for_each_of_its_rows(seed, monkeypatch):
    generator = random.Random(seed)
    monkeypatch.setattr(merged_cells, "CHUNK_BYTES", generator.randint(5, 60))
    lines, ranges, expected = [["Tickets of May"], ["text", "label"]], ["A1:B1"], []
    for _ in range(12):
        label, height = generator.choice(["post", "money", None]), generator.randint(1, 4)
        ranges.append(f"B{len(lines) + 1}:B{len(lines) + height}")
        for offset in range(height):
            text = f'<mergeCell ref="B1:B99"/> {len(lines)}'
            lines.append([text, None if offset else label])
            expected.append((None, text, label))
    assert rows(merged(lines, *ranges)) == expected


def test_a_merge_makes_no_items_and_does_not_reach_the_next_column():
    lines = [["text", "label"], ["both", "post"], [None, "money"], ["wide"], ["last", "post"]]
    items, warnings = read(merged(lines, "A2:A3", "A4:B4", "A5:XFD1048576"))
    pairs = [("both", "post"), ("both", "money"), ("wide", None), ("last", "post")]
    assert ([(item.text, item.label) for item in items], warnings) == (pairs, ["merged_cells"])


def test_a_header_that_is_merged_over_two_rows_is_no_item():
    lines = [["text", "label", "Customer"], [None, None, "town"], *(pair[1:] for pair in PAIRS)]
    assert rows(merged(lines, "A1:A2", "B1:B2")) == PAIRS


@pytest.mark.parametrize("save", [as_csv, lambda lines: workbook(Sheet=lines)])
@pytest.mark.parametrize(
    "top",
    [
        [["Respondent ID", "Day", "Why?", "Team?"], ["", "", "Please say", "Response"]],
        [["Number", "Day", "Why?", "Team?"], ["", "", "Open-Ended Response", "Response"]],
        [["ResponseId", "StartDate", "Q1", "Q2"], ["Response ID", "Start Date", "Why?", "Team?"]],
        [["Q1", "Q2", "Q3", "Q4"], ["Who?", "When?", "Why?", "Team?"], ['{"ImportId":"QID1"}'] * 4],
    ],
)
def test_a_survey_s_further_header_rows_are_left_out_with_a_warning(save, top):
    data = save([*top, *(["7", "May", text, label] for _, text, label in PAIRS)])
    items, warnings = read(data, text_column=["3"], label_column="4")
    assert [(item.id, item.text, item.label) for item in items] == PAIRS
    assert "title_skipped" in warnings


@pytest.mark.parametrize(
    "data",
    [
        "number,text,label\n,Thanks,Response\n2,Why?,Question\n",
        "text,label\nWhy?,Open-Ended Response\nHow?,Open-Ended Response\n",
        "Respondent ID,text,label\n,one,post\n,two,post\n",
        "text,label\ntext,post\nlabel,label\n",
    ],
)
def test_a_first_row_that_only_resembles_a_header_is_an_item(data):
    items, warnings = read(data)
    assert (len(items), warnings) == (2, [])


@pytest.mark.parametrize("seed", range(10))
def test_joined_files_give_the_items_of_each(seed):
    generator = random.Random(seed)
    top = [["Tickets of May"], ["text", "label"]][seed % 2 :]
    quoting = generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    texts = ["text", "label", 'a "late", lost parcel', "Tickets of May"]
    parts = [[[generator.choice(texts), "post"] for _ in range(generator.choice([1, 3, 300]))] for _ in range(3)]
    data = "".join(generator.choice(["", "\ufeff"]) + as_csv(top + part, quoting=quoting) for part in parts)
    items, warnings = read(data, "joined.csv")
    assert [[item.text, item.label] for item in items] == [line for part in parts for line in part]
    assert "headings_skipped" in warnings


@pytest.mark.parametrize(
    ("data", "code"),
    [("text,label\na,post\nlabel,text\npost,b\n", "header_changed"), ("text,label\ntext,label\n", "empty_upload")],
)
def test_joined_files_that_cannot_be_read_are_refused(data, code):
    with pytest.raises(InvalidError) as refusal:
        read(data)
    assert refusal.value.code == code


def test_the_preamble_of_embase_and_the_section_row_of_abstrackr_are_no_items():
    embase = '"SEARCH QUERY","{0}:ti"\n--------------------\n\n"Title","Source","Abstract"\n"On {0}",,"A trial."\n'
    joined = embase.format("sleep") + embase.format("pain")
    for columns in (["Title", "Abstract"], ["1", "3"]):
        assert [text for _, text, _ in rows(joined, text_column=columns)] == ["On sleep A trial.", "On pain A trial."]
    with pytest.raises(InvalidError) as refusal:
        read(embase.format("sleep"))
    assert refusal.value.params["columns"] == ["Title", "Source", "Abstract"]

    abstrackr = "(internal) id,title,Ann\n1,On sleep,1\ncitations that are not yet labeled by anyone\n2,On pain\n"
    items, warnings = read(abstrackr, text_column=["title"], label_column="Ann")
    assert [(item.text, item.label) for item in items] == [("On sleep", "1"), ("On pain", None)]
    assert warnings == ["headings_skipped"]


@pytest.mark.parametrize("feature", [[TEAMS], {"_type": "Sequence", "feature": TEAMS}])
def test_lists_of_class_numbers_get_their_names(feature):
    data = from_the_hub([[0, 2], [], [-1], None], feature)
    assert [label for _, _, label in rows(data, multi_label=True)] == [["post", "login"], [], None, None]


@pytest.mark.parametrize("seed", range(3))
def test_class_numbers_get_their_names_in_a_long_file(seed):
    numbers = random.Random(seed).choices([-1, 0, 1, 2], k=600)
    names = dict(enumerate(TEAMS["names"]))
    assert [label for _, _, label in rows(from_the_hub(numbers, TEAMS))] == list(map(names.get, numbers))


def test_metadata_that_does_not_fit_the_column_renames_nothing():
    assert rows(from_the_hub([1], {"_type": "ClassLabel", "names": 3})) == [(None, "text 0", "1")]
    assert rows(from_the_hub(["post"], TEAMS)) == [(None, "text 0", "post")]
    with pytest.raises(InvalidError, match="Row 2: the column 'label' holds 3"):
        read(from_the_hub([0, 3], TEAMS))


def test_a_hub_file_declares_its_classes_in_their_order(server):
    pool = server.call("POST", "/v1/pools", 201, content=from_the_hub([1, -1, 0], TEAMS))
    assert (pool["classes"], pool["counts"]["unlabeled"], codes(pool)) == (TEAMS["names"], 1, [])


def test_labels_that_are_probably_no_classes_warn_in_uploads_and_appends(server):
    def marked(pool):
        return sorted(each["params"]["label"] for each in pool["warnings"] if each["code"] == "unlabeled_marker")

    first, later = ["?", "N/A", "NA", "None"], ["#n/a", "NULL", "NaN", "？"]
    pool = server.call("POST", "/v1/pools", 201, json={"items": [{"text": n, "label": n} for n in [*first, "nap"]]})
    assert marked(pool) == first
    added = [{"text": f"{name}!", "label": name} for name in [*later, "NA"]]
    assert marked(server.call("POST", f"/v1/pools/{pool['id']}/items", json={"items": added})) == sorted(first + later)


def test_labels_that_only_look_alike_stay_apart_with_a_warning(server):
    names = ["post", "post\u200b", "ｐｏｓｔ"]
    items = [{"text": name, "label": name} for name in [*names, "money"]]
    pool = server.call("POST", "/v1/pools", 201, json={"items": items})
    assert len(pool["classes"]) == 4
    assert pool["warnings"][codes(pool).index("similar_labels")]["params"]["groups"] == [names]


def test_a_float_label_keeps_its_spelling_so_that_it_joins_the_classes_of_stored_pools():
    content = from_the_hub([1.0, float("nan"), 0.0, 0.5], {"_type": "Value", "dtype": "float64"})
    assert [label for _, _, label in rows(content)] == ["1.0", None, "0.0", "0.5"]


@pytest.mark.parametrize(("earlier", "expected"), [("012", ["numbers_beside_names"]), ("abc", [])])
def test_class_names_that_are_added_to_numbered_classes_get_a_warning(server, earlier, expected):
    pool_id = server.pool([{"text": f"ticket {label}", "label": label} for label in earlier])
    added = server.call("POST", f"/v1/pools/{pool_id}/items", content=from_the_hub([0, 1], TEAMS))
    assert codes(added) == expected


def test_the_table_of_an_empty_pool_is_refused_with_the_format_that_keeps_it():
    with pytest.raises(InvalidError, match=r"holds no items.*jsonl"):
        read("id,text,label,split,meta,entropick_pool\r\n")
