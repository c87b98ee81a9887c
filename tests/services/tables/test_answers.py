"""Every person's answer comes in by name, however a file lays the answers out."""

import csv
import io
import random
import zipfile

import pytest

from entropick.services.errors import EntropickError, InvalidError, TooLargeError
from entropick.services.settings import Settings
from entropick.services.tables.options import TableOptions
from entropick.services.tables.reader import Upload, open_table
from tests import answer_layouts
from tests.answer_layouts import LAYOUTS, random_answers
from tests.files import lines, read, rows
from tests.source_files import damaged

LONG = "id,text,who,label,seconds,site\n1,late,a,x,4,web\n2,lost,a,x,5,app\n1,late,b,y,6,web\n3,new,,,,app\n"
WIDE = "text,ann,bo\nlate,x,y\nlost,,x\nnew,,\n"
JIRA = "Summary,Labels,Labels\nlate,x,\nlost,x,y\nnew,,\n"
CSV = {"Content-Type": "text/csv"}


def answers_in(data, **options):
    items, _ = read(data, **options)
    return {item.text: {given.annotator: given.label for given in item.annotations or []} for item in items}


def refusal(data, **options):
    with pytest.raises(InvalidError) as caught:
        read(data, **options)
    return caught.value


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_answers(layout):
    for seed in range(8):
        multi_label = seed % 2 == 1 and layout is not answer_layouts.column_per_annotator
        answers = random_answers(seed, multi_label=multi_label)
        data, options = layout(answers)
        assert answers_in(data, multi_label=multi_label, **options) == answers


@pytest.mark.parametrize("multi_label", [False, True])
def test_new_and_appended_answers_are_records_that_can_be_disputed(server, multi_label):
    answers = random_answers(0, multi_label=multi_label)
    disputed = {text for text, given in answers.items() if len(set(map(str, given.values()))) > 1}
    data, options = answer_layouts.row_per_answer(answers)
    new = server.call("POST", "/v1/pools", 201, content=data, params=options | {"multi_label": multi_label})["id"]
    grown = server.pool([], multi_label=multi_label)
    server.call("POST", f"/v1/pools/{grown}/items", content=answer_layouts.argilla(answers)[0])
    for pool_id in (new, grown):
        stored = {item["text"]: item["annotations"] for item in server.items(pool_id)}
        assert {text: set(given) for text, given in answers.items()} == {
            text: {answer["annotator"] for answer in own} for text, own in stored.items()
        }
        listed = server.call("GET", f"/v1/pools/{pool_id}/items?disputed=true")["items"]
        assert {item["text"] for item in listed} == disputed


def test_a_key_named_answers_is_meta():
    [item], _ = read(lines({"text": "Who?", "answers": [{"annotator": "a", "label": "x"}]}))
    assert (item.annotations, list(item.meta)) == (None, ["answers"])


def test_the_rows_of_an_item_keep_their_other_cells():
    items, warnings = read(LONG, annotator_column="who")
    assert [item.meta for item in items[:2]] == [
        {"seconds": ["4", "6"], "site": "web"},
        {"seconds": "5", "site": "app"},
    ]
    assert warnings == []


def test_every_original_row_downloads_also_after_edits(server):
    pool_id = server.call("POST", "/v1/pools?annotator_column=who", 201, content=LONG, headers=CSV)["id"]

    def downloaded():
        text = server.http.get(f"/v1/pools/{pool_id}/export?format=csv&original=true").content.decode("utf-8-sig")
        return sorted(csv.reader(io.StringIO(text)))

    assert downloaded() == sorted(csv.reader(io.StringIO(LONG)))
    change = {"id": "1", "text": "slow", "meta": {"seconds": ["4", "6"], "site": "mail"}}
    server.call("PATCH", f"/v1/pools/{pool_id}/items", json={"items": [change]})
    assert downloaded() == sorted(csv.reader(io.StringIO(LONG.replace("late", "slow").replace("web", "mail"))))


def test_a_repeated_id_is_refused_with_the_option_that_reads_it(server):
    assert "annotator_column" in server.call("POST", "/v1/pools", 422, content=LONG, headers=CSV)["detail"]


def test_rows_with_one_id_may_omit_their_text_but_not_change_it():
    assert rows(LONG + "2,,b,x,1,app\n", annotator_column="who")[1] == ("2", "lost", "x")
    error = refusal(LONG + "2,found,b,x,1,app\n", annotator_column="who")
    assert (error.code, error.params["places"]) == ("conflicting_rows", ["Line 3", "Line 6"])


def test_a_persons_second_answer_replaces_the_first_with_a_warning():
    assert read(LONG + "2,lost,a,x,1,app\n", annotator_column="who")[1] == []
    changed = LONG + "2,lost,a,y,1,app\n"
    assert answers_in(changed, annotator_column="who")["lost"] == {"a": "y"}
    assert read(changed, annotator_column="who")[1] == ["answers_replaced"]


