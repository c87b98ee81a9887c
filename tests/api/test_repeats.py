"""An option that is given twice is never half ignored."""

import pytest
from click.testing import CliRunner

from entropick.cli import main

FILE = {"file": ("a.csv", "text,a,b\nlate,1,2\n")}


@pytest.mark.parametrize(
    ("method", "path", "fields", "option"),
    [
        ("GET", "/v1/pools?limit=1&limit=2", {}, "limit"),
        ("GET", "/v1/jobs/none?wait=0&wait=1", {}, "wait"),
        ("GET", "/v1/pools/none/export?format=csv&format=xlsx", {}, "format"),
        ("POST", "/v1/previews?id_column=a&id_column=b", {"files": FILE}, "id_column"),
        ("POST", "/v1/pools", {"files": FILE, "data": {"name": ["a", "b"]}}, "name"),
        ("POST", "/v1/pools?label_column=a", {"files": FILE, "data": {"label_column": "b"}}, "label_column"),
    ],
)
def test_two_values_for_one_option_are_refused(server, method, path, fields, option):
    refusal = server.call(method, path, 422, **fields)
    assert (refusal["code"], refusal["params"]["option"]) == ("repeated_option", option)


def test_one_value_twice_is_that_value(server):
    shown = server.call("POST", "/v1/previews?id_column=b&id_column=b", files=FILE, data={"id_column": ["b", "b"]})
    assert [item["id"] for item in shown["items"]] == ["2"]


@pytest.mark.parametrize(
    ("flags", "is_refused"),
    [
        (["--id-column", "a", "--id-column=b"], True),
        (["--header", "--no-header"], True),
        (["--id-column", "a", "--id-column=a", "--header", "--header"], False),
        (["--label-column", "a", "--label-column", "b"], False),
    ],
)
def test_two_values_for_one_flag_are_refused(flags, is_refused):
    output = CliRunner().invoke(main, ["predict", "missing.model", "missing.csv", *flags]).output
    assert (f"{flags[0]}" if is_refused else "does not exist") in output
    assert ("more than once" in output) == is_refused
