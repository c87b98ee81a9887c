"""Seeded bad input: Schemathesis over every operation of the OpenAPI document, then damaged files.

It finds 5xx, and answers outside the schema.
"""

import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.answer_layouts import LAYOUTS, random_answers
from tests.files import from_the_hub, merged
from tests.samples import QUICK, reviews
from tests.servers import HANG_SECONDS, Server, clean_environment
from tests.source_files import SAMPLES, damaged

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
HOOKS = 'import schemathesis\nschemathesis.serializer.alias("application/x-ndjson", "text/plain")\n'
# With made-up ids, most routes would only ever answer 404. Nothing waits for a job, which may be one of hours.
CONFIG = """
hooks = "hooks.py"
[parameters]
"path.pool_id" = "{pool_id}"
"path.job_id" = "{id}"
"path.model_id" = "{result[model][id]}"
"query.wait" = 0
"""


def run(server: Server, job: dict, phases: str, examples: int, seed: int) -> str:
    """`job` is a selection with a model. Returns the report, or raises AssertionError with it."""
    flags = [f"--seed={seed}", f"--max-examples={examples}", f"--checks={CHECKS}", f"--phases={phases}"]
    flags.append(f"--request-timeout={HANG_SECONDS}")  # Some bodies have 70 MB.
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", *flags]
    reports = ""
    with TemporaryDirectory() as folder:
        Path(folder, "hooks.py").write_text(HOOKS)
        Path(folder, "schemathesis.toml").write_text(CONFIG.format(**job))
        for which in ("--exclude-method=DELETE", "--include-method=DELETE"):  # the pool must last to the end
            environment = clean_environment(no_proxy="127.0.0.1")
            done = subprocess.run([*command, which], cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            reports += done.stdout
    assert "Traceback" not in server.log, server.log[server.log.index("Traceback") - 200 :][:4000]
    return reports


def saved_tables() -> list[bytes]:
    embase = b'"SEARCH QUERY","moss"\n-----\n\n"text","label"\n"one","a"\n'
    return [
        embase * 2,
        b"Respondent ID,text,label\n,Open-Ended Response,Response\n1,one,a\n",
        merged([["text", "label"], ["one", "a"], ["two"]], "B2:B3"),
        from_the_hub([0, -1, 1], {"_type": "ClassLabel", "names": ["a", "b"]}),
    ]


def upload_damaged_files(server: Server, examples: int, seed: int) -> str:
    """Each file must be refused, or else give a pool. If that exports as RIS, the export must give as many items."""
    generator, pool_count = random.Random(seed), 0
    samples = [*SAMPLES.values(), *saved_tables()]
    for sample in samples:
        for _ in range(examples):
            content = damaged(sample, generator)
            response = server.http.post("/v1/pools", content=content)
            assert response.status_code in (201, 413, 422), (content, response.text)
            if response.status_code == 201:
                pool_count += 1
                _check_ris_export(server, response.json()["id"], content)
    return f"Of {examples * len(samples)} damaged files, {pool_count} were read and the others refused."


def upload_damaged_answers(server: Server, examples: int, seed: int) -> None:
    generator = random.Random(seed)
    for layout in LAYOUTS:
        sample, options = layout(random_answers(seed))
        for _ in range(examples):
            content = damaged(sample if isinstance(sample, bytes) else sample.encode(), generator)
            response = server.http.post("/v1/pools", content=content, params=options)
            assert response.status_code in (201, 413, 422), (content, response.text)


def _check_ris_export(server: Server, pool_id: str, uploaded: bytes) -> None:
    exported = server.http.get(f"/v1/pools/{pool_id}/export?format=ris")
    assert exported.status_code in (200, 422), (uploaded, exported.text)
    if exported.status_code == 200:
        again = server.call("POST", "/v1/pools?encoding=utf-8", 201, content=exported.content)
        assert len(server.items(again["id"])) == len(server.items(pool_id)), uploaded


@click.command(help=__doc__)
@click.option("--examples", default=200, show_default=True, help="For each operation, and each kind of file.")
@click.option("--seed", default=0, show_default=True)
def main(examples: int, seed: int) -> None:
    with TemporaryDirectory() as folder, Server(folder, ENTROPICK_JOB_TIMEOUT_SECONDS="2") as server:
        pool_id = server.pool(reviews(60) + reviews(20, labeled=False))
        job = server.job(server.start(pool_id, size=3, model=QUICK), wait=60)
        click.echo(run(server, job, "examples,coverage,fuzzing", examples, seed))
        upload_damaged_answers(server, examples, seed)
        click.echo(upload_damaged_files(server, examples, seed))


if __name__ == "__main__":
    main()
