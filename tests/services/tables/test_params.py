"""The values that a file's errors and warnings carry."""

import io
import json

import pytest

from entropick.services.errors import InvalidError
from entropick.services.settings import Settings
from entropick.services.tables.options import TableOptions
from entropick.services.tables.reader import Upload, open_table
from tests.files import read, workbook


@pytest.mark.parametrize(
    ("content", "name", "code", "params"),
    [
        ('text,label\n"one,a\ntwo",b\n', "a.csv", "ambiguous_quoting", {"lines": [2, 3]}),
        ('text,label\n"one"!,a\n', "a.csv", "bad_quoting", {"line": 2, "quote": '"'}),
        ("text,label\na,b,c\n", "a.csv", "ragged_row", {"place": "Line 2", "cell_count": 3, "column_count": 2}),
        ("a,b\n1,2\n", "a.csv", "column_not_found", {"column": "text", "columns": ["a", "b"], "option": "text_column"}),
        ("text,text\na,b\n", "a.csv", "ambiguous_column", {"column": "text", "numbers": [1, 2]}),
        ("id,text,split\na,one,left\n", "a.csv", "invalid_item", {"id": "a", "option": "ignore_column"}),
        ('{"text": "a"}\n{"text": }\n', "a.jsonl", "invalid_json", {"line": 2, "column": 10}),
        ('{"id": "a", "text": "b", "label": ["x", "y"]}', "a.jsonl", "multi_label", {"item": "a", "label": ["x", "y"]}),
    ],
)
def test_an_error_carries_its_values(content, name, code, params):
    with pytest.raises(InvalidError) as refusal:
        read(content, name)
    assert refusal.value.code == code
    assert refusal.value.params.items() >= params.items()


def test_a_choice_of_sheets_lists_them():
    with pytest.raises(InvalidError) as refusal:
        read(workbook(May=[["text"], ["one"]], June=[["text"], ["two"]]))
    assert refusal.value.params == {"sheets": ["May", "June"]}


def test_a_deeply_nested_value_goes_into_params_as_a_text():
    nested = json.loads("[" * 300 + "]" * 300)
    with pytest.raises(InvalidError) as refusal:
        read(json.dumps({"id": nested, "text": "one", "label": [nested, nested]}))
    params = refusal.value.params
    assert [type(value) for value in (params["item"], *params["label"])] == [str, str, str]


def test_warnings_carry_their_values():
    upload = Upload(io.BytesIO(b"Survey\ntext,shop\none,north\n\ntwo,south\n"), "a.csv")
    with open_table(upload, TableOptions(sheet="May"), Settings()) as table:
        list(table.items)
    assert {warning.code: warning.params for warning in table.summary.warnings} == {
        "option_unused": {"file": "no workbook", "options": ["sheet"]},
        "no_label_column": {"columns": ["shop"]},
        "title_skipped": {"place": "Line 2", "count": 1},
        "blank_rows": {"count": 1},
    }
