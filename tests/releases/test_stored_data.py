"""What users stored with a release opens whole."""

import csv
import io
import json

import pytest

from tests.releases.comparing import assert_holds
from tests.releases.stores import RELEASES, postgresql_store, recording, sqlite_store
from tests.samples import HUB_NAME
from tests.servers import Server

STORES = [(file.parent.name, file.name.partition(".")[0]) for file in sorted(RELEASES.glob("*/*.json.gz"))]
OUTCOMES = ("ids", "items", "points", "counts", "error_bound", "accuracy", "recall", "precision", "curve")


def corrected(path, answer):
    """The release counted the final label of "lead" as a vote. Agreement now rests on the other answers alone."""
    if not path.endswith("/agreement") or "lead" not in [each["name"] for each in answer["annotators"]]:
        return answer
    # Thirteen answers are left, two of them odd. Each of the two disputes has a disagreement of 2.
    alpha = 1 - 4 / (2 * 11 * 2 / 12)
    ratings = {"ann": 4 / 6, "bob": 4.5 / 6, "cat": 0.5, "lead": None}
    annotators = [each | {"agreement": ratings[each["name"]]} for each in answer["annotators"]]
    return answer | {"alpha": alpha, "annotators": annotators}


def records(export):
    if export.startswith("{"):
        return [json.loads(line) for line in export.splitlines()]
    return [with_state_parsed(row) for row in csv.DictReader(io.StringIO(export))]


def with_state_parsed(row):
    """The last cell of a pool's table is JSON, which may gain fields as any answer may."""
    return row | {"entropick_pool": json.loads(row["entropick_pool"])} if row.get("entropick_pool") else row


@pytest.mark.parametrize(("release", "database"), STORES)
def test_a_store_gives_the_same_answers_and_finishes_its_jobs(request, encoder_folder, tmp_path, release, database):
    url = ""
    if database == "sqlite":
        sqlite_store(tmp_path, release)
    else:
        url = postgresql_store(request.getfixturevalue("postgres"), release)
    recorded = recording(release, database)
    variables = {"ENTROPICK_DATABASE_URL": url, "ENTROPICK_ENCODERS": HUB_NAME}

    with Server(tmp_path, workers=0, **variables) as server:
        for entry in recorded["answers"]:
            response = server.http.request(entry["method"], entry["path"], json=entry["body"]).raise_for_status()
            if isinstance(entry["answer"], str):
                assert_holds(records(response.text), records(entry["answer"]), entry["path"])
            else:
                assert_holds(response.json(), corrected(entry["path"], entry["answer"]), entry["path"])
        if recorded["unfinished"]:
            with server.extra_worker():
                for job_id, then in recorded["unfinished"].items():
                    outcome = {name: then[name] for name in OUTCOMES if name in then}
                    assert_holds(server.result(job_id), outcome, job_id)


def test_a_pool_export_uploads_as_the_same_pool(each_server):
    answers = {entry["path"]: entry["answer"] for entry in recording("eeeaa0a", "sqlite")["answers"]}
    paths = [
        path.removesuffix("/export") for path in answers if path.startswith("/v1/pools") and path.endswith("export")
    ]
    assert len(paths) == 7
    for path in paths:
        pool = each_server.call("POST", "/v1/pools", 201, content=answers[f"{path}/export"])
        assert_holds(pool, {name: answers[path][name] for name in ("name", "classes", "counts")}, path)
        assert_holds(each_server.items(pool["id"]), answers[f"{path}/items?limit=1000"]["items"], path)