def test_an_annotators_row_may_have_a_column_for_each_class():
    table = "text,who,x,y\nlate,a,1,1\nlate,b,0,0\n"
    assert answers_in(table, annotator_column="who", label_columns=["x", "y"]) == {"late": {"a": ["x", "y"], "b": []}}


def test_an_answer_that_means_unlabeled_is_none():
    assert answers_in(WIDE, label_column=["ann", "bo"], unlabeled=["y"])["late"] == {"ann": "x"}


@pytest.mark.parametrize(
    ("data", "options", "code"),
    [
        (LONG, {"annotator_column": "rater"}, "column_not_found"),
        (LONG.replace(",b,", f",{'b' * 501},"), {"annotator_column": "who"}, "invalid_item"),
        (WIDE, {"label_column": ["ann", "cy"]}, "column_not_found"),
        (WIDE, {"label_column": ["ann", "bo"], "annotator_column": "ann"}, "invalid_request"),
        (JIRA, {"text_column": ["Summary"], "label_column": "Labels"}, "ambiguous_column"),
        (answer_layouts.prodigy({"a": {"d": "x"}})[0], {"label_column": ["answer", "accept"]}, "repeated_option"),
        (lines({"fields": {"text": "a"}, "responses": {n: [{"value": "x"}] for n in "pq"}}), {}, "ambiguous_column"),
    ],
)
def test_what_cannot_be_read_as_answers_is_refused(data, options, code):
    assert refusal(data, **options).code == code


def test_columns_of_one_name_are_further_labels_or_by_number_annotators():
    further = rows(JIRA, text_column=["Summary"], label_column="Labels", multi_label=True)
    assert [label for _, _, label in further] == [["x"], ["x", "y"], None]
    assert answers_in(JIRA, text_column=["1"], label_column=["2", "3"])["lost"] == {"Labels_2": "x", "Labels_3": "y"}


def test_label_studios_users_have_the_connectors_names_and_their_latest_answer():
    table = "annotation_id,annotator,id,topic,text,updated_at\n"
    table += "9,1,1,y,late,2026-02-01T10:00:00Z\n7,1,1,x,late,2026-01-01T10:00:00Z\n8,2,1,x,late,2026-01-02T10:00:00Z\n"
    assert answers_in(table) == {"late": {"label-studio user 1": "y", "label-studio user 2": "x"}}
    assert rows(table) == [("1", "late", "y")]
    assert answers_in(table.replace("8,2,", "8,2.0,")) == answers_in(table)


def test_doccanos_zip_of_csv_files_gives_each_users_labels():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("ann.csv", "id,text,label,Comments\n1,late,x#y,\n2,lost,,\n")
        archive.writestr("bo.csv", "id,text,label,Comments\n1,late,x,\n2,lost,y,\n")
        archive.writestr("cy.csv", "")
    expected = {"late": {"ann": ["x", "y"], "bo": ["x"]}, "lost": {"bo": ["y"]}}
    assert answers_in(file.getvalue(), multi_label=True) == expected


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_damaged_file_of_answers_is_read_or_refused(layout):
    data, options = layout(random_answers(0))
    generator, refused_count = random.Random(0), 0
    for _ in range(25):
        try:
            read(damaged(data if isinstance(data, bytes) else data.encode(), generator), **options)
        except EntropickError:
            refused_count += 1
    assert refused_count > 0


def test_prodigys_yes_or_no_answers_come_by_name():
    tasks = [{"text": "a", "_input_hash": 1, "label": "x", "_annotator_id": name} for name in "pqr"]
    data = lines(*(task | {"answer": said} for task, said in zip(tasks, ("accept", "reject", "ignore"), strict=True)))
    assert answers_in(data, label_column="answer", unlabeled=["ignore"]) == {"a": {"p": "accept", "q": "reject"}}


def test_a_preview_shows_the_answers_label_even_if_the_file_is_cut_off(server):
    table = "text,who,label\n" + "".join(f"t{n},{who},x\n" for n in range(30) for who in "ab") + '"cut'
    shown = server.call("POST", "/v1/previews?annotator_column=who", files={"file": ("a.csv", table)})
    assert (shown["error"], [item["label"] for item in shown["items"]]) == (None, ["x"] * 6)


def test_gathering_answers_has_a_limit():
    upload, options = Upload(io.BytesIO(LONG.encode())), TableOptions(annotator_column="who")
    with pytest.raises(TooLargeError), open_table(upload, options, Settings(max_body_bytes=2000)) as table:
        list(table.items)


def test_several_label_columns_come_by_query_and_by_form(server):
    both = {"label_column": ["ann", "bo"]}
    for request in ({"params": both}, {"data": both}, {"params": both, "data": both}):
        pool = server.call("POST", "/v1/pools", 201, files={"file": ("a.csv", WIDE)}, **request)
        assert [len(item["annotations"]) for item in server.items(pool["id"])] == [2, 1, 0]
    shown = server.call("POST", "/v1/previews?label_column=bo", content=WIDE)["items"]
    assert [item["label"] for item in shown] == ["y", "x", None]
