"""The manual's examples run as they stand, against a test server in place of port 8000."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import ROOT
from tests.servers import HANG_SECONDS, clean_environment, require

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GUIDE = ROOT / "docs" / "guide.md"
# This stands in for the person at the terminal.
ANSWERER = """
def input(prompt):
    cues = {"account": ("password", "sign", "log", "account"), "shipping": ("parcel", "deliver", "ship", "track")}
    return next((name for name, words in cues.items() if any(word in prompt.lower() for word in words)), "billing")
"""
# Other tests run these: the scripts are what runs the tests, and the compose file has its own.
ELSEWHERE = ("scripts/", "docker ")
EXAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL))
    if page != GUIDE and not any(command in code for command in ELSEWHERE)
]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(server, tmp_path, language, code):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    code = code.replace("http://127.0.0.1:8000", server.url).replace("source .venv/bin/activate\n", "")
    code = re.sub(
        r"^entropick (select|evaluate|complete|topics)", rf"\g<0> --url {server.url}", code, flags=re.MULTILINE
    )
    if "curl" in code:
        code = re.sub(r"wait=\d+", f"wait={HANG_SECONDS}", code)
        code = code.replace("curl", f"{require('curl')} --fail-with-body")
    command = [sys.executable, "-c", code] if language == "python" else ["bash", "-ec", code]
    environment = clean_environment(PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    run = subprocess.run(
        command, cwd=tmp_path, env=environment, input="billing\n" * 200, capture_output=True, text=True
    )
    assert run.returncode == 0 and run.stdout, run.stderr + run.stdout
    assert '"status":"failed"' not in run.stdout


def test_the_guide_ends_with_every_label_and_a_model(server, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    code = "".join(re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL))
    command = [sys.executable, "-c", ANSWERER + code.replace("http://127.0.0.1:8000", server.url)]
    run = subprocess.run(command, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True)
    assert run.returncode == 0 and run.stdout.splitlines()[-1].startswith("shipping"), run.stderr + run.stdout
    with (tmp_path / "labels.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert (
        len(rows) == 300 and all(row["label"] for row in rows) and {row["source"] for row in rows} == {"human", "model"}
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
