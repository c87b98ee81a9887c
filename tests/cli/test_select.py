import csv
import json
import signal
import subprocess

import psutil
import pytest

from entropick.cli.terminal import PHRASES, as_flags
from tests.commands import invoke
from tests.samples import ROOT, TICKETS
from tests.servers import ENTROPICK, alive, clean_environment, until


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_leaves_no_process_and_no_text(tmp_path, number):
    command = [ENTROPICK, "select", TICKETS, "--size=1", "--strategy=min_entropy", "--epochs=1000", "--batch-size=1"]
    with subprocess.Popen(
        command,
        env=clean_environment(TMPDIR=str(tmp_path)),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background jobs ignore it.
    ) as process:
        assert any(b"training" in block for block in iter(process.stderr.read1, b""))
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode and children and until(lambda: not alive(children))
    assert list(tmp_path.glob("entropick-*")) == []


@pytest.mark.parametrize("name", ["picks.csv", "picks.jsonl"])
def test_select_prints_ids_and_writes_texts_and_scores(server, tmp_path, name):
    flags = ["--strategy=mixed_entropy", "--max-share=0.5", "--balance", "--seed=3", "--epochs=5", "--filters=8"]
    run = invoke("select", TICKETS, "--size=6", f"--url={server.url}", f"--output={tmp_path / name}", *flags)
    assert run.returncode == 0, run.stderr
    result = server.result(server.call("GET", "/v1/jobs?limit=1")["jobs"][0]["id"])
    assert run.stdout.splitlines() == result["ids"]
    assert (result["strategy"], result["seed"], result["model"]["settings"]["filters"]) == ("mixed_entropy", 3, 8)
    assert "100%" in run.stderr
    lines = (tmp_path / name).read_text("utf-8-sig").splitlines()
    picks = list(csv.DictReader(lines) if name.endswith("csv") else map(json.loads, lines))
    assert [(pick["id"], float(pick["entropy"])) for pick in picks] == [
        (i["id"], i["entropy"]) for i in result["items"]
    ]
    assert all(pick["text"] for pick in picks)


def test_an_id_stays_one_inert_line(server, tmp_path):
    (tmp_path / "pool.jsonl").write_text(json.dumps({"id": "a\n\x1b[2Jb", "text": "t"}))
    assert invoke("select", tmp_path / "pool.jsonl", "--size=1", f"--url={server.url}").stdout == "a\\n\\x1b[2Jb\n"


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--size=0"], "size"),
        (["--size=1", "--text-column=body"], "'id', 'text', 'label'"),
        (["--size=1", "--output=/no/such/folder/picks.csv"], "cannot be written"),
        (["--size=1", f"--output={TICKETS}"], "overwrite"),
    ],
)
def test_a_mistake_is_one_clear_message(server, flags, named):
    run = invoke("select", TICKETS, f"--url={server.url}", *flags)
    assert run.returncode and not run.stdout
    assert named in run.stderr and "Traceback" not in run.stderr


def test_a_message_names_flags_and_leaves_the_users_own_words_alone():
    detail = """The pool's columns are 'id_column', "it's text_column". Set text_column, or quote="'"."""
    expected = """The pool's columns are 'id_column', "it's text_column". Set --text-column, or --quote="'"."""
    assert as_flags(detail) == expected
    assert as_flags("Name label_columns, or no label_column.") == "Name --label-columns, or no --label-column."


def test_each_phrase_that_becomes_a_flag_is_still_in_some_message():
    source = "".join(file.read_text() for folder in ("api", "services") for file in (ROOT / folder).rglob("*.py"))
    assert [phrase for phrase in PHRASES if phrase not in source] == []
