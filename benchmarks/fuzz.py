"""Schemathesis, seeded, over every operation of the OpenAPI document. It finds 5xx, and answers outside the schema."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.samples import QUICK, reviews
from tests.servers import HANG_SECONDS, Server, clean_environment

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


@click.command(help=__doc__)
@click.option("--examples", default=200, show_default=True, help="For each operation.")
@click.option("--seed", default=0, show_default=True)
def main(examples: int, seed: int) -> None:
    with TemporaryDirectory() as folder, Server(folder, ENTROPICK_JOB_TIMEOUT_SECONDS="2") as server:
        pool_id = server.pool(reviews(60) + reviews(20, labeled=False))
        job = server.job(server.start(pool_id, size=3, model=QUICK), wait=60)
        click.echo(run(server, job, "examples,coverage,fuzzing", examples, seed))


if __name__ == "__main__":
    main()
