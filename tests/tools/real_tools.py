"""Run by scripts/check-tools, and not with the other tests: each tool needs an environment of its own."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.samples import reviews, tagged


def run_in(tool, folder, *arguments):
    command = [Path(os.environ[f"{tool.upper()}_ENV"], "bin", "python"), Path(__file__).with_name(f"in_{tool}.py")]
    variables = {"DATABASE_URL": f"sqlite:///{folder}/db", "MEDIA_ROOT": str(folder), "ARGILLA_HOME_PATH": str(folder)}
    environment = {"PATH": os.environ["PATH"], "HF_HUB_DISABLE_TELEMETRY": "1", **variables}
    return subprocess.run([*command, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(params=[reviews, tagged])
def picks(request, server, tmp_path):
    items = request.param(30) + request.param(9, labeled=False)
    job_id = server.start(server.pool(items, multi_label=request.param is tagged), size=9)
    ids = server.result(job_id)["ids"]
    for tool in ("argilla", "doccano"):
        (tmp_path / tool).write_bytes(server.http.get(f"/v1/jobs/{job_id}/export?format={tool}").content)
    return ids


def test_argilla_takes_the_picks_with_the_metadata_that_the_docs_declare(picks, tmp_path):
    run = run_in("argilla", tmp_path, "argilla", "rank", "predicted_label")
    assert run.stdout.split() == picks, run.stderr
    assert "extra metadata is not allowed" in run_in("argilla", tmp_path, "argilla", "rank").stderr


def test_doccano_takes_the_picks_and_its_export_uploads_with_their_ids(server, picks, tmp_path):
    run = run_in("doccano", tmp_path, tmp_path / "doccano")
    assert run.returncode == 0, run.stderr
    pool = server.call("POST", "/v1/pools?multi_label=true", 201, content=(tmp_path / "doccano.out").read_bytes())
    labels = {item["id"]: item["label"] for item in server.items(pool["id"])}
    assert labels == dict.fromkeys([*picks, "10"]) | {picks[0]: ["odd", "pos"]}
