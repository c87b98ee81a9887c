import json
import re

from benchmarks import fuzz
from tests.releases.stores import sqlite_store
from tests.samples import reviews
from tests.servers import HANG_SECONDS, Server


def test_every_example_runs_and_every_reference_resolves(server):
    document = server.call("GET", "/openapi.json")
    assert (
        set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
        <= document["components"]["schemas"].keys()
    )
    first = document["paths"]["/v1/select"]["post"]["requestBody"]["content"]["application/json"]["example"]
    job = server.call("POST", f"/v1/select?wait={HANG_SECONDS}", json=first)
    statuses = []
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
                if example := content.get("example"):
                    url = path.format(
                        pool_id=server.pool(first["items"] + reviews(40, prefix="r")),
                        model_id=job["result"]["model"]["id"],
                    )
                    body = example if isinstance(example, str) else json.dumps(example)
                    response = server.http.request(method, url, content=body, headers={"Content-Type": media_type})
                    statuses.append((path, response.is_success or response.text))
    assert len(statuses) >= 10 and [entry for entry in statuses if entry[1] is not True] == []


def test_schemathesis_finds_no_5xx_and_no_answer_outside_its_schema(tmp_path):
    sqlite_store(tmp_path, "51c95fa")  # it has a model, for which the jobs here get no time
    with Server(tmp_path, ENTROPICK_JOB_TIMEOUT_SECONDS="1") as server:
        job = server.job(server.call("GET", "/v1/jobs")["jobs"][-1]["id"])
        report = fuzz.run(server, job, "examples,fuzzing", examples=2, seed=0)
        operations = sum(map(len, server.call("GET", "/openapi.json")["paths"].values()))
    assert sum(map(int, re.findall(r"Tested: (\d+)", report))) == operations
