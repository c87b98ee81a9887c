"""Real servers on loopback, for the tests and the benchmarks."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2
import psutil
import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from entropick.cli.children import spawn

ENTROPICK = str(Path(sys.executable).with_name("entropick"))
# Tests start many services, and need neither warm workers nor patience with dead ones. Benchmarks use the defaults.
QUICK_STARTS = {"ENTROPICK_WARM_UP": "false", "ENTROPICK_QUICK_WORKERS": "0", "ENTROPICK_WORKER_SILENCE_SECONDS": "6"}
# Tests run side by side, so torch's idle threads must sleep, and not spin.
SHARED_CORES = {"OMP_WAIT_POLICY": "PASSIVE"}
# With fresh draws, every test of the loop would fail now and then.
SAME_DRAWS = {"ENTROPICK_DRAW_SEED": "0"}
# Loopback must not go through a proxy, and this one would fail.
FAILING_PROXY = {"http_proxy": "http://127.0.0.1:1", "no_proxy": "", "NO_PROXY": ""}
# Only a hang takes this long. Every wait in the tests has this bound, so that none depends on the machine's speed.
HANG_SECONDS = 300


def find_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (str(debian[-1]) if debian else None)


def require(program):
    path = find_program(program)
    if path is None:
        missing(f"{program} is not installed")
    return path


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def entropick(*arguments, **variables):
    command = [ENTROPICK, *map(str, arguments)]
    environment = clean_environment(**FAILING_PROXY, **variables)
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=HANG_SECONDS)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=HANG_SECONDS, pause_seconds=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause_seconds)
    return value


def is_under_test():
    return "PYTEST_VERSION" in os.environ


def clean_environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ENTROPICK_")}
    return inherited | (QUICK_STARTS | SHARED_CORES | SAME_DRAWS if is_under_test() else {}) | variables


def alive(processes):
    def lives(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if lives(process)]


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Server:
    """`entropick serve`, and an HTTP client for it."""

    def __init__(self, data_dir, workers=1, port=0, flags=(), **variables):
        self.data_dir, self.workers, self.port, self.flags = Path(data_dir), workers, port, flags
        self.environment = clean_environment(**variables)

    def __enter__(self):
        self.data_dir.mkdir(parents=True, exist_ok=True)
        flags = [f"--port={self.port}", f"--data-dir={self.data_dir}", f"--workers={self.workers}", *self.flags]
        with (self.data_dir / "log").open("a") as log:
            self.process = spawn(
                [ENTROPICK, "serve", *flags], env=self.environment, stdout=subprocess.PIPE, stderr=log, text=True
            )
        greeting = self.process.stdout.readline()
        assert greeting, self.log
        self.url = greeting.split()[-1]
        self.http = httpx2.Client(base_url=self.url, timeout=HANG_SECONDS + 20)
        until(self._has_its_workers, pause_seconds=0.1)
        return self

    def _has_its_workers(self):
        ready = self.http.get("/readyz").json()
        quick_workers = int(self.environment.get("ENTROPICK_QUICK_WORKERS", 1))
        # An earlier release has no quick workers, and neither has a service that is not ready.
        return ready.get("workers", 0) >= self.workers and ready.get("quick_workers", quick_workers) >= quick_workers

    def __exit__(self, *_):
        self.http.close()
        self.process.terminate()
        self.process.wait(HANG_SECONDS)
        self.process.stdout.close()

    @property
    def log(self):
        return (self.data_dir / "log").read_text()

    def extra_worker(self):
        """A context in which one more worker runs beside this server."""
        return running([ENTROPICK, "worker", f"--data-dir={self.data_dir}"], env=self.environment)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def children_named(self, word):
        return [
            child for child in alive(psutil.Process(self.process.pid).children()) if word in " ".join(child.cmdline())
        ]

    def call(self, method, path, expect=200, **options):
        response = self.http.request(method, path, **options)
        assert response.status_code == expect, response.text
        return response.json() if response.content else None

    def metrics(self):
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        return {
            (sample.name, *sorted(sample.labels.values())): sample.value
            for family in families
            for sample in family.samples
        }

    def pool(self, items, **fields):
        return self.call("POST", "/v1/pools", 201, json={"items": items, **fields})["id"]

    def items(self, pool_id, **filters):
        return self.call("GET", f"/v1/pools/{pool_id}/items", params={"limit": 10000, **filters})["items"]

    def label(self, pool_id, labels, final=False, **fields):
        entries = [
            {"id": item_id, "label": label} | ({"final": True} if final else {}) for item_id, label in labels.items()
        ]
        return self.call("PUT", f"/v1/pools/{pool_id}/labels", json={"labels": entries, **fields})

    def skip(self, pool_id, item_id, skip=True, **fields):
        return self.call(
            "PUT", f"/v1/pools/{pool_id}/labels", json={"labels": [{"id": item_id, "skip": skip}], **fields}
        )

    def change(self, pool_id, **changes):
        return self.call("PATCH", f"/v1/pools/{pool_id}", json=changes)

    def edit(self, pool_id, *changes):
        return self.call("PATCH", f"/v1/pools/{pool_id}/items", json={"items": changes})

    def delete(self, pool_id, *ids):
        return self.call("POST", f"/v1/pools/{pool_id}/items/delete", json={"ids": ids})

    def exported(self, job_id):
        lines = self.http.get(f"/v1/jobs/{job_id}/export?format=jsonl").raise_for_status().content.splitlines()
        return [json.loads(line) for line in lines]

    def copy_of(self, pool_id):
        """Upload a pool's export, and give the new pool's id."""
        return self.call("POST", "/v1/pools", 201, content=self.http.get(f"/v1/pools/{pool_id}/export").content)["id"]

    def start(self, pool_id, kind="selections", **request):
        return self.call("POST", f"/v1/pools/{pool_id}/{kind}", 202, json=request)["id"]

    def job(self, job_id, wait=0):
        return self.call("GET", f"/v1/jobs/{job_id}", params={"wait": wait})

    def ended(self, job_id):
        """The job, once it has succeeded, failed or been cancelled."""
        return self.job(job_id, wait=HANG_SECONDS)

    def result(self, job_id):
        job = self.ended(job_id)
        assert job["status"] == "succeeded", job["error"] or job["status"]
        return job["result"]

    def select(self, pool_id, **request):
        return self.result(self.start(pool_id, **request))


class Postgres:
    """A cluster in a temporary folder."""

    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        # PostgreSQL refuses to run as root.
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}
        if self._user:
            shutil.chown(self.folder, "nobody")
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [find_program(program), "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, cwd=self.folder, stdout=subprocess.DEVNULL, **self._user)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        if is_under_test():
            options += " -c fsync=off"  # Tests kill processes, and never the machine.
        self._run("pg_ctl", "start", f"--timeout={HANG_SECONDS}", "-l", self.folder / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def execute(self, statement):
        with psycopg.connect(host="127.0.0.1", port=self.port, user="postgres", autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        self.execute(f"CREATE DATABASE {name}")
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"
