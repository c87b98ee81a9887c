"""Several labels for a text, as people's files have them."""

import json

import pytest

from entropick.services.errors import InvalidError
from tests.fake_label_studio import choice, stamped
from tests.files import as_parquet, lines, rows, workbook

EXPECTED = [["a b", "c"], ["c"], [], None]


def labels(data, name="", **options):
    return [label for _, _, label in rows(data, name, **{"multi_label": True} | options)]


def table(*cells):
    return "text,label\n" + "".join('x,"{}"\n'.format(cell.replace('"', '""')) for cell in cells)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (lines(*({"text": "x", "label": label} for label in EXPECTED)), {}),
        (lines(*({"text": "x", "tags": label} for label in EXPECTED)), {"label_column": "tags"}),
        (as_parquet([("x", label) for label in EXPECTED], ("text", "label")), {}),
        (table('["a b", "c"]', "c", "[]", ""), {}),
        (table("['a b', 'c']", "['c']", "[]", " "), {}),
        (table("['a b' 'c']", "['c']", "[ ]", ""), {}),
        (table("('a b', 'c')", "('c',)", "()", ""), {}),
        (table("[a b, c]", "[c]", "[]", ""), {}),
        (table("a b| c|", "c", "|", ""), {"label_separator": "|"}),
        ("text,a b,c\nx,1,1\nx,0,1.0\nx,0,0\nx,,\n", {"label_columns": ["A B", "3"]}),
        (
            workbook(Sheet=[("text", "a b", "c"), ("x", True, "x"), ("x", None, 1), ("x", "no", 0), ("x",)]),
            {"label_columns": ["a b", "c"]},
        ),
    ],
)
def test_every_form_gives_the_same_labels(data, options):
    assert labels(data, **options) == EXPECTED


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("text,a\nx,2\n", {"label_columns": ["a"]}, "'a' holds '2'"),
        ("text,a\nx,1\n", {"label_columns": ["a", "b"]}, "no label column 'b'"),
        (table("[0, 1, 0]"), {}, "zeros and ones"),
        (table("['a', 'b"), {}, "starts like a list"),
        (lines({"text": "x", "label": ["a", None]}), {}, "label.1"),
        (lines({"text": "x", "label": ["a", "b"]}), {"multi_label": None}, "multi_label=true"),
    ],
)
def test_what_cannot_be_read_is_refused(data, options, cause):
    with pytest.raises(InvalidError, match=cause):
        labels(data, **options)


def test_label_studio_votes_on_whole_sets_and_choosing_nothing_is_an_answer():
    notes = [[choice("a", "b"), choice("b", "a"), choice("a")], [[]], []]
    tasks = [
        {"id": n, "data": {"text": "x"}, "annotations": [stamped(result=result) for result in results]}
        for n, results in enumerate(notes, 1)
    ]
    assert labels(json.dumps(tasks)) == [["b", "a"], [], None]

    flat = (
        'annotation_id,annotator,id,topic,text\n1,1,1,"{""choices"": [""a"", ""b""]}",x\n2,1,2,a,y\n3,1,3,,z\n,,4,,w\n'
    )
    assert labels(flat) == [["a", "b"], ["a"], [], None]


def test_doccanos_empty_list_is_unlabeled():
    records = [{"id": n, "text": "x", "label": label, "Comments": []} for n, label in enumerate([["a", "b"], []])]
    assert labels(lines(*records)) == [["a", "b"], None]


def test_prodigys_choices_and_its_yes_or_no_tasks():
    answers = [(["a", "b"], "accept"), ([], "accept"), (["a"], "ignore")]
    choices = [{"text": str(n), "accept": chosen, "answer": answer} for n, (chosen, answer) in enumerate(answers)]
    assert labels(lines(*choices)) == [["a", "b"], [], None]

    answers = [("a", "accept"), ("b", "reject"), ("c", "accept")]
    binary = [{"text": "x", "_input_hash": 1, "label": name, "answer": answer} for name, answer in answers]
    assert labels(lines(*binary)) == [["a", "c"]]
