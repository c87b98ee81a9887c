"""The rules of docs/contributing.md that import-linter cannot hold."""

import re

from tests.samples import ROOT

USE_CASES = ("pools", "jobs", "label_studio", "members", "operations")


def files_that_match(pattern, *folders):
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    return {file.relative_to(ROOT) for file in files if re.search(pattern, file.read_text(), re.MULTILINE)}


def test_only_the_store_and_the_use_cases_open_connections():
    opening = files_that_match(r"store(\(\))?\.(read|write)\(\)|pools\.editing\(", "api", "services", "workers")
    assert {file.parts[:2] for file in opening} == {("services", name) for name in ("store", *USE_CASES)}


def test_the_three_folders_import_each_other_by_relative_paths():
    assert files_that_match(r"^\s*(from|import) entropick(?!\.prediction\b)", "api", "services", "workers") == set()


def test_no_test_module_is_imported():
    assert files_that_match(r"^from tests[.\w]*\.(test_|conftest)", "tests", "benchmarks") == set()
